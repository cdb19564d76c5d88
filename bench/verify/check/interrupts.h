/* Provides timers that interrupt a thread wherever it is, even inside the lock's code, and run a
 * function of the test there. All but interrupt_now act on the calling thread. */
#pragma once
#include "verify/check/check_run.h"

/* `handler` runs as a signal handler. The test gives up where the system has no timers for it. */
void interrupts_start(struct check_thread *thread, void (*handler)(struct check_thread *thread));
void interrupts_stop(void);
/* Call this instead for interrupts that only make the thread's system call fail with EINTR. */
void interrupts_cut_calls_short(void);

/* Interrupts once, after this time, whether the thread is running or asleep. */
void interrupt_after(uint64_t delay_ns);
/* Interrupts again and again, each time the thread has used this much CPU time. The kernel rounds
 * that up to its tick. A thread that sleeps is left alone. */
void interrupt_while_running(uint64_t cpu_ns);
/* Interrupts another thread, which has made itself ready as above. */
void interrupt_now(pthread_t thread);
