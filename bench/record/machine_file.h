/* Describes a machine that can be simulated: its shape and its costs, as a machine file gives them.
 * CPUs are numbered in compact order: the hardware threads of a core, then the cores that share a
 * cache, then the caches of a NUMA node, and then the nodes. */
#pragma once
#include "system/error.h"
#include "system/text.h"

enum { MAX_SIMULATED_CPUS = 1024 };
static const double LEAST_TIME_SLICE_NS = 1e5;

enum shape {
    SHAPE_NODES,
    SHAPE_CACHES_PER_NODE,
    SHAPE_CORES_PER_CACHE,
    SHAPE_THREADS_PER_CORE,
    SHAPES,
};

enum cost {
    COST_ATOMIC,
    COST_TRANSFER,
    COST_TRANSFER_ACROSS_CACHES,
    COST_TRANSFER_ACROSS_NODES,
    COST_EXTRA_READER,
    COST_KEEP,
    COST_PAUSE,
    COST_SYSTEM_CALL,
    COST_WAKE_CALL,
    COST_WAKE_UP,
    /* A file may leave these two out, and they are then assumed. */
    COST_CONTEXT_SWITCH,
    COST_TIME_SLICE,
    COSTS,
};

struct machine_model {
    const char *name, *summary;
    unsigned shape[SHAPES];
    double cost_ns[COSTS];
    /* It names the costs that were neither fitted nor measured, as in "pause, keep", or is "none".
     * It is NULL if the file does not say. */
    const char *assumed;
};

struct words machine_model_builtin_names(void);
/* Returns false if no built-in machine has this name. It never reads a file. */
bool machine_model_builtin(const char *name, struct machine_model *model);

/* `wanted` is the name of a built-in machine or the path of a file. */
bool machine_model_find(const char *wanted, struct machine_model *model, struct error *error);
bool machine_model_parse(const char *content, struct machine_model *model, struct error *error);
/* Assumes the costs that may be left out, and fails if another value is missing. */
bool machine_model_complete(struct machine_model *model, struct error *error);
bool machine_model_check_name(const char *name, struct error *error);
/* Returns the text of a machine file, with a comment on each value. */
const char *machine_model_text(const struct machine_model *model);

/* A file that does not say what it assumes is taken to assume only what it leaves out. */
bool machine_model_assumes(const struct machine_model *model, enum cost cost);

unsigned machine_model_cpus(const struct machine_model *model);
/* Returns what rows call the machine. Unless it equals the built-in machine of its name, a hash of
 * its values follows the name, so that rows from two versions of a file are never pooled. */
const char *machine_model_label(const struct machine_model *model);
