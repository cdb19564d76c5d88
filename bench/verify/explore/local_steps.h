/* In the exhaustive search, runs a thread through the steps that no other thread can affect. */
#pragma once
#include "verify/explore/path.h"

enum { MOST_LOCAL_STEPS = 4000000 };

struct local_outcome {
    bool had_effect;     /* It changed something that its fingerprint does not cover. */
    bool touched_memory; /* With a plain access, outside its stack. */
    bool left_call;      /* A call of the lock returned. */
};

struct local_outcome run_local_steps(unsigned thread);
