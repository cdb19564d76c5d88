/* Describes and parses the command line. The tables of commands, of options and of columns are the
 * only source of its parsing, --help, the man page and the shell completion. */
#pragma once
#include "record/row.h"
#include "system/text.h"

enum exit_code { EXIT_FINE, EXIT_FINDING, EXIT_ERROR, EXIT_INCONCLUSIVE };

enum command_id {
    RUN,
    CHOOSE,
    LIST,
    PLOT,
    REPORT,
    CHECK,
    EXPLORE,
    SIMULATE,
    MEASURE_MACHINE,
    GATE,
    COMPARE,
    REPLAY,
    PROFILE,
    SWAP,
    EXPORT,
    HELP,
    COMMANDS
};

enum option_id {
    O_LOCKS,
    O_WORKLOAD,
    O_REPS,
    O_DURATION,
    O_SEED,
    O_GOAL,
    O_PROFILE,
    O_SITE,
    O_CONDITIONS,
    O_LONG,
    O_METRIC,
    O_THRESHOLD,
    O_BUDGET,
    O_FROM,
    O_DRIFT,
    O_SOAK,
    O_STRICT,
    O_SCHEDULES,
    O_SCHEDULE,
    O_MEMORY,
    O_EXHAUSTIVE,
    O_PROGRAM,
    O_TURNS,
    O_WEAKEST,
    O_PATCH,
    O_READY,
    O_READY_TIMEOUT,
    O_CLIENT,
    O_PID,
    O_ONCE,
    O_RECORD_COMMAND,
    O_SCORE,
    O_LOWER_IS_BETTER,
    O_MACHINE,
    O_CFLAGS,
    O_BASE_CFLAGS,
    O_PREFIX,
    O_OUTPUT,
    O_FORCE,
    O_RESUME,
    O_DRY_RUN,
    O_FORMAT,
    O_ALL,
    O_PICTURES,
    O_SIZE,
    O_NO_TITLES,
    O_SCALE,
    O_SPREAD,
    O_SCRIPTS,
    O_NAMES,
    O_HELP,
    O_VERSION,
    GENERAL_OPTIONS,
    /* Each column follows, for the flag that it has in the column table if it is a setting. */
    OPTIONS = GENERAL_OPTIONS + FILE_COLUMNS,
};

struct invocation {
    const char *program; /* This is the program's name as it was typed. */
    enum command_id command;
    bool command_named;
    const char *given[OPTIONS]; /* An absent option has NULL, and a switch has "". */
    struct words operands;
    enum exit_code exit_code; /* A command that returns true exits with this. */
};

struct option_info {
    const char *name;     /* It is NULL for a column that has no flag. */
    const char *argument; /* It is NULL for a switch. */
    unsigned commands;    /* It has the bit 1 << command for each command that takes it. */
    const char *help;
    const char *other_name; /* This is a second spelling, or NULL. */
    unsigned refused_by;    /* These commands do not take it, and say why themselves. */
};

struct command_info {
    const char *name, *operands;
    size_t least_operands, most_operands;
    bool (*perform)(struct invocation *invocation, struct error *error);
    const char *summary;
    const char *formats;  /* They are separated by |, and the first is the default. */
    const char *output;   /* This says what --output means. */
    const char *examples; /* There is one on each line. */
};

struct option_info option_info(enum option_id option);
/* Returns the option's help as it holds for this command. */
const char *option_help(enum command_id command, enum option_id option);
extern const struct command_info commands[COMMANDS];

bool options_parse(int argc, char **argv, struct invocation *invocation, struct error *error);
bool command_named(const char *name, enum command_id *command, struct error *error);
/* Returns what the flag of this setting was given, or NULL. */
const char *given_setting(const struct invocation *invocation, enum column column);
/* Leaves `value` alone when the option is absent. */
bool option_number(const struct invocation *invocation, enum option_id option, struct range range,
                   double *value, struct error *error);
/* Says whether --format, or the command's default, is this one. */
const char *format_of(const struct invocation *invocation);
bool format_is(const struct invocation *invocation, const char *format);
/* A finding goes before inconclusive, and that before fine. */
void raise_exit_code(struct invocation *invocation, enum exit_code code);

bool run_command(struct invocation *invocation, struct error *error);
bool choose_command(struct invocation *invocation, struct error *error);
bool list_command(struct invocation *invocation, struct error *error);
bool plot_command(struct invocation *invocation, struct error *error);
bool report_command(struct invocation *invocation, struct error *error);
bool check_command(struct invocation *invocation, struct error *error);
bool explore_command(struct invocation *invocation, struct error *error);
bool measure_machine_command(struct invocation *invocation, struct error *error);
bool gate_command(struct invocation *invocation, struct error *error);
bool compare_command(struct invocation *invocation, struct error *error);
bool replay_command(struct invocation *invocation, struct error *error);
bool profile_command(struct invocation *invocation, struct error *error);
bool swap_command(struct invocation *invocation, struct error *error);
bool export_command(struct invocation *invocation, struct error *error);
bool help_command(struct invocation *invocation, struct error *error);
