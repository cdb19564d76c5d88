/* Declares the bodies of the scenarios for condition variables. Each ends with the state that it
 * needs at its start, so it can be repeated in rounds. */
#pragma once
#include "kinds/condition/body.h"

void condition_reset(void);

/* These pass items through a queue, with one signal for each. In the first, thread 0 gives to all
 * others, and in the second they all give to the last. */
void condition_hand_out(unsigned thread);
void condition_gather(unsigned thread);
/* In these, givers wait for room on a second condition variable. The last thread takes from all
 * others, or half of the threads from the other half. */
void condition_collect(unsigned thread);
void condition_exchange(unsigned thread);

/* Each thread signals the one that waits, and then waits in its place. */
void condition_relieve(unsigned thread);
/* All threads meet once in each turn, and the last to come broadcasts. */
void condition_meet(unsigned thread);

/* Thread 0 lets the others settle down to wait, and then gives to them, or meets them. */
void condition_hand_out_late(unsigned thread);
void condition_meet_late(unsigned thread);

/* These need the timed wait. In the first nobody signals. The second hands out items while some
 * threads, which want none, wait until about that time. */
void condition_time_out(unsigned thread);
void condition_race_timeouts(unsigned thread);

/* This is in counters.c, and has two threads. */
void condition_walk_by_waits(unsigned thread);
