/* A condition variable that is a counter, after the one in Android's bionic. A waiter reads the
 * counter while it holds the lock, and sleeps unless a signal has advanced it since. The lock is
 * the C library's, so that only the condition variable differs from pthread-mutex.
 *
 * It keeps no order. A signal also ends the wait of every thread that is not yet asleep, and a
 * broadcast sends all sleepers to the lock at once. A waiter that is held up for exactly 2^32
 * signals misses them. It counts its waiters, to spare the kernel a call when there are none. */
#include "parts/posix.h"
#include "parts/sleep.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

struct condition {
    atomic_uint sequence, waiters;
};

/* Only the kernel's own answer tells a timeout from a wake-up that came just before it. */
static bool sleep_until(atomic_uint *word, unsigned seen, uint64_t deadline_ns) {
    struct timespec deadline = posix_time(deadline_ns);
    return syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen,
                   deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL,
                   FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

static bool wait_until(void *memory, void *lock, void *self, uint64_t deadline_ns) {
    struct condition *condition = memory;
    unsigned seen = atomic_load_explicit(&condition->sequence, memory_order_relaxed);
    atomic_fetch_add_explicit(&condition->waiters, 1, memory_order_relaxed);
    pthread_mutex_unlock(lock);
    bool is_woken = sleep_until(&condition->sequence, seen, deadline_ns);
    pthread_mutex_lock(lock);
    atomic_fetch_sub_explicit(&condition->waiters, 1, memory_order_relaxed);
    return is_woken;
}

static void wait_for_ever(void *condition, void *lock, void *self) {
    wait_until(condition, lock, self, NO_DEADLINE);
}

/* No access needs an order. The lock orders a waiter's before any signal that must wake it, and the
 * futex calls order the new sequence before a sleep that this does not end. */
static void wake(struct condition *condition, int count) {
    if (atomic_load_explicit(&condition->waiters, memory_order_relaxed) == 0) return;
    atomic_fetch_add_explicit(&condition->sequence, 1, memory_order_relaxed);
    lb_futex_wake(&condition->sequence, count);
}

static void wake_one(void *condition, void *lock, void *self) {
    wake(condition, 1);
}

static void wake_all(void *condition, void *lock, void *self) {
    wake(condition, LB_WAKE_ALL);
}

LOCKBENCH_LOCK(.name = "sequence-condition", .summary = "Waiters sleep on one counter",
               .waits = "sleeps", POSIX_PLAIN_MUTEX_MEMBERS,
               .condition_size = sizeof(struct condition), .condition_wait = wait_for_ever,
               .condition_wait_until = wait_until, .condition_signal = wake_one,
               .condition_broadcast = wake_all);
