/* Plans to run each row of a file as a trial again, in the file's order. */
#pragma once
#include "record/group.h"
#include "sweep/run.h"

struct replay {
    struct run *run;
    struct lock_entries plugins; /* The user named these, and the profile. */
    const struct lock_profile *profile;

    struct plan plan;
    struct planned_trials trials;
    struct words remarks; /* These say how the replay differs from the original. */
    /* For each plug-in, this is the hash of the source that it stands for in the file. */
    const char **sources;
};

/* `rows` are the file's one run. The replay's run takes over its seed and its rules. */
bool replay_plan(struct replay *replay, const struct results *file, struct group rows,
                 struct error *error);
