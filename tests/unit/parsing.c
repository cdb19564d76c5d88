/* The readers of lists, contenders, compiler flags, numbers and assembly. */
#include "cli/lists.h"
#include "contenders/compiler.h"
#include "contenders/instrument.h"
#include "record/numbers.h"
#include "unit.h"

static const char *listed(const char *list, enum column column) {
    struct values values;
    struct words words = {0};
    struct error error;
    if (!parse_list(list, columns[column].range, column == C_THREADS ? 6 : 0, &values, &error))
        return text("%s", error.text);
    for (size_t i = 0; i < values.count; i++) words_add(&words, text("%.10g", values.at[i].number));
    return words_join(words, " ");
}

static void lists_expand_sorted_and_without_repeats(void **state) {
    assert_string_equal(listed("8, 1,2,2", C_THREADS), "1 2 8");
    assert_string_equal(listed("3-5", C_THREADS), "3 4 5");
    assert_string_equal(listed("1-48:x2", C_THREADS), "1 2 4 8 16 32");
    assert_string_equal(listed("4-16:+4", C_THREADS), "4 8 12 16");
    assert_string_equal(listed("0.5x,1x-4x:x2", C_THREADS), "3 6 12 24");
    assert_string_equal(listed("5,1.5us,2µs,1ms,1s", C_CS), "5 1500 2000 1000000 1000000000");
    assert_string_equal(listed("100ns-10us:x10", C_CS), "100 1000 10000");
    assert_string_equal(listed("0-30%:+10%,1e-1", C_READS), "0 0.1 0.2 0.3");
}

static void bad_lists_name_their_fault(void **state) {
    assert_contains(listed("1,,2", C_THREADS), "'' is not a whole number");
    assert_contains(listed("1.5", C_THREADS), "not a whole number");
    assert_contains(listed("1-4:x1", C_THREADS), "the factor");
    assert_contains(listed("1-4:+0", C_THREADS), "gets nowhere");
    assert_contains(listed("1000x", C_THREADS), "on 6 CPUs");
    assert_contains(listed("1us-2us", C_CS), "needs a step");
    assert_contains(listed("0-1us:x2", C_CS), "cannot multiply 0");
    assert_contains(listed("0-1s:+1", C_CS), "more values than the limit");
    assert_contains(listed("nan", C_CS), "not a time");
    assert_contains(listed("90", C_READS), "outside the limits");
}

static const char *labels(const char *list) {
    const struct workload *workload = NULL;
    struct contenders contenders = {0};
    struct words words = {0};
    struct error error;
    assert_true(workload_find("mutex", &workload, &error));
    if (!contenders_parse(&contenders, list, workload, words, &error))
        return text("%s", error.text);
    for (size_t i = 0; i < contenders.count; i++) words_add(&words, contenders.at[i].label);
    return words_join(words, " ");
}

static void contenders_get_labels_of_their_own(void **state) {
    assert_string_equal(labels("Atomic_Flag,ticket,ticket"), "atomic-flag ticket");
    assert_string_equal(labels("a=ticket,b=ticket"), "a b");
    assert_string_equal(labels("queue"), "clh cna cohort fissile hemlock mcs reciprocating");
    assert_string_equal(labels("ttas:hint=pause/yield"), "ttas.hint-pause ttas.hint-yield");
    assert_string_equal(labels("b=backoff:min=1/2:max=9"), "b.min-1 b.min-2");
    assert_contains(labels("my lock=ticket"), "the label 'my lock'");
    assert_contains(labels("x=spin"), "cannot have one label");
    assert_contains(labels("ttas:hint"), "not key=value");
    assert_contains(labels("ttas:hint=yield:hint=pause"), "given twice");
}

static void a_path_may_hold_colons_and_equals_signs(void **state) {
    struct contender_words words;
    struct error error;
    assert_true(contender_split("old=./a=1/b:c.c:spin=1/2", &words, &error));
    assert_string_equal(words.label, "old");
    assert_string_equal(words.name, "./a=1/b:c.c");
    assert_string_equal(words_join(words.settings, "|"), "spin=1/2");
}

static void flags_split_as_in_a_shell_without_expansion(void **state) {
    struct words flags = {0};
    struct error error;
    assert_true(split_flags(" -I'a b'  -DX=\\\"$y\\\" \"\" c\\ d", &flags, &error));
    assert_string_equal(words_join(flags, "|"), "-Ia b|-DX=\"$y\"||c d");
    assert_false(split_flags("'open", &flags, &error));
}

static double number(const char *spelling, char mark) {
    double value = 0;
    assert_int_equal(read_number(spelling, mark, &value), NUMBER_OK);
    return value;
}

static void numbers_read_as_spreadsheets_write_them(void **state) {
    double value = 0;
    assert_near(number("1.2E+07", '.'), 12e6, 0);
    assert_near(number("1,2E+07", 0), 12e6, 0);
    assert_near(number("1.234.567,5", 0), 1234567.5, 0);
    assert_near(number("1,234", '.'), 1234, 0);
    assert_near(number("1,234", ','), 1.234, 0);
    assert_near(number("95%", '.'), 0.95, 0);
    assert_int_equal(read_number("1,234", 0, &value), NUMBER_AMBIGUOUS);
    assert_int_equal(read_number("inf", '.', &value), NUMBER_BAD);
    assert_int_equal(read_number("0x10", '.', &value), NUMBER_BAD);
}

static void measures_show_three_figures(void **state) {
    assert_string_equal(show_measure(12345678, UNIT_RATE), "12.3 M");
    assert_string_equal(show_measure(999.7, UNIT_TIME), "1.00 µs");
    assert_string_equal(show_measure(NAN, UNIT_TIME), "-");
    assert_string_equal(show_setting(1500, UNIT_TIME), "1.5 µs");
}

static void only_spin_hints_are_harmless_assembly(void **state) {
    assert_false(has_opaque_assembly(
        "\tlock xaddl\n#APP\n# 1 \"a.c\" 1\n\trep; nop\n\tpause\n#NO_APP\n\tret\n"));
    assert_true(has_opaque_assembly("#APP\n\tpause; mfence\n#NO_APP\n"));
    assert_true(has_opaque_assembly("\t//APP\n\tdmb ish\n\t//NO_APP\n"));
}

static void only_a_plausible_typo_gets_a_suggestion(void **state) {
    struct words names =
        words_split("hemlock,ticket,ck-ticket,mcs,cna,spinbit,rw-spin,pthread-mutex,"
                    "pthread-adaptive,report,--cs,--threads,--duration,"
                    "two-socket-40,two-socket-88",
                    ',');
    static const char *const typos[][2] = {{"ticekt", "ticket"},
                                           {"tiket", "ticket"},
                                           {"msc", "mcs"},
                                           {"spinbi", "spinbit"},
                                           {"pthread_mutx", "pthread-mutex"},
                                           {"PTHRAED_MUTX", "pthread-mutex"},
                                           {"adaptive", "pthread-adaptive"},
                                           {"reprot", "report"},
                                           {"--thread", "--threads"},
                                           {"-threads", "--threads"},
                                           {"--dur", "--duration"},
                                           {"two-socket-8", "two-socket-88"}};
    static const char *const others[] = {"seqlock", "rwlock",  "qspinlock", "rcu",
                                         "lock",    "pthread", "import",    "--cpus",
                                         "--ms",    "--",      "",          "two-socket"};
    for (size_t i = 0; i < sizeof typos / sizeof *typos; i++)
        assert_string_equal(suggest_name(typos[i][0], names),
                            text("; did you mean '%s'?", typos[i][1]));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_string_equal(suggest_name(others[i], names), "");
}

SUITE(cmocka_unit_test(lists_expand_sorted_and_without_repeats),
      cmocka_unit_test(bad_lists_name_their_fault),
      cmocka_unit_test(contenders_get_labels_of_their_own),
      cmocka_unit_test(a_path_may_hold_colons_and_equals_signs),
      cmocka_unit_test(flags_split_as_in_a_shell_without_expansion),
      cmocka_unit_test(numbers_read_as_spreadsheets_write_them),
      cmocka_unit_test(only_a_plausible_typo_gets_a_suggestion),
      cmocka_unit_test(measures_show_three_figures),
      cmocka_unit_test(only_spin_hints_are_harmless_assembly));
