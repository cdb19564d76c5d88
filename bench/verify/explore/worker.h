/* Runs a task inside the child process. */
#pragma once
#include "simulator/library.h"
#include "verify/explore/request.h"
#include "verify/explore/task.h"

enum { WORK_TIMEOUT_SECONDS = 60 }; /* The child renews it while it gets anywhere. */

/* It lies in memory that the parent shares, so that the counts survive a crash. */
struct work {
    const struct explore_request *request;
    const struct library *library;
    bool has_weak_memory;
    struct task task;

    struct task_result result; /* Without its texts, which follow. */
    char why[2048], cut_at[512], not_searched[512], reads_clock[512];
    char details[64 << 10], remarks[4096]; /* Each has several lines. */
    bool has_error;                        /* The input is bad, as `error` says. */
    struct error error;
};

void work_on(void *work);
