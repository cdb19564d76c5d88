/* Finds the shape of the machine that lockbench runs on. */
#pragma once
#include "record/machine_file.h"
#include "system/cpus.h"

/* This holds the shape of the usable CPUs, and which of them to time. Each list has one CPU of a
 * core. */
struct host_shape {
    unsigned shape[SHAPES];
    bool is_uneven;             /* The shape is the largest even one that fits. */
    struct cpu_list same_cache; /* These are the cores of one cache. */
    struct cpu_list same_node;  /* This has one core from each cache of one node. */
    struct cpu_list nodes;      /* This has one core from each node. */
};

/* The topology is hwloc's, as for placements. */
bool host_shape_read(struct cpu_list usable, struct host_shape *host, struct error *error);
