/* Gives the cells of a plan their rows by running each lock's source on a simulated machine. */
#pragma once
#include "predict/traffic.h"
#include "record/machine_file.h"
#include "simulator/library.h"
#include "sweep/plan.h"

struct simulated_lock {
    const struct lock_entry *entry;
    struct build_dir build_dir;
    struct library library;
    const char *refusal; /* It says why the lock cannot be simulated, or is NULL. */
};

struct simulation {
    struct machine_model model;
    struct cpu_list scattered; /* Unpinned threads run on these. */
    bool has_exact_window;
    enum column gate_metric; /* It is NO_COLUMN for a sweep. */
    struct values thread_counts;
    struct {
        ARRAY_OF(struct simulated_lock);
    } locks;
};

/* From here on, placements are those of the model's machine, and `cpus` are its CPUs. */
bool simulation_open(struct simulation *simulation, const struct machine_model *model,
                     struct cpu_list *cpus, struct error *error);
/* Builds the entry's source. An entry that cannot be simulated only gets a refusal. */
bool simulation_add_lock(struct simulation *simulation, const struct lock_entry *entry,
                         struct words cflags, struct error *error);
const struct simulated_lock *simulation_lock(const struct simulation *simulation,
                                             const struct lock_entry *entry);

/* Works as trial_run does. `traffic` may be NULL, and otherwise receives what made lines move. */
bool simulation_run_trial(const struct simulation *simulation, const struct cell *cell,
                          struct row *row, struct traffic *traffic, struct error *error);
