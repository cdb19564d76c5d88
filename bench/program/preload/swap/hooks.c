/* Sends each of the program's lock calls to the contender or on to glibc, and counts them. */
#include "program/preload/swap/swap.h"

static enum route route_of_special(const pthread_mutex_t *mutex) {
    int kind = mutex_kind(mutex);
    if (kind & KIND_ROBUST) return ROUTE_ROBUST;
    if (kind & KIND_SHARED) return ROUTE_PROCESS_SHARED;
    if (kind & KIND_PRIORITY) return ROUTE_PRIORITY;
    return (kind & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE ? ROUTE_RECURSIVE : ROUTE_ERROR_CHECKING;
}

static unsigned place_to_acquire(void *lock, const struct lock_request *request) {
    if (request->access == ACCESS_SPIN) return ROUTE_SPINLOCK;
    if (request->access != ACCESS_MUTEX) return ROUTE_RWLOCK;
    if (!mutex_is_ordinary(lock)) return route_of_special(lock);
    if (request->limit.patience != WAIT_FOR_EVER && !area->tried) area->tried = true;
    unsigned place = place_of(lock);
    return place != UNPLACED ? place : place_for_acquire(lock, request->caller.return_address);
}

static unsigned place_in_use(pthread_mutex_t *mutex) {
    if (!mutex_is_ordinary(mutex)) return route_of_special(mutex);
    unsigned place = place_of(mutex);
    return place != UNPLACED ? place : settled_place(mutex);
}

/* We never touch glibc's own word in a swapped mutex. If it is set, the program has locked the
 * mutex with code of its own, which does not exclude the contender's holder. */
static void check_not_bypassed(const pthread_mutex_t *mutex) {
    if (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED)) stop_program(PROBLEM_BYPASSED);
}

int on_acquire(void *lock, const struct lock_request *request) {
    struct swap_thread *me = this_thread();
    if (!me->has_locked) {
        me->has_locked = true;
        area->all_threads++;
    }
    unsigned place = place_to_acquire(lock, request);
    if (place >= FIRST_INSTANCE) {
        int result = instance_acquire(place - FIRST_INSTANCE, me, &request->limit);
        if (result != 0) return result;
        check_not_bypassed(lock);
        me->counts->swapped++;
        return 0;
    }
    int result = glibc_acquire(lock, request);
    bool acquired = result == 0 || result == EOWNERDEAD;
    if (!acquired && place == UNPLACED) leave_unplaced(lock, false);
    if (acquired && !me->inside) me->counts->passed[place == UNPLACED ? ROUTE_START_UP : place]++;
    return result;
}

int on_release(void *lock, enum access access) {
    if (access != ACCESS_MUTEX) return glibc_release(lock, access);
    unsigned place = place_in_use(lock);
    if (place == UNPLACED) return leave_unplaced(lock, true);
    if (place < FIRST_INSTANCE) return glibc_release(lock, access);
    check_not_bypassed(lock);
    instance_release(place - FIRST_INSTANCE, this_thread());
    return 0;
}

int on_mutex_destroy(pthread_mutex_t *mutex) {
    unsigned place = place_in_use(mutex);
    if (place >= FIRST_INSTANCE && instance_is_held(place - FIRST_INSTANCE)) return EBUSY;
    return glibc_mutex_destroy(mutex);
}

int on_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    unsigned place = place_in_use(mutex);
    if (place < FIRST_INSTANCE) return glibc_condition_wait(wait, mutex);
    return wait_with_instance(wait, place - FIRST_INSTANCE);
}

void before_cancel(void) {
    area->cancelled = true;
    area->settings.may_cancel = true;
}

void after_unload(void) {}

void on_start(void *shared_area) {
    if (!shared_area) return;
    area = shared_area;
    current_thread = NULL; /* it registers again, to count in the shared memory */
}

/* A thread that was inside the contender may have left the contender's global tables locked. */
void on_fork_in_child(void) {
    placement_after_fork(threads_forget_after_fork());
    conditions_after_fork();
    contender_forget_threads();
}

__attribute__((constructor)) static void load_contender(void) {
    int saved_errno = errno;
    ensure_started();
    placement_new_salt();
    contender_load();
    errno = saved_errno;
}
