/* In the exhaustive search, runs a thread through the steps that no other thread can affect. */
#pragma once
#include "verify/explore/coarse_clock.h"
#include "verify/explore/search.h"

enum stop {
    STOP_NONE,
    STOP_CUT,     /* The search does not follow it further, so it is not complete. */
    STOP_ENDLESS, /* It is in a loop without any atomic operation. */
};

struct local_state {
    struct coarse_clock clock;
    enum stop stop;
};

struct local_outcome {
    bool had_effect;  /* It changed something that its fingerprint does not cover. */
    bool read_memory; /* With a plain read, outside its stack. */
    bool left_call;   /* A call of the lock returned. */
};

struct local_outcome run_local_steps(unsigned thread, struct local_state *state,
                                     struct search *search);
