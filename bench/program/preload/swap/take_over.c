/* With one chosen site, a lock stays glibc's until that site takes it. Other sites may be holding
 * it or waiting for it by then, so it changes hands in two steps.
 *
 * The site marks it as awaited. The next thread that holds glibc's lock alone gives it an instance.
 * So the place of a lock never changes under a holder, and a thread that gets glibc's lock looks at
 * the place again: if it has come too late, it lets go and asks the instance. */
#include "program/preload/swap/swap.h"

/* A reader holds this while it borrows the write lock. */
static pthread_mutex_t borrowing;

static unsigned mark_as_awaited(struct program_lock lock) {
    unsigned place = ROUTE_OTHER_SITE;
    __atomic_compare_exchange_n(place_word(lock), &place, ROUTE_AWAITED, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
    return place_of(lock);
}

/* A lock that is only ever read would otherwise never have one holder alone. */
RARE static unsigned take_over_if_free(struct program_lock lock) {
    glibc_mutex_lock(&borrowing);
    if (glibc_try(lock.address, ACCESS_WRITE) == 0) {
        if (place_of(lock) == ROUTE_AWAITED) place_awaited(lock);
        glibc_release(lock.address, ACCESS_WRITE);
    }
    glibc_mutex_unlock(&borrowing);
    return place_of(lock);
}

/* A try must not fail for a write lock that the program never asked for. */
RARE static int try_to_read_again(struct program_lock lock) {
    glibc_mutex_lock(&borrowing);
    int result = glibc_try(lock.address, ACCESS_READ);
    glibc_mutex_unlock(&borrowing);
    return result;
}

/* Code that the contender calls takes no lock over, since that runs the contender's set-up. */
int acquire_unless_taken_over(struct program_lock lock, const struct lock_request *request,
                              unsigned *place) {
    bool is_outside = !this_thread()->inside, reads = request->access == ACCESS_READ;
    if (*place == ROUTE_OTHER_SITE && request_is_at_site(request)) *place = mark_as_awaited(lock);
    if (*place == ROUTE_AWAITED && reads && is_outside) *place = take_over_if_free(lock);
    if (*place >= FIRST_INSTANCE) return 0;
    int result = glibc_acquire(lock.address, request);
    if (result == EBUSY && reads && is_outside && place_of(lock) != ROUTE_OTHER_SITE)
        result = try_to_read_again(lock);
    *place = place_of(lock);
    if (result != 0) return result;
    if (*place == ROUTE_AWAITED && !reads && is_outside) *place = place_awaited(lock);
    if (*place >= FIRST_INSTANCE) glibc_release(lock.address, request->access);
    return 0;
}

void take_over_after_fork(void) {
    borrowing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
