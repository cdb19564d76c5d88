/* Notices when a thread spins, so that it need not be run until a line that it reads changes.
 *
 * A thread spins when it comes to the same access with the same registers and stack, having changed
 * nothing and missed no line in between. A loop that counts never looks like that, so it is run
 * one iteration at a time, and gives up when it would on a real machine. */
#pragma once
#include "predict/timeline.h"

/* Call this just before each access of a lock takes effect. True means that the thread spins. It is
 * then due again when one of its lines has changed, and must begin the access anew. */
bool spin_set_aside(struct timed_thread *thread, uintptr_t pc, struct cache_line *line,
                    bool writes);

/* Lets those threads go on that spin on the line, and to which it is no longer what it was. */
void spin_wake(struct cache_line *line, int64_t time);
/* Call this when another task waits for the thread's CPU. A loop that yields then no longer just
 * spins. */
void spin_expect_company(struct timed_thread *thread, int64_t time);
/* Lets every spinning thread go on, and sets none aside from now on. */
void spin_run_all_in_full(int64_t time);
