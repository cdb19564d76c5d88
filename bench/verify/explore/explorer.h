/* Builds a lock or a program for the simulator, runs tasks on it, each in a child process, and
 * gathers their results. */
#pragma once
#include "simulator/library.h"
#include "verify/explore/request.h"
#include "verify/explore/task.h"

struct explorer {
    const struct explore_request *request;
    struct exploration *exploration;

    struct build_dir build_dir;
    struct library library;
    bool has_own_work;
};

/* Set the first two members. It fails with ERROR_UNSUPPORTED for code that cannot be explored. */
bool explorer_open(struct explorer *explorer, struct error *error);
void explorer_close(struct explorer *explorer);
/* Opening does this once. It may be done again after the sources have changed. */
bool explorer_build(struct explorer *explorer, struct error *error);

/* The order of inline assembly is not known, so code with any gets sequential consistency. */
bool explorer_has_weak_memory(const struct explorer *explorer);
/* Whether nothing has failed, been refused or run out of time so far. */
bool explorer_may_go_on(const struct explorer *explorer);

/* Runs the task until the deadline, and keeps its remarks. */
bool explorer_run(struct explorer *explorer, struct task task, struct task_result *result,
                  struct error *error);

/* `outcome` is said of a pass, and `repeat_flags` of a failure. */
void explorer_add_part(struct explorer *explorer, const char *what,
                       const struct task_result *result, const char *outcome,
                       const char *repeat_flags);
/* Both are for work that was not done in full, and the second for want of time. */
void explorer_add_incomplete(struct explorer *explorer, const char *what, const char *why);
void explorer_add_late(struct explorer *explorer, const char *what, const char *why);
