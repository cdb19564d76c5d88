/* What files and reports keep of the user's command. */
#include "record/command.h"
#include "unit.h"

static const char *recorded(const char *words, bool is_whole) {
    return command_as_recorded(words_split(words, '|'), is_whole);
}

static void only_the_program_is_named(void **state) {
    static const char *const cases[][2] = {{"mysql|-psecret", "mysql"},
                                           {"env|PASSWORD=secret|mysql", "env"},
                                           {"sh|-c|mysql -p'secret'\n", "sh"},
                                           {"./it's mine|secret", "'./it'\\''s mine'"},
                                           {"tool|[arguments|12345]|secret", "tool"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *hidden = recorded(cases[i][0], false), *name = cases[i][1];
        assert_int_equal(strlen(hidden), strlen(name) + strlen(" [arguments 12345]"));
        assert_string_equal(command_to_suggest(hidden), text("%s ARGUMENTS...", name));
        assert_string_equal(command_without_arguments(hidden), hidden);
        assert_string_equal(command_without_arguments(recorded(cases[i][0], true)), hidden);
    }
    assert_string_equal(recorded("./server", false), "./server");
    assert_string_equal(command_to_suggest(recorded("echo|a b", true)), "echo 'a b'");
}

static void the_digest_tells_commands_apart_and_never_changes(void **state) {
    assert_string_equal(recorded("pigz|-p|4", false), "pigz [arguments ac5e6]");
    assert_string_not_equal(recorded("pigz|-p 4", false), recorded("pigz|-p|4", false));
    const char *one = text("tool|%09000d", 1), *other = text("tool|%09000d", 2);
    assert_string_not_equal(recorded(one, false), recorded(other, false));
    assert_string_equal(command_to_suggest(command_without_arguments(recorded(one, true))),
                        "tool ARGUMENTS...");
}

SUITE(cmocka_unit_test(only_the_program_is_named),
      cmocka_unit_test(the_digest_tells_commands_apart_and_never_changes));
