/* Watches the threads' turns for a while, to tell a loop that cannot end from one that is long. */
#pragma once
#include "simulator/operation.h"

/* Each is a weaker claim than the one before it. */
enum looping {
    LOOPS_EXACTLY, /* It comes back to the same state, so only another thread can end its loop. */
    LOOPS_WAITING, /* It pauses, sleeps or reads the clock, but may count, or wait for a time. */
    LOOPS_WORKING, /* For all that is known, it will get somewhere. */
};

void loops_begin_watch(void);
/* Call after each turn of a thread. `kind` is that of the turn's first operation. */
void loops_note_turn(unsigned thread, enum operation_kind kind);
bool loops_had_turn(unsigned thread);
enum looping loops_verdict(unsigned thread);
