/* Supplies a scenario with real threads, real time and real memory, in the process of a run. */
#pragma once
#include "verify/check/check_run.h"

/* The main thread calls the first, which sets the stage, and each other thread calls the second. */
void real_engine_open(struct check_run *run);
void real_engine_run(struct check_thread *thread);

/* Tells the main thread that the scenario has not stalled. */
void note_progress(struct check_thread *thread);
struct check_thread *calling_thread(void);
/* Returns the CPU time that the threads from index `first` on have used. */
uint64_t threads_cpu_ns(unsigned first);
/* Returns once the threads from index `first` on have fallen asleep, or have shown that they poll.
 * A fixed time would not do: on a busy machine, a few yields before a sleep can outlast it. */
void await_rest(unsigned first);
