/* A workload is what the threads of a trial do. Each registers itself with WORKLOAD(...).
 *
 * `prepare` and `conclude` run in the driver, before the trial's process starts and after it has
 * ended; `run` is one thread of that process. They share what trial_alloc returns. */
#pragma once
#include "record/row.h"
#include "system/text.h"
#include "workloads/arrivals.h"
#include "workloads/lock_profile.h"
#include "workloads/simulated.h"

enum { MAX_REGIONS = 12 };

struct trial {
    const struct row *cell;
    const struct lock_profile *profile; /* It is NULL without --profile. */
    unsigned threads;
    uint64_t seed;
    /* This is the index of the workload's own contender, or -1 for a lock. */
    int lock_free_method;
    struct lock_set locks;
    struct worker *workers;
    bool drained; /* Every thread returned from `run`. Otherwise they were killed. */

    /* `prepare` sets the members below. */
    void *state;
    struct arrivals arrivals; /* It has no events without --rate. */
    double least_ops;         /* A sound rate takes this many, if that is more than FEW_OPS. */
    /* It has the bit 1 << counter for each that it counts, besides OPS. */
    unsigned counters;
    size_t data_lines; /* A simulation has this many lines of protected data. */

    struct region {
        char *memory;
        size_t bytes;
    } regions[MAX_REGIONS];
    size_t region_count;
};

struct workload_setting {
    enum column column;
    /* This is the default as a user would write it, or NULL for empty. */
    const char *initial;
};

/* This is what a cell asks of the machine, without contention. Windows and time estimates follow
 * from it. */
struct workload_estimate {
    /* These are for the thread with the longest operations. */
    double mean_op_ns, longest_op_ns;
    double exclusive_ns; /* This part of an operation keeps all other threads out. */
    double finishing_ns; /* A thread still works this long by itself after the stop. */
    size_t locks;
    double data_bytes;
};

struct condition_set;

struct workload {
    const char *name, *summary;
    const char *contenders; /* This is the default for --locks. */
    /* These settings apply. A zero entry ends the list. */
    const struct workload_setting *settings;
    const struct condition_set *conditions; /* It is NULL if `choose` has none for it. */
    /* Each has a name, a summary and params. A zero entry ends the list. */
    const struct lb_lock *lock_free_methods;
    const char *kind; /* Its contenders are of the kind with this name. NULL means "lock". */
    /* `conclude` can judge only a trial that drained, or that has `violations`. */
    bool needs_drain;
    bool needs_two_to_wait; /* One thread has no waits, so the default counts start at two. */

    /* It may be NULL. It refuses settings that make no sense, before anything is measured. */
    bool (*validate)(const struct row *cell, struct error *error);
    struct workload_estimate (*estimate)(const struct row *cell);
    /* Fails with ERROR_UNSUPPORTED when this contender cannot run this cell. */
    bool (*prepare)(struct trial *trial, struct error *error);
    void (*run)(struct worker *worker);
    /* It may be NULL. It is the same loop for `simulate`, which does not call `conclude`. */
    void (*simulate)(struct worker *worker, const struct simulated *simulated);
    /* It may be NULL. It records waits that were open at the end, and that no thread knows of. */
    void (*find_open_waits)(struct trial *trial);
    /* Fails with ERROR_LOCK_FAILED when the invariant was broken. */
    bool (*conclude)(struct trial *trial, struct error *error);
};

void workload_register(const struct workload *workload);
#define WORKLOAD(...)                                                                              \
    __attribute__((constructor)) static void register_workload(void) {                             \
        static const struct workload workload = {__VA_ARGS__};                                     \
        workload_register(&workload);                                                              \
    }                                                                                              \
    struct workload

struct words workload_names(void);
bool workload_find(const char *name, const struct workload **workload, struct error *error);
const struct workload_setting *workload_setting(const struct workload *workload,
                                                enum column column);

/* The memory is zeroed, and aligned to CLEARANCE. */
void *trial_alloc(struct trial *trial, size_t count, size_t size) __attribute__((returns_nonnull));
/* Allocates that many instances of the contender. It fails as `prepare` does. */
bool trial_use_locks(struct trial *trial, size_t count, struct error *error);
/* With --rate, it draws the schedule for so many of the first threads, and batches of this size. */
void trial_draw_arrivals(struct trial *trial, unsigned threads, unsigned batch);
void trial_free(struct trial *trial);

double trial_setting(const struct trial *trial, enum column column);
/* This is the estimate for a workload whose operations are a think time and little else. */
struct workload_estimate estimate_by_think_time(const struct row *cell);
/* Returns the steps of work() that take this long. */
uint64_t trial_steps(const struct trial *trial, double ns);
