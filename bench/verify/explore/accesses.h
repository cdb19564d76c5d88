/* The steps that touch memory or a futex, and what they share with the rest of execution.c. */
#pragma once
#include "verify/explore/execution.h"

void step_plain_access(unsigned thread);
bool step_atomic_access(unsigned thread, struct decision decision);
bool step_wait(unsigned thread, struct decision decision);
void step_wake(unsigned thread, uint64_t variant);

/* Lets the thread's fiber carry out its operation and run up to the next one. */
void execution_resume(unsigned thread);
void execution_trace(unsigned thread, struct step step);
/* The same for a step that counts towards the thread's idle ones, or towards the changes. */
void execution_record(unsigned thread, struct step step, bool changes);
void execution_announce_waiting(unsigned thread);
/* Ends the execution if the shadow memory has a problem, and returns whether it may go on. */
bool execution_check_shadow(void);
