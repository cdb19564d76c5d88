/* Sends each of the program's lock calls to the contender or on to glibc, and counts them. */
#include "program/preload/swap/swap.h"

static enum route route_of_special(const pthread_mutex_t *mutex) {
    int kind = mutex_kind(mutex);
    if (kind & KIND_ROBUST) return ROUTE_ROBUST;
    if (kind & KIND_SHARED) return ROUTE_PROCESS_SHARED;
    if (kind & KIND_PRIORITY) return ROUTE_PRIORITY;
    return (kind & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE ? ROUTE_RECURSIVE : ROUTE_ERROR_CHECKING;
}

static struct program_lock lock_at_address(void *address, enum access access) {
    return (struct program_lock){address, access == ACCESS_READ || access == ACCESS_WRITE};
}

/* Locks of a kind that is never swapped keep no place of their own. Others give UNPLACED. */
static unsigned route_of_kind(void *lock, enum access access) {
    if (access == ACCESS_MUTEX) return mutex_is_ordinary(lock) ? UNPLACED : route_of_special(lock);
    if (access == ACCESS_SPIN) return ROUTE_SPINLOCK;
    if (!area->settings.swaps_rwlocks) return ROUTE_RWLOCK;
    return ((const pthread_rwlock_t *)lock)->__data.__shared ? ROUTE_PROCESS_SHARED : UNPLACED;
}

static unsigned place_to_acquire(struct program_lock lock, const struct lock_request *request) {
    unsigned place = route_of_kind(lock.address, request->access);
    if (place != UNPLACED) return place;
    place = place_of(lock);
    return place != UNPLACED ? place : place_for_acquire(lock, request);
}

static unsigned place_in_use(void *address, enum access access) {
    unsigned place = route_of_kind(address, access);
    if (place != UNPLACED) return place;
    place = place_of(lock_at_address(address, access));
    return place != UNPLACED ? place : settled_place(lock_at_address(address, access));
}

/* If glibc's own word is set in a swapped mutex, the program has locked it with code of its own,
 * which does not exclude the contender's holder. After a take-over, late threads set it too. */
static void check_not_bypassed(const pthread_mutex_t *mutex, unsigned number) {
    if (__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) && !was_taken_over(number))
        stop_program(PROBLEM_BYPASSED);
}

static int acquire_swapped(struct program_lock lock, unsigned number, struct swap_thread *me,
                           const struct lock_request *request) {
    int result = lock.is_rwlock ? rwlock_acquire(number, me, request)
                                : instance_acquire(number, me, &request->limit);
    if (result != 0) return result;
    if (!lock.is_rwlock) check_not_bypassed(lock.address, number);
    me->counts->swapped++;
    return 0;
}

static enum route route_to_count(unsigned place, const struct lock_request *request) {
    bool is_known = may_be_taken_over(place) || place == ROUTE_NO_CONTENDER;
    if (swaps_one_site() && !is_known && !request_is_at_site(request)) return ROUTE_OTHER_SITE;
    return place == UNPLACED ? ROUTE_START_UP : place;
}

/* It takes a copy, so that the short way need not build the request in memory. */
RARE static int acquire_the_long_way(void *address, struct lock_request copy) {
    const struct lock_request *request = &copy;
    struct swap_thread *me = this_thread();
    me->latest.mutex = NULL;
    if (!me->has_locked) {
        me->has_locked = true;
        area->all_threads++;
    }
    struct program_lock lock = lock_at_address(address, request->access);
    unsigned place = place_to_acquire(lock, request);
    if (request->limit.patience != WAIT_FOR_EVER && !area->tried &&
        route_of_kind(address, request->access) == UNPLACED)
        area->tried = true;
    int result = 0;
    if (place < FIRST_INSTANCE)
        result = may_be_taken_over(place) ? acquire_unless_taken_over(lock, request, &place)
                                          : glibc_acquire(address, request);
    if (place >= FIRST_INSTANCE) return acquire_swapped(lock, place - FIRST_INSTANCE, me, request);
    bool acquired = result == 0 || result == EOWNERDEAD;
    if (!acquired && place == UNPLACED) leave_unplaced(lock, false);
    if (acquired && !me->inside) me->counts->passed[route_to_count(place, request)]++;
    return result;
}

int on_acquire(void *address, const struct lock_request *request) {
    struct swap_thread *me = current_thread;
    if (request->access == ACCESS_MUTEX && request->limit.patience == WAIT_FOR_EVER && me &&
        me->has_locked && mutex_is_ordinary(address)) {
        unsigned place = place_of((struct program_lock){address});
        if (place >= FIRST_INSTANCE &&
            instance_acquire_shortly(place - FIRST_INSTANCE, me, address)) {
            check_not_bypassed(address, place - FIRST_INSTANCE);
            me->counts->swapped++;
            return 0;
        }
    }
    return acquire_the_long_way(address, *request);
}

RARE static int release_the_long_way(void *address, enum access access) {
    unsigned place = place_in_use(address, access);
    if (place == UNPLACED) return leave_unplaced(lock_at_address(address, access), true);
    if (place < FIRST_INSTANCE) return glibc_release(address, access);
    if (access != ACCESS_MUTEX) {
        rwlock_release(place - FIRST_INSTANCE, this_thread());
        return 0;
    }
    check_not_bypassed(address, place - FIRST_INSTANCE);
    instance_release(place - FIRST_INSTANCE, this_thread());
    return 0;
}

int on_release(void *address, enum access access) {
    struct swap_thread *me = current_thread;
    const pthread_mutex_t *mutex = address;
    if (me && me->latest.mutex == mutex &&
        !__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) && instance_release_shortly(me))
        return 0;
    return release_the_long_way(address, access);
}

int on_mutex_destroy(pthread_mutex_t *mutex) {
    unsigned place = place_in_use(mutex, ACCESS_MUTEX);
    if (place >= FIRST_INSTANCE && instance_is_held(place - FIRST_INSTANCE)) return EBUSY;
    return glibc_mutex_destroy(mutex);
}

int on_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    unsigned place = place_in_use(mutex, ACCESS_MUTEX);
    if (may_be_taken_over(place)) return wait_until_taken_over(wait, mutex);
    if (place < FIRST_INSTANCE) return glibc_condition_wait(wait, mutex);
    return wait_with_instance(wait, place - FIRST_INSTANCE);
}

void on_start(void *shared_area) {
    if (!shared_area) return;
    area = shared_area;
    site_calls_start();
    current_thread = NULL; /* it registers again, to count in the shared memory */
}

/* A thread that was inside the contender may have left the contender's global tables locked. */
void on_fork_in_child(void) {
    placement_after_fork(threads_forget_after_fork());
    conditions_after_fork();
    take_over_after_fork();
    contender_forget_threads();
}

__attribute__((constructor)) static void load_contender(void) {
    int saved_errno = errno;
    ensure_started();
    placement_new_salt();
    contender_load();
    errno = saved_errno;
}
