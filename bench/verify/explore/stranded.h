/* Finds a waiter that stays asleep although it could go on, before a later release or a timeout
 * rescues it. */
#pragma once
#include "verify/explore/execution.h"

/* A thread's futex wait or plain sleep. The scenario's own have a `pc` of zero. */
struct sleep {
    uint64_t until_ns;
    uintptr_t pc;
    bool is_nap; /* Nobody can wake it. */
};

/* Call this when every thread that has not ended is in one of `sleeps`. It ends the execution for a
 * lost wake-up, and sets execution.polling_pc for code that relies on its timers by design. */
void judge_sleepers(const struct sleep *sleeps, uint64_t now_ns);
