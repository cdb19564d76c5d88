/* Lists the commands, and those options that are not settings. Parsing and help both read these
 * tables. */
#include "cli/options.h"

#include "sweep/conditions.h"

#include <stdint.h>

enum {
    SWEEPS = 1 << RUN | 1 << SIMULATE | 1 << GATE | 1 << CHOOSE,
    RECORDS = SWEEPS | 1 << REPLAY | 1 << EXPLORE | 1 << PROFILE | 1 << SWAP,
    JUDGES = 1 << GATE | 1 << COMPARE,
    NAMES_LOCKS = 1 << RUN | 1 << CHOOSE | 1 << SIMULATE | 1 << LIST | 1 << CHECK | 1 << EXPLORE |
                  1 << REPLAY | 1 << SWAP,
    EVERY = (1 << COMMANDS) - 1,
};

static const struct option_info general_options[GENERAL_OPTIONS] = {
    [O_LOCKS] = {"locks", "LIST", NAMES_LOCKS | 1 << PLOT,
                 "names, groups, or .c, .cpp and .so files: [label=]name[:key=value/value]"},
    [O_WORKLOAD] = {"workload", "NAME", SWEEPS | 1 << LIST | 1 << PLOT,
                    "mutex (the default), barrier, condition, handoff, steal, reduce or refcount"},
    [O_REPS] = {"reps", "N", (SWEEPS & ~(1 << CHOOSE)) | 1 << SWAP,
                "passes (default: as fit two minutes); for gate, the most pairs; for swap, 12"},
    [O_DURATION] = {"duration", "TIME", SWEEPS | 1 << PROFILE,
                    "each window's length (default: stretched when threads outnumber CPUs)"},
    [O_SEED] = {"seed", "N", SWEEPS | 1 << SWAP | 1 << EXPLORE,
                "seed of every random choice (default: random; 1 for explore)"},
    [O_GOAL] = {"goal", "GOAL", 1 << RUN | 1 << CHOOSE | 1 << REPORT | 1 << PLOT,
                "what to rank by: throughput, latency, cpu or balanced"},
    [O_PROFILE] = {"profile", "FILE", SWEEPS | 1 << REPLAY | 1 << SWAP,
                   "mutex: take lengths, reads and locks from a profile of your program"},
    [O_SITE] = {"site", "NAME", SWEEPS | 1 << REPLAY | 1 << SWAP,
                "the profile's lock site, by number or name (default: the worst)"},
    [O_CONDITIONS] = {"conditions", "all", 1 << GATE,
                      "judge throughput, tail wait and CPU in all of choose's conditions"},
    [O_LONG] = {"long", "TIME", 1 << GATE,
                "the window of each side's long trial (default 300ms or more); 0 for none"},
    [O_METRIC] = {"metric", "COLUMN", JUDGES,
                  "ops_per_s (the default), wait_p99_ns, jain, cpu_ns_per_op, and others"},
    [O_THRESHOLD] = {"threshold", "SHARE", JUDGES, "the smallest loss that counts (default 5%)"},
    [O_BUDGET] = {"budget", "TIME", 1 << CHOOSE | 1 << GATE | 1 << EXPLORE | 1 << SWAP,
                  "the time it may take (default: 115s for choose; for gate, 30s a cell)"},
    [O_FROM] = {"from", "FILE", 1 << GATE | 1 << MEASURE_MACHINE,
                "run nothing, and give the verdict of a gate's result file"},
    [O_DRIFT] = {"drift", "SHARE", 1 << COMPARE,
                 "the least drift between the runs to allow for (default 3%)"},
    [O_SOAK] = {"soak", "TIME", 1 << CHECK, "go on for this much longer with each lock"},
    [O_SCHEDULES] = {"schedules", "N", 1 << EXPLORE,
                     "short schedules for each lock (default: up to 8000)"},
    [O_SCHEDULE] = {"schedule", "N", 1 << EXPLORE,
                    "run only this short schedule, or with 0 only the long ones"},
    [O_STRICT] = {"strict", NULL, 1 << CHECK, "exit 3 when any part could not judge a lock"},
    [O_MEMORY] = {"memory", "MODEL", 1 << EXPLORE,
                  "c11 (the default) for weak memory, or sc for sequential consistency"},
    [O_EXHAUSTIVE] = {"exhaustive", NULL, 1 << EXPLORE,
                      "cover every schedule and every allowed read of a small scenario"},
    [O_TURNS] =
        {"turns", "N", 1 << EXPLORE,
         "acquisitions by each thread with --exhaustive (default: 2 for 2 threads, else 1)"},
    [O_WEAKEST] = {"weakest", NULL, 1 << EXPLORE,
                   "find the weakest memory orders that pass, or repair those that are too weak"},
    [O_PATCH] = {"patch", "FILE", 1 << EXPLORE, "with --weakest: write the changes as a diff"},
    [O_PROGRAM] = {"program", "FILE", 1 << EXPLORE,
                   "explore a pthreads program with assertions, in place of a lock"},
    [O_READY] = {"ready", "COMMAND", 1 << PROFILE | 1 << SWAP,
                 "with --client: wait until this succeeds before starting the client"},
    [O_READY_TIMEOUT] = {"ready-timeout", "TIME", 1 << PROFILE | 1 << SWAP,
                         "how long the server may take to get ready (default 30s)"},
    [O_CLIENT] = {"client", "COMMAND", 1 << PROFILE | 1 << SWAP,
                  "the program is a server: run this untouched, and count only its interval"},
    [O_PID] = {"pid", "PID", 1 << PROFILE,
               "sample this running process for --duration, in place of a command"},
    [O_ONCE] = {"once", NULL, 1 << SWAP,
                "run the program once with one lock, with its own streams and exit code"},
    [O_RECORD_COMMAND] = {"record-command", NULL,
                          1 << PROFILE | 1 << SWAP | 1 << REPORT | 1 << PLOT | 1 << COMPARE,
                          "keep or show the program's arguments, which are otherwise left out"},
    [O_SCORE] = {"score", "REGEX", 1 << SWAP,
                 "compare the number that this finds in the output, in place of the wall time"},
    [O_LOWER_IS_BETTER] = {"lower-is-better", NULL, 1 << SWAP,
                           "the score is a time or a cost, and not a rate"},
    [O_MACHINE] = {"machine", "NAME", 1 << SIMULATE | 1 << GATE | 1 << CHOOSE,
                   "simulate this machine: one that 'lockbench list' shows, or a machine file"},
    [O_BASE_CFLAGS] = {"base-cflags", "FLAGS", 1 << GATE,
                       "the flags for compiling BASE, in place of --cflags"},
    [O_CFLAGS] = {"cflags", "FLAGS", NAMES_LOCKS | 1 << GATE | 1 << EXPORT,
                  "more flags for compiling plug-ins with $CC or $CXX"},
    [O_PREFIX] = {"prefix", "NAME", 1 << EXPORT,
                  "how the header's names start (default: my_ and the lock's name)"},
    [O_OUTPUT] = {"output", "PATH",
                  RECORDS | 1 << MEASURE_MACHINE | 1 << PLOT | 1 << REPORT | 1 << COMPARE |
                      1 << EXPORT,
                  NULL},
    [O_FORCE] = {"force", NULL,
                 RECORDS | 1 << MEASURE_MACHINE | 1 << REPORT | 1 << COMPARE | 1 << EXPORT,
                 "replace an existing result file"},
    [O_RESUME] = {"resume", NULL, 1 << RUN | 1 << SIMULATE,
                  "complete an interrupted sweep; give its flags again"},
    [O_DRY_RUN] = {"dry-run", NULL, SWEEPS | 1 << REPLAY,
                   "print the plan and the placement, and run nothing"},
    [O_FORMAT] = {"format", "NAME",
                  JUDGES | 1 << CHOOSE | 1 << PLOT | 1 << REPORT | 1 << HELP | 1 << EXPLORE, NULL},
    [O_ALL] = {"all", NULL,
               1 << RUN | 1 << CHOOSE | 1 << SIMULATE | 1 << REPORT | 1 << REPLAY | JUDGES |
                   1 << PROFILE | 1 << SWAP | 1 << EXPLORE,
               "show all tables, with every thread count, setting, lock and site"},
    [O_PICTURES] = {"pictures", "LIST", 1 << PLOT,
                    "draw only these, such as throughput,wait-p99 (default: all)"},
    [O_SIZE] = {"size", "SIZE", 1 << PLOT,
                "column, page, a width, or 3.3inx2.4in; in in, cm, mm or pt"},
    [O_NO_TITLES] = {"no-titles", NULL, 1 << PLOT,
                     "leave out the title and the explanations, for a caption of your own"},
    [O_SCALE] = {"scale", "NAME", 1 << PLOT, "linear or log (default: as suits the measure)"},
    [O_SPREAD] = {"spread", "NAME", 1 << PLOT,
                  "bands, bars or none (default: bands for up to three locks, else bars)"},
    [O_SCRIPTS] = {"scripts", NULL, 1 << PLOT,
                   "leave each picture's self-contained gnuplot script beside it"},
    [O_NAMES] = {"names", NULL, 1 << LIST, "print only the names, one on each line"},
    [O_HELP] = {"help", NULL, EVERY, "show the options of a command"},
    [O_VERSION] = {"version", NULL, EVERY, "show the version"},
};

/* The conditions of `choose` leave no room for roles. It and `simulate` take the other settings of
 * the workloads that they can run. */
static unsigned commands_that_refuse(enum column setting) {
    if (setting == C_ROLES) return 1 << CHOOSE;
    if (columns[setting].every_workload) return 0;
    unsigned refusers = 1 << CHOOSE | 1 << SIMULATE;
    struct words names = workload_names();
    for (size_t i = 0; i < names.count; i++) {
        const struct workload *workload = NULL;
        struct error listed;
        if (!workload_find(names.at[i], &workload, &listed) || !workload_setting(workload, setting))
            continue;
        if (workload_has_conditions(workload)) refusers &= ~(1U << CHOOSE);
        if (workload->simulate) refusers &= ~(1U << SIMULATE);
    }
    return refusers;
}

struct option_info option_info(enum option_id option) {
    if (option < GENERAL_OPTIONS) return general_options[option];
    enum column column = (enum column)(option - GENERAL_OPTIONS);
    const struct column_info *setting = &columns[column];
    if (!setting->flag) return (struct option_info){0};
    unsigned takers = SWEEPS | 1 << PLOT | (column == C_THREADS ? 1 << EXPLORE | 1 << EXPORT : 0);
    unsigned refusers = commands_that_refuse(column);
    return (struct option_info){setting->flag,       setting->has_commas ? "SPEC" : "LIST",
                                takers & ~refusers,  setting->help,
                                setting->other_flag, refusers};
}

/* This is the help of options that mean something else to one command. */
static const char *const own_help[COMMANDS][OPTIONS] = {
    [SIMULATE] =
        {
            [O_WORKLOAD] = "mutex (the default), barrier or condition",
            [O_REPS] = "passes (default: 1 to 3, as fit 30 s)",
            [O_DURATION] =
                "the simulated time of each trial (default: as long as its figures need)",
            [O_SEED] = "seed of every random choice (default 1)",
            [GENERAL_OPTIONS + (int) C_THREADS] =
                "thread counts: 1,2,8 or 1-64:x2; 4x is four for each of the machine's CPUs",
            [GENERAL_OPTIONS + (int) C_PLACEMENT] =
                "compact (the default), scatter, cores, unpinned, or CPUs such as 0,2-3",
        },
    [EXPLORE] = {[O_FORMAT] = "with --weakest: table (the default) or json"},
    [CHOOSE] = {[O_WORKLOAD] = "mutex (the default) or barrier",
                [O_BUDGET] =
                    "the time it may take (default 115s, or more with --quota or --machine)"},
    [EXPORT] = {[O_FORCE] = "replace an existing file",
                [GENERAL_OPTIONS + (int) C_THREADS] =
                    "one number: the threads for which a lock such as anderson has room"},
    [MEASURE_MACHINE] = {[O_FROM] =
                             "time nothing, and read the matrix of core-to-core-latency --csv"},
    [PROFILE] = {[O_DURATION] = "with --pid: how long to sample"},
    [SWAP] = {[O_PROFILE] = "swap only the locks of one site of this profile",
              [O_BUDGET] = "the time for close calls and the winner's fresh runs (default 60s)"},
};

const char *option_help(enum command_id command, enum option_id option) {
    if (own_help[command][option]) return own_help[command][option];
    if (option == O_OUTPUT) return commands[command].output;
    if (option != O_FORMAT) return option_info(option).help;
    struct words formats = words_split(commands[command].formats, '|');
    formats.at[0] = text("%s (the default)", formats.at[0]);
    return words_join(formats, ", ");
}

static const char NEW_CSV[] = "the result file (default: a new one in results/); - is stdout";
static const char INSTEAD_OF_STDOUT[] = "a file to write instead of stdout";

const struct command_info commands[COMMANDS] = {
    [RUN] = {"run", "", 0, 0, run_command,
             "measure locks over thread counts and section lengths (the default)", NULL, NEW_CSV,
             "lockbench --locks=ticket,pthread-mutex --threads=1-64:x2\n"
             "lockbench --locks=./mine.c,blocking --cs=100ns,10us --reps=5\n"
             "lockbench --locks=spin-then-park:spin=10/100/1000 --threads=1x,4x\n"
             "lockbench --locks=rw --reads=50%,99%\n"
             "lockbench --workload=refcount"},
    [CHOOSE] = {"choose", "", 0, 0, choose_command,
                "race the locks through a real program's conditions, and name the one to use",
                "table|markdown|json|html", NEW_CSV,
                "lockbench choose\n"
                "lockbench choose --workload=barrier\n"
                "lockbench choose --machine=two-socket-88 --locks=blocking\n"
                "lockbench choose --locks=./mine.c,blocking --cs=2us --goal=latency --budget=1min"},
    [LIST] = {"list", "", 0, 0, list_command, "show the locks, how they wait, and their parameters",
              NULL, NULL, "lockbench list --workload=reduce"},
    [PLOT] = {"plot", "FILE...", 1, SIZE_MAX, plot_command, "draw result files with gnuplot",
              "svg|png|pdf|term", "a folder for the pictures (default: named after the first file)",
              "lockbench plot results/demo.csv --format=png\n"
              "lockbench plot a.csv --format=pdf --size=column --no-titles --locks=mcs,ticket"},
    [REPORT] = {"report", "FILE...", 1, SIZE_MAX, report_command, "summarise result files",
                "table|markdown|csv|json|gobench|html|junit|folded", INSTEAD_OF_STDOUT,
                "lockbench report old.csv new.csv --format=html --output=report.html"},
    [CHECK] = {"check", "", 0, 0, check_command, "test locks for correctness on real threads", NULL,
               NULL, "lockbench check --locks=./mine.c"},
    [EXPLORE] = {"explore", "", 0, 0, explore_command,
                 "test locks under a seeded scheduler, with up to 256 simulated threads",
                 "table|json",
                 "a result file for the steps per acquisition (default: none); - is stdout",
                 "lockbench explore --locks=counter-barrier --threads=64\n"
                 "lockbench explore --locks=./mine.c --weakest --patch=mine.patch"},
    [SIMULATE] = {"simulate", "", 0, 0, run_command,
                  "predict a sweep on a many-core machine, from each lock's source", NULL, NEW_CSV,
                  "lockbench simulate --machine=two-socket-88 --locks=ticket,mcs,./mine.c\n"
                  "lockbench simulate --machine=chiplet-64 --threads=1-64 --cs=100ns"},
    [MEASURE_MACHINE] =
        {"measure-machine", "[NAME]", 0, 1, measure_machine_command,
         "time this host into a machine file, for --machine", NULL, INSTEAD_OF_STDOUT,
         "lockbench measure-machine server --output=server.machine\n"
         "lockbench measure-machine epyc --from=latencies.csv --output=epyc.machine"},
    [GATE] = {"gate", "BASE NEW", 0, 2, gate_command,
              "measure two contenders in pairs, and fail on a regression",
              "table|markdown|junit|json", NEW_CSV,
              "lockbench gate ./old.c ./new.c --threshold=5%"},
    [COMPARE] = {"compare", "BASE.csv NEW.csv", 2, 2, compare_command, "compare two stored runs",
                 "table|markdown|junit|json", INSTEAD_OF_STDOUT,
                 "lockbench compare monday.csv tuesday.csv --metric=wait_p99_ns"},
    [REPLAY] = {"replay", "FILE", 1, 1, replay_command, "run the trials of a result file again",
                NULL, NEW_CSV, "lockbench replay attached.csv --locks=./mine.c"},
    [PROFILE] = {"profile", "-- COMMAND...", 0, SIZE_MAX, profile_command,
                 "run your own program, and show where it waits for locks", NULL,
                 "the profile (default: a new file in results/)",
                 "lockbench profile --output=server.csv -- ./server --port=8080\n"
                 "lockbench profile --pid=4711 --duration=10s"},
    [SWAP] = {"swap", "-- COMMAND...", 1, SIZE_MAX, swap_command,
              "measure your own program with other locks in place of its mutexes", NULL, NEW_CSV,
              "lockbench swap --locks=spin-then-park,./mine.c -- ./program\n"
              "lockbench swap --locks=blocking --score='([0-9.]+) ops/s' -- ./program --time=1\n"
              "lockbench swap --locks=ttas --profile=p.csv --site=2 -- ./program\n"
              "lockbench swap --locks=ttas --ready='./ask 0' --client='./ask 9999' -- ./server\n"
              "lockbench swap --once --locks=spin-then-park -- ./server"},
    [EXPORT] = {"export", "LOCK", 1, 1, export_command,
                "write a lock or a barrier as one header for your C or C++ program", NULL,
                INSTEAD_OF_STDOUT,
                "lockbench export spin-then-park:spin=200 --prefix=latch --output=latch.h\n"
                "lockbench export ./mine.c --cflags='-Iinclude helper.c' --output=mine.h"},
    [HELP] = {"help", "[COMMAND]", 0, 1, help_command,
              "show a command's options, the man page or the bash completion", "text|man|bash",
              NULL, "lockbench help gate"},
};
