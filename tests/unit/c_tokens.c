/* Source comes apart at the right places, and goes together again unchanged. */
#include "system/c_tokens.h"
#include "unit.h"

static void tokens_know_their_places_and_lose_nothing(void **state) {
    const char *source = "#include <a/b.h> // c\n/* d\n */ std::x(1'000, R\"y()\")y\", '\"');\n";
    struct tokens tokens = tokens_of(source);
    struct words words = {0};
    for (size_t i = 0; i < tokens.count; i++) {
        assert_true(text_starts_with(source + tokens.at[i].offset, tokens.at[i].text));
        assert_int_equal(tokens.at[i].in_directive, i < 3);
        words_add(&words, tokens.at[i].text);
    }
    assert_string_equal(words_join(words, " "),
                        "# include <a/b.h> std :: x ( 1'000 , R\"y()\")y\" , '\"' ) ; ");
    assert_int_equal(tokens.at[3].line, 3);
    assert_int_equal(tokens.at[3].column, 5);
    assert_int_equal(closing_of(tokens, 6), 12);
    struct text_buffer again;
    text_buffer_open(&again);
    tokens_write(tokens, again.out);
    assert_string_equal(text_buffer_close(&again), source);
}

SUITE(cmocka_unit_test(tokens_know_their_places_and_lose_nothing));
