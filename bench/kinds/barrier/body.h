/* This is what a thread does with a barrier.
 * Invariant: nobody leaves a round before all have entered it, and all see each other's writes. */
#pragma once
#include "kinds/stage.h"

void barrier_reset(void);
/* The thread writes its own data, waits, and reads that of all. Returns the round, from 1. */
uint64_t barrier_take_round(unsigned thread);
/* Takes the scenario's turns, in each of which one thread may be late. */
void barrier_take_rounds(unsigned thread);

extern const struct scenario barrier_under_sanitizer;
