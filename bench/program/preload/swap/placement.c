/* Decides, when an ordinary mutex is first locked, whether it gets an instance of the contender or
 * stays with glibc. All threads must agree on that, so the decision is stored in the mutex.
 *
 * A mutex that is used before the contender is loaded stays unplaced, and glibc locks it. Its
 * `__count`, which glibc uses only for recursive mutexes, counts the threads that hold or want it
 * in that way. It is placed by the first acquisition that finds none. */
#include "program/preload/redirect.h"
#include "program/preload/swap/swap.h"
#include "system/clock.h"
#include "system/random.h"

#include <string.h>

enum { BUCKETS = 1 << 18, GUARDS = 256 };

uintptr_t tag_salt = 1;

/* A hash table from a mutex's address to its instance. Links are instance numbers plus one. */
static unsigned buckets[BUCKETS];
static struct {
    const pthread_mutex_t *mutex;
    unsigned next;
} entries[MAX_INSTANCES];

/* Each guards some of the buckets, and the placing of the mutexes that belong in them. */
static struct { alignas(LB_CACHE_LINE) pthread_mutex_t mutex; } guards[GUARDS];

static unsigned inherited_instances; /* those below this number belong to a parent process */
static bool forked_unsafely;

static size_t bucket_of(const pthread_mutex_t *mutex) {
    return mix_bits((uintptr_t)mutex) % BUCKETS;
}

static pthread_mutex_t *guard_of(const pthread_mutex_t *mutex) {
    return &guards[bucket_of(mutex) % GUARDS].mutex;
}

static unsigned set_place(pthread_mutex_t *mutex, unsigned place) {
    __atomic_store_n(place_word(mutex), place, __ATOMIC_RELAXED);
    __atomic_store_n(tag_word(mutex), (uintptr_t)mutex ^ tag_salt, __ATOMIC_RELEASE);
    return place;
}

/* Deals with a place that was set at another address, in a parent process, or by an earlier run
 * that left the mutex in a file. A parent's instance may have waiters that do not exist here, so it
 * is never used. If it was held, the mutex becomes a held glibc mutex, which the child can unlock.
 * The caller holds the guard. */
static unsigned renew_place(pthread_mutex_t *mutex) {
    unsigned place = place_of(mutex);
    if (place != UNPLACED || !*tag_word(mutex)) return place;
    uintptr_t old_place = *place_word(mutex), number = old_place - FIRST_INSTANCE;
    bool is_outdated = old_place == ROUTE_NO_CONTENDER && contender_is_settled && contender.acquire;
    if (old_place < ROUTES && !is_outdated) return set_place(mutex, (unsigned)old_place);
    if (number < inherited_instances && entries[number].mutex == mutex &&
        instance_is_held((unsigned)number)) {
        mutex->__data.__lock = 1;
        mutex->__data.__nusers = 1;
        mutex->__data.__count = 1;
    }
    __atomic_store_n(tag_word(mutex), 0, __ATOMIC_RELAXED);
    return UNPLACED;
}

/* The instance of an earlier mutex at this address, unless that one was abandoned while locked. */
static int reusable_instance(const pthread_mutex_t *mutex) {
    unsigned link = buckets[bucket_of(mutex)];
    while (link > inherited_instances && entries[link - 1].mutex != mutex)
        link = entries[link - 1].next;
    if (link <= inherited_instances || instance_is_held(link - 1)) return NO_INSTANCE;
    return (int)link - 1;
}

static void remember_instance(const pthread_mutex_t *mutex, unsigned number) {
    unsigned *bucket = &buckets[bucket_of(mutex)];
    entries[number].mutex = mutex;
    entries[number].next = *bucket;
    *bucket = number + 1;
}

enum { NEEDS_INSTANCE = UINT_MAX / 2 };

/* The caller holds the guard. */
static unsigned choose_place(pthread_mutex_t *mutex, uintptr_t caller) {
    unsigned place = renew_place(mutex);
    if (place != UNPLACED) return place;
    if (this_thread()->inside) return set_place(mutex, ROUTE_ALLOCATOR);
    if (!contender_is_settled || mutex->__data.__count) {
        mutex->__data.__count++;
        return UNPLACED;
    }
    if (mutex->__data.__lock) return set_place(mutex, ROUTE_START_UP); /* we did not see by whom */
    if (!redirection_is_whole()) return set_place(mutex, ROUTE_NOT_REDIRECTED);
    if (expects_second_libc) return set_place(mutex, ROUTE_SECOND_LIBC);
    if (code_is_allocator(caller)) return set_place(mutex, ROUTE_ALLOCATOR);
    if (forked_unsafely) return set_place(mutex, ROUTE_FORKED);
    if (!contender.acquire) return set_place(mutex, ROUTE_NO_CONTENDER);
    int number = reusable_instance(mutex);
    if (number == NO_INSTANCE) return NEEDS_INSTANCE;
    return set_place(mutex, FIRST_INSTANCE + (unsigned)number);
}

/* The contender's set-up may lock mutexes itself, so it runs without the guard. */
RARE unsigned place_for_acquire(pthread_mutex_t *mutex, uintptr_t caller) {
    pthread_mutex_t *guard = guard_of(mutex);
    glibc_mutex_lock(guard);
    unsigned place = choose_place(mutex, caller);
    glibc_mutex_unlock(guard);
    if (place != NEEDS_INSTANCE) return place;

    int number = instance_create();
    glibc_mutex_lock(guard);
    place = choose_place(mutex, caller);
    if (place == NEEDS_INSTANCE && number == NO_INSTANCE) {
        place = set_place(mutex, ROUTE_NO_ROOM);
    } else if (place == NEEDS_INSTANCE) {
        remember_instance(mutex, (unsigned)number);
        place = set_place(mutex, FIRST_INSTANCE + (unsigned)number);
    }
    glibc_mutex_unlock(guard);
    return place;
}

RARE int leave_unplaced(pthread_mutex_t *mutex, bool unlock) {
    pthread_mutex_t *guard = guard_of(mutex);
    glibc_mutex_lock(guard);
    if (mutex->__data.__count) mutex->__data.__count--;
    int result = unlock ? glibc_release(mutex, ACCESS_MUTEX) : 0;
    glibc_mutex_unlock(guard);
    return result;
}

RARE unsigned settled_place(pthread_mutex_t *mutex) {
    unsigned place = place_of(mutex);
    if (place != UNPLACED) return place;
    pthread_mutex_t *guard = guard_of(mutex);
    glibc_mutex_lock(guard);
    place = renew_place(mutex);
    glibc_mutex_unlock(guard);
    return place;
}

void placement_new_salt(void) {
    tag_salt = mix_bits(now_ns() + (uint64_t)this_process()) | 1;
}

void placement_after_fork(bool contender_is_unsafe) {
    memset(guards, 0, sizeof guards);
    placement_new_salt();
    inherited_instances = instances_created();
    if (contender_is_unsafe) forked_unsafely = true;
}
