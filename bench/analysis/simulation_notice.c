/* Holds the errors that were measured for `simulate`, and finds the rows to which they apply. */
#include "analysis/simulation_notice.h"

#include "analysis/summary.h"
#include "record/machine_file.h"

#include <string.h>

enum { LEAST_TESTED_THREADS = 8, MOST_MACHINES = 5, MOST_NAMES = 4 };

/* These built-in locks have the algorithms of the published tests. They are spelled as in rows. */
static const char *const LOCKHAMMER[] = {"cas-only", "ticket:hint=pause", "mcs:hint=pause", NULL};
static const char *const GRAVITON_SPINNING[] = {"ttas:hint=pause", "ticket:hint=pause", NULL};
static const char *const GRAVITON_SLEEPING[] = {"futex-mutex", "pthread-mutex", "std-mutex", NULL};

static const char *const FROM_LATENCIES[] = {"epyc-milan-192", "graviton3-64", "xeon-icelake-128",
                                             NULL};

/* This says which rows a test stands for. */
enum tested_case {
    SAME_LOCK, /* It is one of the test's `locks`. */
    SLEEPING_LOCK,
    SHARED_READS,
    SLEEPING_OR_SHARED, /* Its error is that of other machines that were made from latencies. */
    MORE_THREADS,
    NEIGHBOURS_OR_QUOTA,
};

static const char SPINNING[] = "spin locks that protect no data",
                  MONITOR[] = "a lock that spins and sleeps",
                  READERS[] = "reader-writer spin locks";

/* scripts/measure/simulate-accuracy.sh prints these, for the points that no cost was fitted to, and
 * simulate-host.sh the last. One without a machine was measured on others. */
static const struct known_error {
    enum tested_case stands_for;
    const char *machine, *tested;
    double median, ninetieth;
    const char *const *locks;
} known_errors[] = {
    {SAME_LOCK, "chiplet-64", SPINNING, 1.10, 1.27, LOCKHAMMER},
    {SAME_LOCK, "one-socket-48", SPINNING, 1.05, 1.33, LOCKHAMMER},
    {SAME_LOCK, "two-socket-40", SPINNING, 1.16, 1.36, LOCKHAMMER},
    {SAME_LOCK, "two-socket-88", SPINNING, 1.15, 1.26, LOCKHAMMER},
    {SAME_LOCK, "graviton2-16", "spin locks with empty sections", 1.21, 1.32, GRAVITON_SPINNING},
    {SAME_LOCK, "graviton2-16", "sleeping locks with empty sections", 1.22, 1.39,
     GRAVITON_SLEEPING},
    {SLEEPING_LOCK, "chiplet-64", MONITOR, 1.52, 4.85},
    {SLEEPING_LOCK, "one-socket-48", MONITOR, 1.79, 2.31},
    {SLEEPING_LOCK, "two-socket-40", MONITOR, 1.38, 2.29},
    {SLEEPING_LOCK, "two-socket-88", MONITOR, 1.19, 2.31},
    {SHARED_READS, "chiplet-64", READERS, 1.14, 1.37},
    {SHARED_READS, "one-socket-48", READERS, 1.11, 1.59},
    {SHARED_READS, "two-socket-40", READERS, 1.56, 1.74},
    {SHARED_READS, "two-socket-88", READERS, 1.29, 1.68},
    {SLEEPING_OR_SHARED, NULL,
     "sleeping and reader-writer locks on two other machines made from latencies", 1.52, 2.00},
    {MORE_THREADS, NULL,
     "more threads than CPUs on five machines, where a collapse was up to 70× off", 1.30, 2.32},
    {NEIGHBOURS_OR_QUOTA, NULL, "neighbours, a quota or more threads on a real host with 2 CPUs",
     1.08, 1.58},
};
enum { KNOWN_ERRORS = sizeof known_errors / sizeof *known_errors };

/* An edited machine has a hash after its name, so it is neither built in nor tested. */
static bool is_like_any_test(const struct row *row, struct words builtin_machines) {
    static const enum column untested[] = {C_ROLES,  C_LOCK_COUNT, C_LENGTHS,      C_STALL,
                                           C_LAYOUT, C_RATE,       C_VARIED_COSTS, C_WORKLOAD};
    for (size_t i = 0; i < sizeof untested / sizeof *untested; i++)
        if (!setting_is_neutral(row, untested[i])) return false;
    return row_status(row) == STATUS_OK && row->at[C_LINES].number <= 1 && !row_is_floor(row) &&
           !row_says(row, C_INTERFACE, INTERFACE_EXECUTE) &&
           words_have(builtin_machines, row->at[C_SIMULATED_MACHINE].text);
}

static bool applies_to(const struct known_error *known, const struct row *row) {
    const union value *at = row->at;
    const char *machine = at[C_SIMULATED_MACHINE].text;
    bool is_shared = at[C_NEIGHBOURS].number > 0 || at[C_QUOTA].number > 0;
    bool is_crowded = at[C_THREADS].number > at[C_CPUS].number;
    bool reads = at[C_READS].number > 0 && row_says(row, C_SHARED_MODE, "yes");
    bool sleeps = !(at[C_READS].number > 0) && row_says(row, C_SLEEPS, "yes");
    if (known->stands_for == NEIGHBOURS_OR_QUOTA) return is_shared;
    if (known->stands_for == MORE_THREADS) return is_crowded && !is_shared;
    if (is_shared || is_crowded || at[C_THREADS].number < (double)LEAST_TESTED_THREADS)
        return false;
    if (known->stands_for == SLEEPING_OR_SHARED)
        return (sleeps || reads) && words_have(words_of(FROM_LATENCIES), machine);
    if (strcmp(machine, known->machine) != 0 || !row_says(row, C_PLACEMENT, "compact"))
        return false;
    if (known->stands_for == SLEEPING_LOCK) return sleeps;
    if (known->stands_for == SHARED_READS) return reads;
    return !(at[C_READS].number > 0) && row_has(row, C_CONTENDER) && !row_has(row, C_SOURCE_HASH) &&
           words_have(words_of(known->locks), at[C_CONTENDER].text);
}

static const char *error_in_words(const struct known_error *known, struct words locks) {
    const char *error = text("off by %.2f× at the median and %.2f× at the 90th percentile",
                             known->median, known->ninetieth);
    if (!known->machine) return text("In tests of %s, throughput is %s.", known->tested, error);
    return text("Against published tests like %s (%s, from %d threads up), throughput on %s is %s.",
                words_in_prose(locks, MOST_NAMES), known->tested, LEAST_TESTED_THREADS,
                known->machine, error);
}

static bool has_combining_lock(struct group rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (row_says(rows.at[i], C_INTERFACE, INTERFACE_EXECUTE)) return true;
    return false;
}

static const char *errors_in_words(struct group rows) {
    struct words sentences = {0}, builtin_machines = machine_model_builtin_names();
    struct group tested = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (is_like_any_test(rows.at[i], builtin_machines)) group_add(&tested, rows.at[i]);
    for (const struct known_error *known = known_errors; known < known_errors + KNOWN_ERRORS;
         known++) {
        struct words locks = {0};
        for (size_t i = 0; i < tested.count; i++)
            if (applies_to(known, tested.at[i]))
                words_add_once(&locks, tested.at[i]->at[C_LOCK].text);
        if (locks.count) words_add(&sentences, error_in_words(known, locks));
    }
    if (has_combining_lock(rows))
        words_add(&sentences,
                  "Combining locks come out too slow, since a simulated core waits for "
                  "one cache line at a time: by 1.4 to 2 times against a published test.");
    words_add(&sentences, sentences.count ? "No error is known for anything else."
                                          : "No error is known for them: these locks and settings "
                                            "were never compared with such a machine.");
    return words_join(sentences, " ");
}

static const char *assumed_in_words(const struct row *row) {
    const char *name = row->at[C_SIMULATED_MACHINE].text, *assumed = row->at[C_ASSUMED_COSTS].text;
    struct machine_model builtin;
    if (machine_model_builtin(name, &builtin)) assumed = builtin.assumed;
    return text("Assumed costs of %s: %s.", name,
                assumed ? assumed : "its file does not say which");
}

static struct group simulated_of(struct group rows) {
    struct group simulated = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (rows.at[i]->kind == ROW_SIMULATED) group_add(&simulated, rows.at[i]);
    return simulated;
}

static const char *all_assumed_in_words(struct group simulated) {
    struct groups machines = group_by(simulated, keys_just(C_SIMULATED_MACHINE));
    struct words sentences = {0};
    if (machines.count > MOST_MACHINES)
        return "A report on fewer machines says which of their costs are assumed.";
    for (size_t i = 0; i < machines.count; i++)
        words_add(&sentences, assumed_in_words(machines.at[i].at[0]));
    return words_join(sentences, " ");
}

const char *simulation_notice(struct group rows) {
    struct group simulated = simulated_of(rows);
    if (simulated.count == 0) return NULL;
    struct groups machines = group_by(simulated, keys_just(C_SIMULATED_MACHINE));
    struct words names = {0};
    for (size_t i = 0; i < machines.count; i++)
        words_add(&names, machines.at[i].at[0]->at[C_SIMULATED_MACHINE].text);
    return text("Figures for %s are simulated, not measured. %s %s",
                words_in_prose(names, MOST_NAMES), errors_in_words(simulated),
                all_assumed_in_words(simulated));
}

const char *simulation_notice_in_brief(struct group rows) {
    struct group simulated = simulated_of(rows);
    if (simulated.count == 0) return NULL;
    return text("%s are simulated, not measured. %s",
                simulated.count == rows.count ? "Figures" : "Some figures",
                all_assumed_in_words(simulated));
}
