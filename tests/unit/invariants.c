/* Each workload notices the harm that two holders of one lock can do. Real threads overlap in a
 * section of a few instructions only by chance, so here one thread runs with a lock that does the
 * harm itself: it writes back what the holder found, as a second holder would. */
#include "unit.h"
#include "workloads/steal/schedule.h"
#include "workloads/workload.h"

enum { SECTIONS = 100 };

static struct staged_trial {
    struct trial_signals signals;
    void *guarded;
    uint64_t found;
    unsigned sections;
    bool loses_first_update;
} staged;

static void acquire(void *lock, void *self) {
    memcpy(&staged.found, staged.guarded, sizeof staged.found);
}

static void release(void *lock, void *self) {
    if (++staged.sections == 1 && staged.loses_first_update)
        memcpy(staged.guarded, &staged.found, sizeof staged.found);
    if (staged.sections == SECTIONS) staged.signals.phase = PHASE_STOP;
}

/* Returns "kept", or how the invariant was broken. */
static const char *invariant_of(const char *name, void *(*guarded_word)(void *state),
                                bool loses_first_update) {
    const struct workload *workload = NULL;
    struct error error;
    struct row cell = row_empty();
    cell.at[C_THINK].number = cell.at[C_READS].number = cell.at[C_IMBALANCE].number = 0;
    cell.at[C_WORK_STEP].number = cell.at[C_CHUNK].number = 1;
    cell.at[C_BITS].number = cell.at[C_LOOP_LENGTH].number = 64;
    struct trial trial = {.cell = &cell, .threads = 1, .lock_free_method = -1, .drained = true};
    trial.locks =
        (struct lock_set){{.size = 1, .acquire = acquire, .release = release}, NULL, 1, 1};
    trial.workers = trial_alloc(&trial, 1, sizeof *trial.workers);
    trial.workers->signals = &staged.signals;
    trial.workers->trial = &trial;
    assert_true(workload_find(name, &workload, &error) && workload->prepare(&trial, &error));
    staged = (struct staged_trial){.guarded = guarded_word(trial.state),
                                   .loses_first_update = loses_first_update};
    workload->run(trial.workers);
    bool is_kept = workload->conclude(&trial, &error);
    trial_free(&trial);
    assert_true(is_kept || error.kind == ERROR_LOCK_FAILED);
    return is_kept ? "kept" : text("%s", error.text);
}

static void *first_word(void *state) {
    return state;
}

static void *first_range(void *state) {
    return &((struct schedule *)state)->shares->guarded;
}

static void one_lost_update_breaks_the_invariant_of_each_workload(void **state) {
    assert_string_equal(invariant_of("reduce", first_word, false), "kept");
    assert_contains(invariant_of("reduce", first_word, true), "differ from a serial fold");
    assert_string_equal(invariant_of("refcount", first_word, false), "kept");
    assert_contains(invariant_of("refcount", first_word, true), "below the references still held");
    assert_string_equal(invariant_of("steal", first_range, false), "kept");
    assert_contains(invariant_of("steal", first_range, true), "ran twice");
}

SUITE(cmocka_unit_test(one_lost_update_breaks_the_invariant_of_each_workload));
