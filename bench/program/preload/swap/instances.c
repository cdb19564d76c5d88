/* Makes an instance of the contender behave as a pthread mutex: with trylock and timed locks even
 * if it has neither, without touching errno, and without being a cancellation point. */
#include "program/preload/swap/swap.h"
#include "system/clock.h"

/* What we keep behind each instance's own bytes. */
struct ownership {
    atomic_uint holder; /* a thread's serial number, or 0 */
    /* When we have to provide the tries, this adds up the threads that hold or want it. */
    _Atomic uint64_t users;
};

/* TRYING is set in `users` while a try that found no rival takes the lock. Others keep back until
 * then. */
static const uint64_t READER = 1, TRYING = 1ULL << 31, WRITER = 1ULL << 32;
static const size_t MOST_BYTES = 256 << 20, ALIGNMENT = 2 * (size_t)LB_CACHE_LINE;

/* A contender with memory for each thread is set up for a fixed number of them. Any further threads
 * are guests, who share its last index. Each instance has a door that lets in one guest at a time,
 * from before it asks for the lock until it has released it. */
static struct door {
    pthread_mutex_t mutex;
    bool guest_holds_lock;
} * doors;

static char *instances;
static size_t ownership_offset, stride;
static unsigned capacity;
static bool counts_users, needs_self, has_short_way;
static alignas(LB_CACHE_LINE) atomic_uint created;

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

unsigned instances_reserve(void) {
    size_t size = contender.size + area->settings.threads * contender.size_per_thread;
    ownership_offset = round_up(size, sizeof(struct ownership));
    stride = round_up(ownership_offset + sizeof(struct ownership), ALIGNMENT);
    capacity =
        MOST_BYTES / stride < MAX_INSTANCES ? (unsigned)(MOST_BYTES / stride) : MAX_INSTANCES;
    bool has_tries =
        contender.try_acquire && (contender.try_acquire_shared || !area->settings.swaps_rwlocks);
    counts_users = !has_tries && area->settings.may_try;
    needs_self = contender.thread_size || contender.thread_init;
    instances = reserve_memory(capacity * stride);
    if (contender_takes_guests()) doors = reserve_memory(capacity * sizeof *doors);
    if (!instances || (contender_takes_guests() && !doors)) stop_program(PROBLEM_NO_MEMORY);
    has_short_way = !doors && !counts_users;
    return capacity;
}

static char *lock_at(unsigned number) {
    return instances + number * stride;
}

static struct ownership *ownership_of(unsigned number) {
    return (void *)(lock_at(number) + ownership_offset);
}

static void *self_for(struct swap_thread *me, unsigned number) {
    static alignas(LB_CACHE_LINE) char no_bytes[1];
    if (!needs_self) return no_bytes;
    if (contender.one_self_per_thread) return contender_self(me, 0, NULL);
    return contender_self(me, number, lock_at(number));
}

unsigned instances_created(void) {
    return created;
}

int instance_create(void) {
    unsigned number = created;
    do {
        if (number == capacity) return NO_INSTANCE;
    } while (!atomic_compare_exchange_weak(&created, &number, number + 1));
    struct swap_thread *me = this_thread();
    int saved_errno = errno, cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    me->inside++;
    contender_init(number, lock_at(number));
    me->inside--;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return (int)number;
}

bool instance_is_held(unsigned number) {
    return atomic_load_explicit(&ownership_of(number)->holder, memory_order_relaxed) != 0;
}

bool instance_is_held_by(unsigned number, const struct swap_thread *me) {
    return atomic_load_explicit(&ownership_of(number)->holder, memory_order_relaxed) == me->serial;
}

/* A program may try a mutex that it holds, but a contender is never asked that: a queue lock would
 * overwrite the node that links the holder to its successor. */
static bool is_held_by_caller(unsigned number) {
    return instance_is_held_by(number, this_thread()) || read_depth(this_thread(), number);
}

/* What one thread asks of one instance. */
struct claim {
    unsigned number;
    bool is_shared;
    void *self;
};

static void call_acquire(struct claim claim) {
    (claim.is_shared ? contender.acquire_shared : contender.acquire)(lock_at(claim.number),
                                                                     claim.self);
}

static uint64_t weight_of(struct claim claim) {
    return claim.is_shared ? READER : WRITER;
}

static bool try_by_counting(struct claim claim) {
    _Atomic uint64_t *users = &ownership_of(claim.number)->users;
    for (;;) {
        uint64_t seen = *users;
        if (seen >= (claim.is_shared ? WRITER : READER)) return false;
        if (seen & TRYING)
            lb_yield();
        else if (atomic_compare_exchange_weak(users, &seen, seen + TRYING + weight_of(claim)))
            break;
    }
    call_acquire(claim);
    atomic_fetch_sub(users, TRYING);
    return true;
}

static bool try_acquire(struct claim claim) {
    if (is_held_by_caller(claim.number)) return false;
    if (counts_users) return try_by_counting(claim);
    bool (*own_try)(void *, void *) =
        claim.is_shared ? contender.try_acquire_shared : contender.try_acquire;
    if (!own_try) stop_program(PROBLEM_UNEXPECTED_TRY);
    return own_try(lock_at(claim.number), claim.self);
}

static void acquire(struct claim claim) {
    if (counts_users) {
        _Atomic uint64_t *users = &ownership_of(claim.number)->users;
        for (uint64_t seen = atomic_fetch_add(users, weight_of(claim)); seen & TRYING;
             seen = *users)
            lb_yield();
    }
    call_acquire(claim);
}

static void release(struct claim claim) {
    if (counts_users) atomic_fetch_sub(&ownership_of(claim.number)->users, weight_of(claim));
    (claim.is_shared ? contender.release_shared : contender.release)(lock_at(claim.number),
                                                                     claim.self);
}

/* At most a second, so that a change of the clock is noticed and nothing overflows. */
static uint64_t time_left(const struct wait_limit *limit) {
    struct timespec now;
    clock_gettime(limit->clock, &now);
    if (limit->deadline->tv_sec < now.tv_sec) return 0;
    if (limit->deadline->tv_sec - now.tv_sec > 1) return SECOND;
    int64_t left = (limit->deadline->tv_sec - now.tv_sec) * (int64_t)SECOND +
                   limit->deadline->tv_nsec - now.tv_nsec;
    return left > 0 ? (uint64_t)left : 0;
}

/* As in glibc, a bad clock is always an error, and a bad deadline only if the mutex is held. */
static int acquire_in_time(struct claim claim, const struct wait_limit *limit) {
    if (limit->clock != CLOCK_REALTIME && limit->clock != CLOCK_MONOTONIC) return EINVAL;
    for (uint64_t pause_ns = US; !try_acquire(claim);) {
        if (!limit_is_valid(*limit)) return EINVAL;
        uint64_t left = time_left(limit);
        if (left == 0) return ETIMEDOUT;
        if (contender.acquire_until && !counts_users && !claim.is_shared &&
            !is_held_by_caller(claim.number)) {
            if (contender.acquire_until(lock_at(claim.number), claim.self, now_ns() + left))
                return 0;
        } else {
            lb_sleep_ns(pause_ns < left ? pause_ns : left);
            if (pause_ns < MS / 2) pause_ns *= 2;
        }
    }
    return 0;
}

/* A contender may sleep in a function that is a cancellation point, such as sem_wait. */
RARE static int acquire_uncancelled(struct claim claim, struct wait_limit limit) {
    int result = 0, cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (limit.deadline)
        result = acquire_in_time(claim, &limit);
    else
        acquire(claim);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

static int acquire_contender(struct claim claim, const struct wait_limit *limit) {
    if (limit->patience == WAIT_NEVER) return try_acquire(claim) ? 0 : EBUSY;
    if (!limit->deadline && !cancellation_threatens()) {
        acquire(claim);
        return 0;
    }
    if (contender.try_acquire && !claim.is_shared && !limit->deadline && try_acquire(claim))
        return 0;
    return acquire_uncancelled(claim, *limit);
}

RARE static int acquire_as_guest(unsigned number, bool is_shared, struct swap_thread *me,
                                 struct wait_limit limit) {
    struct door *door = &doors[number];
    int result = glibc_acquire(&door->mutex, &(struct lock_request){ACCESS_MUTEX, limit});
    if (result != 0) return result;
    result = acquire_contender((struct claim){number, is_shared, self_for(me, number)}, &limit);
    if (result != 0)
        glibc_mutex_unlock(&door->mutex);
    else if (!is_shared)
        door->guest_holds_lock = true;
    return result;
}

RARE static void release_for_guest(struct claim claim) {
    if (!claim.is_shared) doors[claim.number].guest_holds_lock = false;
    release(claim);
    glibc_mutex_unlock(&doors[claim.number].mutex);
}

static int enter(unsigned number, bool is_shared, struct swap_thread *me,
                 const struct wait_limit *limit) {
    int saved_errno = *me->errno_address;
    if (me->inside++) area->reentered = true;
    if (doors) contender_admit(me);
    int result =
        doors && me->is_guest
            ? acquire_as_guest(number, is_shared, me, *limit)
            : acquire_contender((struct claim){number, is_shared, self_for(me, number)}, limit);
    if (result == 0 && instance_is_held(number)) stop_program(PROBLEM_TWO_HOLDERS);
    if (result == 0 && !is_shared)
        atomic_store_explicit(&ownership_of(number)->holder, me->serial, memory_order_relaxed);
    me->inside--;
    *me->errno_address = saved_errno;
    return result;
}

static void leave(unsigned number, bool is_shared, struct swap_thread *me) {
    int saved_errno = *me->errno_address;
    me->inside++;
    struct claim claim = {number, is_shared, self_for(me, number)};
    if (doors && (is_shared ? me->is_guest : doors[number].guest_holds_lock))
        release_for_guest(claim);
    else
        release(claim);
    me->inside--;
    *me->errno_address = saved_errno;
}

int instance_acquire(unsigned number, struct swap_thread *me, const struct wait_limit *limit) {
    return enter(number, false, me, limit);
}

void instance_release(unsigned number, struct swap_thread *me) {
    struct ownership *ownership = ownership_of(number);
    unsigned holder = atomic_load_explicit(&ownership->holder, memory_order_relaxed);
    if (!holder) return; /* glibc, too, ignores the unlocking of a free mutex */
    if (holder != me->serial && !area->settings.any_thread_may_release)
        stop_program(PROBLEM_FOREIGN_UNLOCK);
    atomic_store_explicit(&ownership->holder, 0, memory_order_relaxed);
    leave(number, false, me);
}

bool instance_acquire_shortly(unsigned number, struct swap_thread *me,
                              const pthread_mutex_t *mutex) {
    if (!has_short_way || me->inside || cancellation_threatens()) return false;
    int saved_errno = *me->errno_address;
    me->inside = 1;
    struct short_hold hold = {mutex, lock_at(number), self_for(me, number),
                              &ownership_of(number)->holder};
    contender.acquire(hold.lock, hold.self);
    if (atomic_load_explicit(hold.holder, memory_order_relaxed)) stop_program(PROBLEM_TWO_HOLDERS);
    atomic_store_explicit(hold.holder, me->serial, memory_order_relaxed);
    me->latest = hold;
    me->inside = 0;
    *me->errno_address = saved_errno;
    return true;
}

/* Another thread may have unlocked the mutex meanwhile. */
bool instance_release_shortly(struct swap_thread *me) {
    me->latest.mutex = NULL;
    if (atomic_load_explicit(me->latest.holder, memory_order_relaxed) != me->serial) return false;
    int saved_errno = *me->errno_address;
    me->inside++;
    atomic_store_explicit(me->latest.holder, 0, memory_order_relaxed);
    contender.release(me->latest.lock, me->latest.self);
    me->inside--;
    *me->errno_address = saved_errno;
    return true;
}

int instance_acquire_shared(unsigned number, struct swap_thread *me,
                            const struct wait_limit *limit) {
    return enter(number, true, me, limit);
}

void instance_release_shared(unsigned number, struct swap_thread *me) {
    if (instance_is_held(number)) stop_program(PROBLEM_TWO_HOLDERS);
    leave(number, true, me);
}
