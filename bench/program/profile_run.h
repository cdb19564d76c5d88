/* Runs a program under the profiling library, and makes a profile of what it recorded. */
#pragma once
#include "program/launch.h"
#include "record/profile.h"

struct profile_run {
    struct launch launch;
    struct profile profile;
    const char *refusal; /* Why the kernel hid the program's system calls from us, or NULL. */
};

/* `labels` has the columns that name the run and its command. */
bool profile_run(struct words command, struct service service, const struct site *labels,
                 struct profile_run *run, struct error *error);
