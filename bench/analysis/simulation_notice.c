/* Holds the errors that were measured for `simulate`, and finds the rows to which they apply. */
#include "analysis/simulation_notice.h"

#include "analysis/summary.h"
#include "record/machine_file.h"

enum { LEAST_TESTED_THREADS = 8, MOST_MACHINES = 5, MOST_NAMES = 4 };

/* These built-in locks have the algorithms of the published tests. They are spelled as in rows. */
static const char *const LOCKHAMMER[] = {"cas-only", "ticket:hint=pause", "mcs:hint=pause", NULL};
static const char *const GRAVITON_SPINNING[] = {"ttas:hint=pause", "ticket:hint=pause", NULL};
static const char *const GRAVITON_SLEEPING[] = {"futex-mutex", "pthread-mutex", "std-mutex", NULL};

/* scripts/measure/simulate-accuracy.sh prints these, for the points that no cost was fitted to. */
static const struct known_error {
    const char *machine;
    const char *const *locks;
    const char *tested;
    double median, ninetieth;
} known_errors[] = {
    {"chiplet-64", LOCKHAMMER, "spin locks that protect no data", 1.09, 1.26},
    {"one-socket-48", LOCKHAMMER, "spin locks that protect no data", 1.05, 1.34},
    {"two-socket-40", LOCKHAMMER, "spin locks that protect no data", 1.16, 1.34},
    {"two-socket-88", LOCKHAMMER, "spin locks that protect no data", 1.15, 1.27},
    {"graviton2-16", GRAVITON_SPINNING, "spin locks with empty sections", 1.26, 1.37},
    {"graviton2-16", GRAVITON_SLEEPING, "sleeping locks with empty sections", 1.24, 1.48},
};
enum { KNOWN_ERRORS = sizeof known_errors / sizeof *known_errors };

/* An edited machine has a hash after its name. */
static bool applies_to(const struct known_error *known, const struct row *row) {
    static const enum column untested[] = {C_READS,   C_ROLES, C_LOCK_COUNT,
                                           C_LENGTHS, C_STALL, C_LAYOUT};
    for (size_t i = 0; i < sizeof untested / sizeof *untested; i++)
        if (!setting_is_neutral(row, untested[i])) return false;
    return row_says(row, C_SIMULATED_MACHINE, known->machine) && row_status(row) == STATUS_OK &&
           row_has(row, C_CONTENDER) && !row_has(row, C_SOURCE_HASH) &&
           words_have(words_of(known->locks), row->at[C_CONTENDER].text) &&
           row->at[C_THREADS].number >= (double)LEAST_TESTED_THREADS &&
           row->at[C_LINES].number <= 1 && row_says(row, C_PLACEMENT, "compact");
}

static bool has_combining_lock(struct group rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (row_says(rows.at[i], C_INTERFACE, INTERFACE_EXECUTE)) return true;
    return false;
}

static const char *errors_in_words(struct group rows) {
    struct words sentences = {0};
    for (const struct known_error *known = known_errors; known < known_errors + KNOWN_ERRORS;
         known++) {
        struct words locks = {0};
        for (size_t i = 0; i < rows.count; i++)
            if (applies_to(known, rows.at[i])) words_add_once(&locks, rows.at[i]->at[C_LOCK].text);
        if (locks.count == 0) continue;
        words_add(&sentences,
                  text("Against published tests like %s (%s, from %d threads up), throughput on %s "
                       "is off by %.2f× at the median and %.2f× at the 90th percentile.",
                       words_in_prose(locks, MOST_NAMES), known->tested, LEAST_TESTED_THREADS,
                       known->machine, known->median, known->ninetieth));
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
