/* Decides, when a lock of the program's is first taken, whether it gets an instance of the
 * contender or stays with glibc. All threads must agree on that, so the decision is stored in the
 * lock.
 *
 * A lock that is used before the contender is loaded stays unplaced, and glibc locks it. A word
 * that glibc has no use for counts the threads that hold or want it in that way. It is placed by
 * the first acquisition that finds none. */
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
    const void *address;
    unsigned next;
    bool was_rwlock, was_taken_over;
} entries[MAX_INSTANCES];

/* Each guards some of the buckets, and the placing of the mutexes that belong in them. */
static struct { alignas(LB_CACHE_LINE) pthread_mutex_t mutex; } guards[GUARDS];

static unsigned inherited_instances; /* those below this number belong to a parent process */
static bool forked_unsafely;

static size_t bucket_of(struct program_lock lock) {
    return mix_bits((uintptr_t)lock.address) % BUCKETS;
}

static pthread_mutex_t *guard_of(struct program_lock lock) {
    return &guards[bucket_of(lock) % GUARDS].mutex;
}

static unsigned *unplaced_users(struct program_lock lock) {
    if (lock.is_rwlock) return &((pthread_rwlock_t *)lock.address)->__data.__pad4;
    return &((pthread_mutex_t *)lock.address)->__data.__count;
}

/* The lowest bit of `__readers` only says whether the last holder was a writer. */
static bool glibc_has_holder(struct program_lock lock) {
    if (lock.is_rwlock) return ((pthread_rwlock_t *)lock.address)->__data.__readers > 1;
    return ((pthread_mutex_t *)lock.address)->__data.__lock;
}

static unsigned set_place(struct program_lock lock, unsigned place) {
    __atomic_store_n(place_word(lock), place, __ATOMIC_RELEASE);
    __atomic_store_n(tag_word(lock), (uintptr_t)lock.address ^ tag_salt, __ATOMIC_RELEASE);
    return place;
}

/* A parent's instance may have waiters that do not exist here, so it is never used. Its holders
 * become holders of glibc's lock, which the child can unlock. */
static void hand_back_to_glibc(struct program_lock lock, unsigned number) {
    bool is_held = instance_is_held(number);
    unsigned readers = lock.is_rwlock ? read_depth_of_all(number) : 0;
    if (is_held) glibc_try(lock.address, lock.is_rwlock ? ACCESS_WRITE : ACCESS_MUTEX);
    for (unsigned i = 0; i < readers; i++) glibc_try(lock.address, ACCESS_READ);
    *unplaced_users(lock) = is_held + readers;
}

/* Deals with a place that was set at another address, in a parent process, or by an earlier run
 * that left the lock in a file. The caller holds the guard. */
static unsigned renew_place(struct program_lock lock) {
    unsigned place = place_of(lock);
    if (place != UNPLACED || !*tag_word(lock)) return place;
    unsigned old_place = *place_word(lock), number = old_place - FIRST_INSTANCE;
    bool is_outdated = old_place == ROUTE_NO_CONTENDER && contender_is_settled && contender.acquire;
    if (old_place < ROUTES && !is_outdated) return set_place(lock, old_place);
    if (number < inherited_instances && entries[number].address == lock.address)
        hand_back_to_glibc(lock, number);
    __atomic_store_n(tag_word(lock), 0, __ATOMIC_RELAXED);
    return UNPLACED;
}

/* The instance of an earlier lock at this address, unless that one was abandoned while held. */
static int reusable_instance(struct program_lock lock) {
    unsigned link = buckets[bucket_of(lock)];
    while (link > inherited_instances && entries[link - 1].address != lock.address)
        link = entries[link - 1].next;
    if (link <= inherited_instances || instance_is_held(link - 1)) return NO_INSTANCE;
    if (entries[link - 1].was_rwlock && read_depth_of_all(link - 1)) return NO_INSTANCE;
    return (int)link - 1;
}

static void remember_instance(struct program_lock lock, unsigned number) {
    unsigned *bucket = &buckets[bucket_of(lock)];
    entries[number].address = lock.address;
    entries[number].next = *bucket;
    *bucket = number + 1;
}

enum { NEEDS_INSTANCE = UINT_MAX / 2, NO_SPARE_YET = -2 };

/* `spare` is what instance_create gave, or NO_SPARE_YET. The caller holds the guard. */
static unsigned give_instance(struct program_lock lock, int spare, bool takes_over) {
    if (expects_second_libc) return set_place(lock, ROUTE_SECOND_LIBC);
    if (forked_unsafely) return set_place(lock, ROUTE_FORKED);
    if (!contender.acquire) return set_place(lock, ROUTE_NO_CONTENDER);
    int number = reusable_instance(lock);
    if (number == NO_INSTANCE) {
        if (spare == NO_SPARE_YET) return NEEDS_INSTANCE;
        if (spare == NO_INSTANCE) return set_place(lock, ROUTE_NO_ROOM);
        number = spare;
        remember_instance(lock, (unsigned)number);
    }
    entries[number].was_rwlock = lock.is_rwlock;
    entries[number].was_taken_over = takes_over;
    return set_place(lock, FIRST_INSTANCE + (unsigned)number);
}

/* The caller holds the guard. */
static unsigned choose_place(struct program_lock lock, uintptr_t caller, bool is_wanted,
                             int spare) {
    unsigned place = renew_place(lock);
    if (place != UNPLACED) return place;
    if (this_thread()->inside) return set_place(lock, ROUTE_ALLOCATOR);
    if (!contender_is_settled || *unplaced_users(lock)) {
        ++*unplaced_users(lock);
        return UNPLACED;
    }
    if (glibc_has_holder(lock)) return set_place(lock, ROUTE_START_UP); /* we did not see who */
    if (!redirection_is_whole()) return set_place(lock, ROUTE_NOT_REDIRECTED);
    if (code_is_allocator(caller)) return set_place(lock, ROUTE_ALLOCATOR);
    return is_wanted ? give_instance(lock, spare, false) : set_place(lock, ROUTE_OTHER_SITE);
}

/* The contender's set-up may lock mutexes itself, so it runs without the guard. */
RARE unsigned place_for_acquire(struct program_lock lock, const struct lock_request *request) {
    bool is_wanted = !swaps_one_site() || request_is_at_site(request);
    for (int spare = NO_SPARE_YET;; spare = instance_create()) {
        glibc_mutex_lock(guard_of(lock));
        unsigned place = choose_place(lock, request->caller.return_address, is_wanted, spare);
        glibc_mutex_unlock(guard_of(lock));
        if (place != NEEDS_INSTANCE) return place;
    }
}

RARE unsigned place_awaited(struct program_lock lock) {
    for (int spare = NO_SPARE_YET;; spare = instance_create()) {
        glibc_mutex_lock(guard_of(lock));
        unsigned place = give_instance(lock, spare, true);
        glibc_mutex_unlock(guard_of(lock));
        if (place != NEEDS_INSTANCE) return place;
    }
}

bool was_taken_over(unsigned number) {
    return entries[number].was_taken_over;
}

RARE int leave_unplaced(struct program_lock lock, bool unlock) {
    glibc_mutex_lock(guard_of(lock));
    if (*unplaced_users(lock)) --*unplaced_users(lock);
    int result =
        unlock ? glibc_release(lock.address, lock.is_rwlock ? ACCESS_WRITE : ACCESS_MUTEX) : 0;
    glibc_mutex_unlock(guard_of(lock));
    return result;
}

RARE unsigned settled_place(struct program_lock lock) {
    glibc_mutex_lock(guard_of(lock));
    unsigned place = renew_place(lock);
    glibc_mutex_unlock(guard_of(lock));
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
