/* A search picks the thread and makes every other choice as a `struct decision`; this carries the
 * step out under the memory model. The same decisions always give the same execution. */
#pragma once
#include "verify/explore/accesses.h"

void execution_begin(const struct subject *subject, enum memory_model memory);
/* The fiber with the next number, which has been started, becomes a thread of the execution. */
void execution_add_thread(void);

/* Carries out the thread's next operation. For a thread that sleeps, that is to time out. It
 * returns false, having done nothing, if the memory model forbids the decision. */
bool execution_step(unsigned thread, struct decision decision);
