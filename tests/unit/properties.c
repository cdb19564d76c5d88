/* Seeded mutations through the same properties that the fuzzer checks. */
#include "../fuzz/properties.h"
#include "record/writer.h"
#include "system/files.h"
#include "system/random.h"
#include "unit.h"

#include <stdlib.h>
#include <unistd.h>

static const char *mutated(const char *original, uint64_t *random) {
    static const char *const pieces[] = {",",  ";", "\"", "\n",   "\r", "-", ":",
                                         "=",  "/", "x",  "+",    ".",  "0", "9999999999",
                                         "e9", "%", " ",  "\xff", ""};
    for (uint32_t edits = 1 + random_below(random, 3); edits > 0; edits--) {
        uint32_t length = (uint32_t)strlen(original), at = random_below(random, length + 1);
        uint32_t cut = random_below(random, length - at < 3 ? length - at + 1 : 3);
        original =
            text("%.*s%s%s", (int)at, original,
                 pieces[random_below(random, sizeof pieces / sizeof *pieces)], original + at + cut);
    }
    return original;
}

static const char *first_lines(int lines) {
    char *content = file_text_or_empty("tests/fixtures/format-1.csv"), *end = content;
    assert_true(*content);
    for (; lines > 0; lines--) end = strchr(end, '\n') + 1;
    *end = '\0';
    return content;
}

static void mutated_input_is_read_soundly_or_refused(void **state) {
    const char *csv = first_lines(4);
    uint64_t random = 3;
    for (int i = 0; i < (in_ci() ? 3000 : 600); i++) {
        assert_true(list_is_sound(mutated("1,2x,4-64:+4,1-8:x2", &random)));
        assert_true(contender_is_sound(mutated("a=backoff:min=1/2:hint=yield", &random)));
        const char *file = mutated(csv, &random);
        assert_true(results_are_sound(file, strlen(file)));
    }
}

static struct results read_bytes(const char *bytes, size_t size) {
    struct results results = {0};
    struct error error;
    FILE *in = fmemopen((void *)bytes, size, "r");
    assert_true(results_read_stream(&results, in, "test", &error));
    fclose(in);
    return results;
}

static void mutated_files_of_the_other_commands_are_read_soundly_or_refused(void **state) {
    const char *profile = file_text_or_empty("tests/fuzz/profile.csv");
    const char *swap = file_text_or_empty("tests/fuzz/swap.csv");
    const char *choose = file_text_or_empty("tests/fuzz/choose.csv");
    const char *machine = file_text_or_empty("tests/fixtures/simulate/round.machine");
    struct results sites = {0};
    struct error error;
    assert_true(results_read(&sites, "tests/fuzz/profile.csv", &error) && sites.is_profile &&
                *machine);
    struct results swapped = read_bytes(swap, strlen(swap));
    struct results chosen = read_bytes(choose, strlen(choose));
    assert_true(swapped.rows.at[0]->kind == ROW_PROGRAM && is_choose_run(results_group(&chosen)));
    uint64_t random = 4;
    for (int i = 0; i < (in_ci() ? 300 : 100); i++) {
        assert_true(machine_is_sound(mutated(machine, &random)));
        const char *file = mutated(profile, &random);
        assert_true(profile_is_sound(file, strlen(file)));
        file = mutated(i % 2 ? swap : choose, &random);
        assert_true(results_are_sound(file, strlen(file)));
    }
}

static void assert_same_rows(const struct row *a, const struct row *b) {
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        assert_int_equal(value_compare(column, a->at[column], b->at[column]), 0);
}

static void a_file_cut_anywhere_never_gives_a_different_row(void **state) {
    const char *csv = first_lines(3);
    struct results whole = read_bytes(csv, strlen(csv));
    for (size_t size = strlen(first_lines(1)); size < strlen(csv); size++) {
        struct results cut = read_bytes(csv, size);
        assert_true(cut.rows.count <= whole.rows.count);
        for (size_t i = 0; i < cut.rows.count && i < whole.rows.count; i++)
            assert_same_rows(cut.rows.at[i], whole.rows.at[i]);
    }
}

static void any_label_survives_writing_and_reading(void **state) {
    static const char *const labels[] = {"=1+1",       "'=x",      "-a",   "@b", "a,\"b\"",
                                         "two\nlines", " padded ", "µ;\t", "'"};
    char path[] = "/tmp/lockbench-unit-XXXXXX";
    struct row row = *read_bytes(first_lines(2), strlen(first_lines(2))).rows.at[0];
    struct writer writer;
    struct error error;
    close(mkstemp(path));
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        struct results results = {0};
        row.at[C_LOCK].text = labels[i];
        assert_true(writer_open(&writer, path, WRITE_REPLACE, &error) &&
                    writer_add(&writer, &row, &error) && writer_close(&writer, &error) &&
                    results_read(&results, path, &error));
        assert_int_equal(results.rows.count, 1);
        for (size_t n = 0; n < results.rows.count; n++) assert_same_rows(results.rows.at[n], &row);
    }
    unlink(path);
}

SUITE(cmocka_unit_test(mutated_input_is_read_soundly_or_refused),
      cmocka_unit_test(mutated_files_of_the_other_commands_are_read_soundly_or_refused),
      cmocka_unit_test(a_file_cut_anywhere_never_gives_a_different_row),
      cmocka_unit_test(any_label_survives_writing_and_reading));
