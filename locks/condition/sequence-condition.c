/* A condition variable that is a counter, after the one in Android's bionic. A waiter reads the
 * counter while it holds the lock, and sleeps unless a signal has advanced it since. The lock is
 * the C library's, so that only the condition variable differs from pthread-mutex.
 *
 * It keeps no order. A signal also ends the wait of every thread that is not yet asleep, and a
 * broadcast sends all sleepers to the lock at once. A waiter that is held up for exactly 2^32
 * signals misses them. Every signal calls the kernel, even if nobody waits. */
#include "parts/posix.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No access needs an order. The lock orders the load before any signal that must end this wait, and
 * the futex calls order that signal before a sleep that it does not end. */
static unsigned read_and_unlock(atomic_uint *sequence, void *lock) {
    unsigned seen = atomic_load_explicit(sequence, memory_order_relaxed);
    pthread_mutex_unlock(lock);
    return seen;
}

static void wait_for_ever(void *sequence, void *lock, void *self) {
    lb_futex_wait(sequence, read_and_unlock(sequence, lock));
    pthread_mutex_lock(lock);
}

/* Only the kernel's own answer tells a timeout from a wake-up that came just before it. */
static bool wait_until(void *sequence, void *lock, void *self, uint64_t deadline_ns) {
    struct timespec deadline = posix_time(deadline_ns);
    unsigned seen = read_and_unlock(sequence, lock);
    long result = syscall(SYS_futex, sequence, FUTEX_WAIT_BITSET_PRIVATE, seen, &deadline, NULL,
                          FUTEX_BITSET_MATCH_ANY);
    bool gave_up = result != 0 && errno == ETIMEDOUT;
    pthread_mutex_lock(lock);
    return !gave_up;
}

static void wake(atomic_uint *sequence, int count) {
    atomic_fetch_add_explicit(sequence, 1, memory_order_relaxed);
    lb_futex_wake(sequence, count);
}

static void wake_one(void *sequence, void *lock, void *self) {
    wake(sequence, 1);
}

static void wake_all(void *sequence, void *lock, void *self) {
    wake(sequence, LB_WAKE_ALL);
}

LOCKBENCH_LOCK(.name = "sequence-condition", .summary = "Waiters sleep on one counter",
               .waits = "sleeps", POSIX_PLAIN_MUTEX_MEMBERS, .condition_size = sizeof(atomic_uint),
               .condition_wait = wait_for_ever, .condition_wait_until = wait_until,
               .condition_signal = wake_one, .condition_broadcast = wake_all);
