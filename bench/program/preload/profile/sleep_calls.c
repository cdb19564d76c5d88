/* The functions of semaphores, barriers and futexes, which only `profile` puts in place of glibc's.
 * This library's own calls of them still reach glibc. */
#include "program/preload/profile/profile.h"
#include "program/preload/redirect.h"

#include <linux/futex.h>
#include <semaphore.h>

static int glibc_sem_wait(sem_t *semaphore, struct wait_limit limit) {
    if (limit.patience == WAIT_FOR_EVER) return sem_wait(semaphore);
    if (limit.patience == WAIT_UNTIL) return sem_timedwait(semaphore, limit.deadline);
    return sem_clockwait(semaphore, limit.clock, limit.deadline);
}

static int try_semaphore(sem_t *semaphore, struct caller caller) {
    if (sem_trywait(semaphore) != 0) return -1;
    note_passing_without_sleep(semaphore, LOCK_SEMAPHORE, caller);
    return 0;
}

/* glibc refuses a bad deadline, and acts on a cancellation, even if the semaphore is free. */
static int wait_on_semaphore(sem_t *semaphore, struct wait_limit limit, struct caller caller) {
    ensure_started();
    if (!limit_is_valid(limit)) return glibc_sem_wait(semaphore, limit);
    if (limit.patience != WAIT_UNTIL_ON_CLOCK) pthread_testcancel();
    int saved_errno = errno;
    if (try_semaphore(semaphore, caller) == 0) return 0;
    errno = saved_errno;
    struct sleep sleep = sleep_begin(semaphore, LOCK_SEMAPHORE, caller);
    int result = glibc_sem_wait(semaphore, limit);
    sleep_end(&sleep, result == 0, 0);
    return result;
}

static int our_sem_wait(sem_t *semaphore) {
    return wait_on_semaphore(semaphore, (struct wait_limit){WAIT_FOR_EVER}, THE_CALLER);
}

static int our_sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    struct wait_limit limit = {WAIT_UNTIL, CLOCK_REALTIME, deadline};
    return wait_on_semaphore(semaphore, limit, THE_CALLER);
}

static int our_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
    struct wait_limit limit = {WAIT_UNTIL_ON_CLOCK, clock, deadline};
    return wait_on_semaphore(semaphore, limit, THE_CALLER);
}

static int our_sem_trywait(sem_t *semaphore) {
    ensure_started();
    return try_semaphore(semaphore, THE_CALLER);
}

/* A signal handler may call this, so it does not start the library. */
static int our_sem_post(sem_t *semaphore) {
    before_waking(semaphore, THE_CALLER);
    return sem_post(semaphore);
}

/* The thread that gets the special result is the last to come. It waits for nobody, but wakes the
 * others, and may lose its CPU to them. */
static int our_barrier_wait(pthread_barrier_t *barrier) {
    ensure_started();
    struct sleep sleep = sleep_begin(barrier, LOCK_BARRIER, THE_CALLER);
    int result = pthread_barrier_wait(barrier);
    if (result == PTHREAD_BARRIER_SERIAL_THREAD)
        sleep_end_uncontended(&sleep);
    else
        sleep_end(&sleep, true, 0);
    return result;
}

long on_futex(const long arguments[SYSTEM_CALL_ARGUMENTS], struct caller caller) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a system call's arguments are numbers
    void *word = (void *)arguments[0];
    struct sleep sleep = {0};
    switch ((int)arguments[1] & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_WAIT_REQUEUE_PI:
    case FUTEX_LOCK_PI: sleep = sleep_begin(word, LOCK_FUTEX, caller); break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
    case FUTEX_UNLOCK_PI: before_waking(word, caller); break;
    default: break;
    }
    long result = syscall(SYS_futex, word, arguments[1], arguments[2], arguments[3], arguments[4],
                          arguments[5]);
    sleep_end(&sleep, result == 0 || errno == EAGAIN, 0);
    return result;
}

const struct redirection own_redirections[] = {
    REDIRECT(sem_wait, our_sem_wait),
    REDIRECT(sem_timedwait, our_sem_timedwait),
    REDIRECT(sem_clockwait, our_sem_clockwait),
    REDIRECT(sem_trywait, our_sem_trywait),
    REDIRECT(sem_post, our_sem_post),
    REDIRECT(pthread_barrier_wait, our_barrier_wait),
    {0},
};
