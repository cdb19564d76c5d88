/* Gives each thread POSIX timers whose signal goes to that thread alone. */
#include "verify/check/interrupts.h"

#include "system/clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Libraries that need a real-time signal tend to take the first or the last. */
#define INTERRUPT_SIGNAL (SIGRTMIN + 11)

static _Thread_local struct {
    struct check_thread *thread;
    void (*handler)(struct check_thread *thread);
    timer_t wall_timer, cpu_timer;
} own;

static void on_signal(int signal) {
    int saved_errno = errno;
    if (own.handler) own.handler(own.thread);
    errno = saved_errno;
}

static void mask_signal(int how) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, INTERRUPT_SIGNAL);
    pthread_sigmask(how, &set, NULL);
}

static timer_t new_timer(clockid_t clock) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = INTERRUPT_SIGNAL};
    event._sigev_un._tid = gettid(); /* Older versions of glibc have no other name for it. */
    timer_t timer = NULL;
    if (timer_create(clock, &event, &timer) != 0)
        stage_end(ERROR_UNSUPPORTED, "cannot create a timer: %s", strerror(errno));
    return timer;
}

static void accept_signals(int flags) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags | SA_ONSTACK};
    sigaction(INTERRUPT_SIGNAL, &action, NULL);
    mask_signal(SIG_UNBLOCK);
}

void interrupts_cut_calls_short(void) {
    accept_signals(0);
}

void interrupts_start(struct check_thread *thread, void (*handler)(struct check_thread *thread)) {
    own.thread = thread;
    own.handler = handler;
    own.wall_timer = new_timer(CLOCK_MONOTONIC);
    own.cpu_timer = new_timer(CLOCK_THREAD_CPUTIME_ID);
    accept_signals(SA_RESTART);
}

void interrupts_stop(void) {
    mask_signal(SIG_BLOCK);
    timer_delete(own.wall_timer);
    timer_delete(own.cpu_timer);
}

void interrupt_after(uint64_t delay_ns) {
    timer_settime(own.wall_timer, 0, &(struct itimerspec){.it_value = to_timespec(delay_ns)}, NULL);
}

void interrupt_while_running(uint64_t cpu_ns) {
    struct itimerspec period = {to_timespec(cpu_ns), to_timespec(cpu_ns)};
    timer_settime(own.cpu_timer, 0, &period, NULL);
}

void interrupt_now(pthread_t thread) {
    pthread_kill(thread, INTERRUPT_SIGNAL);
}
