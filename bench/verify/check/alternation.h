/* Makes a few uses of a lock, each of which two threads are certain to contend for. */
#pragma once
#include "verify/check/check_run.h"

/* Both threads keep the same counts. They differ only for a shared way, where writers take part. */
struct use_counts {
    uint64_t in_way, in_all;
};

/* Threads 0 and 1 both call this. It returns when `last_use` uses have been made in this way. */
void use_in_alternation(struct check_thread *thread, enum way way, struct use_counts *counts,
                        uint64_t last_use);
