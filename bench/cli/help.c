/* `lockbench help` prints the commands and options as text, a man page or bash completion. */
#include "cli/options.h"
#include "system/machine.h"
#include "workloads/workload.h"

static const char SUMMARY[] = "measure, verify and compare locks under contention";
static const char EXIT_CODES[] = "0 fine; 1 a broken lock or a regression; 2 bad usage, input or\n"
                                 "environment; 3 inconclusive; 128+N ended by signal N.";

static bool takes(enum command_id command, enum option_id option) {
    return option_info(option).commands & 1U << command;
}

static const char *option_synopsis(enum option_id option) {
    const char *argument = option_info(option).argument;
    return text("--%s%s%s", option_info(option).name, argument ? "=" : "",
                argument ? argument : "");
}

static void print_examples(enum command_id command) {
    printf("  %s\n", words_join(words_split(commands[command].examples, '\n'), "\n  "));
}

/* The settings come after the options that say what is measured, and before all the others. */
static enum option_id option_at_place(size_t place) {
    size_t before = O_WORKLOAD + 1;
    if (place < before) return (enum option_id)place;
    if (place < before + FILE_COLUMNS) return (enum option_id)(GENERAL_OPTIONS + place - before);
    return (enum option_id)(place - FILE_COLUMNS);
}

static void print_options(enum command_id command) {
    for (size_t place = 0; place < OPTIONS; place++) {
        enum option_id option = option_at_place(place);
        if (takes(command, option))
            printf("  %-20s %s\n", option_synopsis(option), option_help(command, option));
    }
}

static void print_command(enum command_id command) {
    const struct command_info *info = &commands[command];
    printf("lockbench %s: %s\n\nUsage: lockbench %s [OPTION]... %s\n\nOptions:\n", info->name,
           info->summary, info->name, info->operands);
    print_options(command);
    puts("\nExamples:");
    print_examples(command);
}

static void print_questions(void) {
    static const struct {
        const char *question, *command;
    } questions[] = {
        {"Which lock should I use?", "choose"},
        {"How do I adopt it?", "export mcs-park --prefix=latch --output=latch.h"},
        {"Is mine right?", "explore --locks=./mine.c (and check likewise)"},
        {"Did it regress?", "gate ./old.c ./mine.c"},
        {"What about my program?", "profile -- ./program"},
        {"What about 64 cores?", "simulate --machine=chiplet-64 --locks=ticket,mcs"},
        {"How do these scale here?", "--locks=ticket,mcs,pthread-mutex --threads=1-64:x2"},
    };
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        printf("  %-25s lockbench %s\n", questions[i].question, questions[i].command);
}

static void print_overview(void) {
    printf("lockbench: %s\n\n", SUMMARY);
    print_questions();
    puts("\nUsage: lockbench [COMMAND] [OPTION]...\n\nCommands:");
    for (enum command_id command = 0; command < COMMANDS; command++)
        printf("  %-25s %s\n", text("%s %s", commands[command].name, commands[command].operands),
               commands[command].summary);
    puts("\nOptions of run ('lockbench help COMMAND' shows those of the others):");
    print_options(RUN);
    puts("\nExamples:");
    print_examples(RUN);
    printf("\nExit codes: %s\n", EXIT_CODES);
}

static const char *roff(const char *string) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    for (; *string; string++) {
        if (*string == '-') fputc('\\', buffer.out);
        fputc(*string, buffer.out);
    }
    return text_buffer_close(&buffer);
}

static void print_man_page(void) {
    printf(".TH LOCKBENCH 1 \"\" \"lockbench %s\"\n"
           ".SH NAME\nlockbench \\- %s\n"
           ".SH SYNOPSIS\n.B lockbench\n[COMMAND] [OPTION]...\n"
           ".SH DESCRIPTION\n"
           "lockbench tells you which lock to use, and whether yours is right.\n"
           "It measures locks in a benchmark or inside your program, and writes\n"
           "one CSV row for each trial.\nTimes take ns, us, ms, s or min.\n"
           ".SH COMMANDS\n",
           build_version, SUMMARY);
    for (enum command_id command = 0; command < COMMANDS; command++) {
        printf(".SS \"%s %s\"\n%s\n", commands[command].name, commands[command].operands,
               roff(commands[command].summary));
        for (size_t place = 0; place < OPTIONS; place++) {
            enum option_id option = option_at_place(place);
            if (takes(command, option) && option != O_HELP && option != O_VERSION)
                printf(".TP\n.B %s\n%s\n", roff(option_synopsis(option)),
                       roff(option_help(command, option)));
        }
        printf(".PP\nFor example:\n.RS\n.nf\n%s\n.fi\n.RE\n", roff(commands[command].examples));
    }
    printf(".SH ENVIRONMENT\n"
           ".TP\n.B CC, CXX\nThe compilers for plug\\-ins.\n"
           ".TP\n.B TMPDIR\nWhere they work.\n"
           ".TP\n.B NO_COLOR\nTurns colour off.\n"
           ".SH \"EXIT STATUS\"\n%s\n"
           ".SH \"SEE ALSO\"\n"
           "The manual is in share/doc/lockbench below the installation's prefix.\n",
           EXIT_CODES);
}

static void print_completion(void) {
    struct words names = {0};
    for (enum command_id command = 0; command < COMMANDS; command++)
        words_add(&names, commands[command].name);
    printf("# bash completion for lockbench, written by 'lockbench help --format=bash'\n"
           "_lockbench() {\n"
           "    local line=${COMP_LINE:0:COMP_POINT} words formats=''\n"
           "    local word=${line##* } typed=${COMP_WORDS[COMP_CWORD]#=} head=''\n"
           "    case ${COMP_WORDS[1]} in\n");
    for (enum command_id command = COMMANDS; command-- > 0;) {
        printf("    %s) words='", command == RUN ? "*" : commands[command].name);
        for (enum option_id option = 0; option < OPTIONS; option++)
            if (takes(command, option))
                printf("--%s%s ", option_info(option).name,
                       option_info(option).argument ? "=" : "");
        const char *formats = commands[command].formats;
        printf("' formats='%s' ;;\n", formats ? words_join(words_split(formats, '|'), " ") : "");
    }
    printf("    esac\n"
           "    case $word in\n"
           "    --format=*) words=$formats ;;\n"
           "    --workload=*) words='%s' ;;\n"
           "    --locks=*)\n"
           "        words=$(\"$1\" list --names)\n"
           "        [[ $typed != *,* ]] || head=${typed%%,*},\n"
           "        ;;\n"
           "    -*=*) words='' ;;\n"
           "    -*) ;;\n"
           "    *) if ((COMP_CWORD == 1)); then words='%s'\n"
           "        elif [[ ${COMP_WORDS[1]} == export ]]; then words=$(\"$1\" list --names)\n"
           "        else words=''; fi ;;\n"
           "    esac\n"
           "    mapfile -t COMPREPLY < <(compgen -P \"$head\" -W \"$words\" -- \"${typed##*,}\")\n"
           "    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null || true\n"
           "}\n"
           "complete -o default -F _lockbench lockbench\n",
           words_join(workload_names(), " "), words_join(names, " "));
}

bool help_command(struct invocation *invocation, struct error *error) {
    enum command_id topic = invocation->command;
    bool has_topic = topic == HELP ? invocation->operands.count > 0 : invocation->command_named;
    if (topic == HELP && format_is(invocation, "man")) {
        print_man_page();
    } else if (topic == HELP && format_is(invocation, "bash")) {
        print_completion();
    } else if (!has_topic) {
        print_overview();
    } else {
        if (topic == HELP && !command_named(invocation->operands.at[0], &topic, error))
            return false;
        print_command(topic);
    }
    return true;
}
