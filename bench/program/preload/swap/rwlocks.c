/* Makes an instance of the contender behave as glibc's reader-writer lock.
 *
 * POSIX lets a thread take a read lock that it already holds. A contender that prefers writers
 * would make it wait for a writer that is waiting for it, so only a thread's first hold reaches the
 * contender. The rest are counted. */
#include "program/preload/swap/swap.h"

RARE static void reserve_read_depths(struct swap_thread *me) {
    int saved_errno = errno;
    me->read_depths = reserve_memory(MAX_INSTANCES * sizeof *me->read_depths);
    if (!me->read_depths) stop_program(PROBLEM_NO_MEMORY);
    errno = saved_errno;
}

static void set_read_depth(struct swap_thread *me, unsigned number, unsigned depth) {
    if (!me->read_depths) reserve_read_depths(me);
    __atomic_store_n(&me->read_depths[number], depth, __ATOMIC_RELAXED);
}

int rwlock_acquire(unsigned number, struct swap_thread *me, const struct lock_request *request) {
    const struct wait_limit *limit = &request->limit;
    if (limit->deadline && !limit_is_valid(*limit)) return EINVAL;
    if (instance_is_held_by(number, me)) return limit->patience == WAIT_NEVER ? EBUSY : EDEADLK;
    if (request->access == ACCESS_WRITE) return instance_acquire(number, me, limit);
    unsigned depth = read_depth(me, number);
    int result = depth ? 0 : instance_acquire_shared(number, me, limit);
    if (result == 0) set_read_depth(me, number, depth + 1);
    return result;
}

void rwlock_release(unsigned number, struct swap_thread *me) {
    unsigned depth = read_depth(me, number);
    if (depth) {
        set_read_depth(me, number, depth - 1);
        if (depth == 1) instance_release_shared(number, me);
        return;
    }
    if (!instance_is_held_by(number, me)) stop_program(PROBLEM_FOREIGN_UNLOCK);
    instance_release(number, me);
}
