/* The search for a score in a program's output. */
#include "program/last_match.h"
#include "unit.h"

#include "system/memory.h"
#include "system/random.h"
#include "system/text.h"

#include <regex.h>

static const char *last_in(const char *pattern, const char *bytes, size_t size) {
    struct last_match *search = last_match_open(pattern);
    for (size_t at = 0; at < size; at += 4093)
        last_match_add(search, bytes + at, size - at < 4093 ? size - at : 4093);
    const char *found = last_match_finish(search);
    return found ? found : "nothing";
}
#define LAST_IN(pattern, literal) last_in(pattern, literal, sizeof(literal) - 1)

static void the_last_match_counts(void **state) {
    assert_string_equal(LAST_IN("^rate: ([\\d,.]+)", "rate: 1\nrate: 1,234.5 /s\n"), "1,234.5");
    assert_string_equal(LAST_IN("\\d+", "12 345 x"), "345");
    assert_string_equal(LAST_IN("^(\\d+)", "12\nx 345"), "12");
    assert_string_equal(LAST_IN("total:\\s+(\\d+)$", "total:\n  7\n"), "7");
    assert_string_equal(LAST_IN("(\\d*)", "a 5 b"), "5");
    assert_string_equal(LAST_IN("(\\d)=\\1", "1=1 2=3"), "1");
    assert_string_equal(LAST_IN("(\\d+) .s", "3 µs"), "3");
    assert_string_equal(LAST_IN("(\\d+) ops?|(none)", "6 op"), "6");
    assert_string_equal(LAST_IN("[]a[:upper:]]x{0,12}items?=(\\d)", "]item=8"), "8");
    assert_string_equal(LAST_IN("x(\\d+)", "y1"), "nothing");
}

static void no_byte_hides_what_follows(void **state) {
    assert_string_equal(LAST_IN("^n=(\\d+)$", "n=1\n\0n=2\0"), "2");
    assert_string_equal(LAST_IN("a.*=(\\d+)", "a=1\n\xff\xc3 a \xfe=2 \xe2\x82"), "2");
}

/* With one regexec for the whole line, these would take minutes. */
static void long_lines_that_nearly_match_are_quick(void **state) {
    enum { BYTES = 100000 };
    char *bytes = memset(pool_alloc(BYTES + 1, 1), '7', BYTES);
    memcpy(bytes, "4 ops ", sizeof "4 ops" - 1);
    assert_string_equal(last_in("(\\d+) ops", bytes, BYTES), "4");
    memcpy(bytes + BYTES - sizeof "x 58 ops", "x 58 ops", sizeof "x 58 ops");
    assert_string_equal(last_in("(\\d+) ops", bytes, BYTES), "58");
    assert_string_equal(last_in("^4.* (\\d+) ops", bytes, BYTES), "58");
}

static void a_match_is_whole_wherever_the_buffer_ends(void **state) {
    enum { BYTES = 2 * LONGEST_MATCH + 100 };
    static const char match[] = "\n123456 ops\n";
    char *bytes = pool_alloc(BYTES, 1);
    for (size_t at = LONGEST_MATCH - 4; at < BYTES; at += LONGEST_MATCH) {
        memset(bytes, '\n', BYTES);
        memcpy(bytes + at, match, sizeof match);
        assert_string_equal(last_in("(\\d+) ops", bytes, BYTES), "123456");
    }
    pool_free(bytes);
}

static const char *last_by_plain_search(const char *pattern, const char *rest) {
    const char *found = "nothing";
    regex_t compiled;
    regmatch_t places[2];
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    for (int flags = 0; regexec(&compiled, rest, 2, places, flags) == 0;) {
        found = text("%.*s", places[1].rm_eo - places[1].rm_so, rest + places[1].rm_so);
        rest += places[0].rm_eo;
        flags = rest[-1] == '\n' ? 0 : REG_NOTBOL;
    }
    regfree(&compiled);
    return found;
}

static void it_agrees_with_taking_one_match_after_another(void **state) {
    static const char *const patterns[] = {"([0-9]+) a", "^([0-9]+) [0-9]+$", "a.*b ([0-9]+)",
                                           "[0-9]+ ([0-9]+)", "ab\n([0-9]{3})"};
    static const char letters[] = "0123456789   ab\n";
    uint64_t random = 1;
    for (unsigned round = 0; round < 40; round++) {
        char bytes[6000] = "";
        uint32_t busy_bytes = random_below(&random, sizeof bytes);
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (i < busy_bytes ? letters : "xxxxxxxxxxxxxxx\n")[random_below(&random, 16)];
        const char *pattern = patterns[round % 5];
        assert_string_equal(last_in(pattern, bytes, strlen(bytes)),
                            last_by_plain_search(pattern, bytes));
    }
}

SUITE(cmocka_unit_test(the_last_match_counts), cmocka_unit_test(no_byte_hides_what_follows),
      cmocka_unit_test(long_lines_that_nearly_match_are_quick),
      cmocka_unit_test(a_match_is_whole_wherever_the_buffer_ends),
      cmocka_unit_test(it_agrees_with_taking_one_match_after_another));
