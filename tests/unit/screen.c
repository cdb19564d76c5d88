/* Documents are cut to fit a screen, and numbers are shown without exponents. */
#include "output/screen.h"
#include "system/units.h"
#include "unit.h"

static void a_long_wide_table_keeps_its_bad_rows_and_the_verdict(void **state) {
    struct document document = {0};
    struct table table = {.expendable = "filler"};
    table_columns(&table, "name,filler,remark", 'l');
    for (int i = 0; i < 200; i++) {
        struct line *line = table_line(&table);
        line->tone = i == 150 ? TONE_BAD : TONE_PLAIN;
        LINE_ADD(line, text("%050d", i), text("%040d", i),
                 i == 150 ? "it regressed, for a reason that takes more than the rest of one line"
                          : "");
    }
    document_add_table(&document, table);
    document_add(&document, HEADING, "Verdict");
    document_fit_screen(&document);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    write_terminal(&document, buffer.out);
    const char *shown = text_buffer_close(&buffer);
    struct words lines = words_split(shown, '\n');
    assert_in_range(lines.count - 1, SCREEN_LINES - 2, SCREEN_LINES);
    assert_contains(
        shown, text("%050d  it regressed, for a reason that takes more\n%54sthan the", 150, ""));
    assert_contains(shown, "\nVerdict\n--all shows 163 more rows.");
}

static void no_measure_has_an_exponent(void **state) {
    assert_string_equal(show_measure(2.34e-5, UNIT_REAL), "0.000023");
    assert_string_equal(show_digits(20000, 4), "20000");
    assert_string_equal(show_digits(0.00001234, 4), "0.00001234");
}

SUITE(cmocka_unit_test(a_long_wide_table_keeps_its_bad_rows_and_the_verdict),
      cmocka_unit_test(no_measure_has_an_exponent));
