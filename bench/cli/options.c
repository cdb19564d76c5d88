/* Parses the command line against the tables of commands and options. */
#include "cli/options.h"

#include <getopt.h>
#include <string.h>

enum { OPERAND = 1, FIRST_OPTION = 256 };

bool command_named(const char *name, enum command_id *command, struct error *error) {
    struct words names = {0};
    for (enum command_id id = 0; id < COMMANDS; id++) {
        if (strcmp(commands[id].name, name) == 0) {
            *command = id;
            return true;
        }
        words_add(&names, commands[id].name);
    }
    const char *suggestion = suggest_name(name, names);
    return fail(error, "unknown command '%s'%s", name, *suggestion ? suggestion : "; see --help");
}

static bool unknown_option(const char *argument, struct error *error) {
    const char *name = words_split(argument, '=').at[0];
    struct words names = {0};
    for (enum option_id option = 0; option < OPTIONS; option++)
        if (option_info(option).name) words_add(&names, text("--%s", option_info(option).name));
    if (words_have(names, name)) return fail(error, "%s takes no value", name);
    const char *suggestion = suggest_name(name, names);
    return fail(error, "unknown option '%s'%s", name, *suggestion ? suggestion : "; see --help");
}

/* getopt_long accepts abbreviations, which a later option could make ambiguous. We do not. */
static bool take_option(struct invocation *invocation, int code, const char *argument,
                        struct error *error) {
    if (code == ':') return fail(error, "%s needs a value", argument);
    if (code == 'h') return take_option(invocation, FIRST_OPTION + O_HELP, "--help", error);
    if (code < FIRST_OPTION) return unknown_option(argument, error);
    enum option_id option = (enum option_id)(code - FIRST_OPTION);
    const char *name = option_info(option).name, *other_name = option_info(option).other_name;
    const char *typed = words_split(argument + strlen("--"), '=').at[0];
    if (strcmp(typed, name) != 0 && !(other_name && strcmp(typed, other_name) == 0))
        return unknown_option(argument, error);
    if (invocation->given[option]) return fail(error, "--%s is given twice", name);
    if (optarg && !*optarg && option != O_CFLAGS && option != O_BASE_CFLAGS)
        return fail(error, "--%s needs a value", name);
    invocation->given[option] = optarg ? optarg : "";
    return true;
}

static bool check_invocation(const struct invocation *invocation, struct error *error) {
    const struct command_info *command = &commands[invocation->command];
    const char *format = invocation->given[O_FORMAT];
    for (enum option_id option = 0; option < OPTIONS; option++)
        if (invocation->given[option] &&
            !((option_info(option).commands | option_info(option).refused_by) &
              1U << invocation->command))
            return fail(error, "--%s does not apply to %s; see 'lockbench help %s'",
                        option_info(option).name, command->name, command->name);
    if (format && !words_have(words_split(command->formats, '|'), format))
        return fail(error, "--format is one of %s, not '%s'", command->formats, format);
    const char *goal = invocation->given[O_GOAL];
    if (goal && !words_have(words_of(goal_names), goal))
        return fail(error, "--goal is one of %s, not '%s'", words_join(words_of(goal_names), ", "),
                    goal);
    if (invocation->operands.count > command->most_operands)
        return fail(error, "%s does not expect '%s'", command->name,
                    invocation->operands.at[command->most_operands]);
    if (invocation->operands.count >= command->least_operands) return true;
    return fail(error, "usage: lockbench %s %s", command->name, command->operands);
}

static void fill_getopt_table(struct option *table) {
    for (enum option_id option = 0; option < OPTIONS; option++) {
        struct option_info info = option_info(option);
        int has_argument = info.argument ? required_argument : no_argument;
        int code = FIRST_OPTION + (int)option;
        if (info.name) *table++ = (struct option){info.name, has_argument, NULL, code};
        if (info.other_name) *table++ = (struct option){info.other_name, has_argument, NULL, code};
    }
}

bool options_parse(int argc, char **argv, struct invocation *invocation, struct error *error) {
    struct option table[2 * OPTIONS + 1] = {0};
    fill_getopt_table(table);
    *invocation = (struct invocation){.program = argv[0]};
    struct words *operands = &invocation->operands;
    optind = 0;
    for (int at = 1;; at = optind) {
        int code = getopt_long(argc, argv, "-:h", table, NULL);
        if (code == -1) break;
        if (code == OPERAND)
            words_add(operands, optarg);
        else if (!take_option(invocation, code, argv[at], error))
            return false;
    }
    for (; optind < argc; optind++) words_add(operands, argv[optind]);
    invocation->command_named = operands->count > 0;
    if (invocation->command_named) {
        if (!command_named(operands->at[0], &invocation->command, error)) return false;
        *operands = (struct words){operands->at + 1, operands->count - 1};
    }
    if (invocation->given[O_HELP] || invocation->given[O_VERSION]) return true;
    return check_invocation(invocation, error);
}

const char *given_setting(const struct invocation *invocation, enum column column) {
    return invocation->given[GENERAL_OPTIONS + (int)column];
}

bool option_number(const struct invocation *invocation, enum option_id option, struct range range,
                   double *value, struct error *error) {
    const char *given = invocation->given[option];
    if (!given) return true;
    if (range.unit == UNIT_TIME && !given[strspn(given, "0123456789.")])
        return fail(error, "--%s needs a unit, as in %sms or %ss", option_info(option).name, given,
                    given);
    if (!parse_quantity(given, range, value, error))
        return fail_in(error, "--%s=%s", option_info(option).name, given);
    return true;
}

const char *format_of(const struct invocation *invocation) {
    const char *given = invocation->given[O_FORMAT];
    const char *formats = commands[invocation->command].formats;
    if (given) return given;
    return formats ? words_split(formats, '|').at[0] : "table";
}

bool format_is(const struct invocation *invocation, const char *format) {
    return strcmp(format_of(invocation), format) == 0;
}

void raise_exit_code(struct invocation *invocation, enum exit_code code) {
    if (code == EXIT_FINDING || invocation->exit_code == EXIT_FINE) invocation->exit_code = code;
}
