/* Keeps, for each mutex that condition waits have released, the waiters and the mutex's clock. */
#include "program/preload/profile/retakes.h"

#include "system/clock.h"

enum { WATCH_BITS = 12, WATCHES = 1 << WATCH_BITS };
/* Waking a thread takes about this long, so it never meets a shorter hold. */
static const uint64_t WAKE_UP_NS = 20000;
static const uint64_t NO_DEADLINE = UINT64_MAX;

TAILQ_HEAD(waiter_list, waiter);

/* The clock is written only by the mutex's holder. `guard` protects the rest. */
static struct watch {
    pthread_mutex_t guard;
    struct waiter_list asleep, woken;
    _Atomic uint64_t next_deadline_ns;       /* No sleeper's deadline is earlier. */
    _Atomic uint64_t held_ns, held_since_ns; /* The second is 0 while the mutex is free. */
} watches[WATCHES];

/* Every lock call reads this table, so it is kept apart from what changes often. */
static _Atomic(const void *) watched_mutexes[WATCHES];
static _Atomic(struct watch *) watch_of_condition[WATCHES];
static atomic_bool has_watched;
/* A signal handler that wakes a condition must not wait for the thread that it interrupted. */
static _Thread_local volatile bool holds_guard;

#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static size_t place_of(const void *object) {
    return (uintptr_t)object * 0x9e3779b97f4a7c15 >> (64 - WATCH_BITS);
}

static void take_guard(struct watch *watch) {
    holds_guard = true;
    glibc_mutex_lock(&watch->guard);
}

static void release_guard(struct watch *watch) {
    glibc_mutex_unlock(&watch->guard);
    holds_guard = false;
}

/* The mutex's clock at a time that is not before its last release. */
static uint64_t held_by(const struct watch *watch, uint64_t time_ns) {
    uint64_t held_ns = PEEK(watch->held_ns), since_ns = PEEK(watch->held_since_ns);
    return held_ns + (since_ns && time_ns > since_ns ? time_ns - since_ns : 0);
}

static void mark_woken(struct watch *watch, struct waiter *waiter, uint64_t time_ns) {
    waiter->woken_ns = time_ns;
    waiter->held_when_woken_ns = held_by(watch, time_ns);
    TAILQ_REMOVE(&watch->asleep, waiter, link);
    TAILQ_INSERT_TAIL(&watch->woken, waiter, link);
}

static void wake_overdue(struct watch *watch, uint64_t now) {
    if (now < PEEK(watch->next_deadline_ns)) return;
    uint64_t earliest = NO_DEADLINE;
    for (struct waiter *waiter = TAILQ_FIRST(&watch->asleep), *next = NULL; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (waiter->deadline_ns <= now)
            mark_woken(watch, waiter, waiter->deadline_ns);
        else if (waiter->deadline_ns < earliest)
            earliest = waiter->deadline_ns;
    }
    POKE(watch->next_deadline_ns, earliest);
}

RARE static void start_clock(struct watch *watch) {
    if (!PEEK(watch->held_since_ns)) POKE(watch->held_since_ns, now_ns());
}

RARE static void stop_clock(struct watch *watch, const pthread_mutex_t *mutex) {
    if (mutex->__data.__count > 1) return; /* A recursive mutex stays held. */
    uint64_t now = now_ns();
    if (now >= PEEK(watch->next_deadline_ns) && !holds_guard) {
        take_guard(watch);
        wake_overdue(watch, now);
        release_guard(watch);
    }
    uint64_t held_ns = held_by(watch, now);
    POKE(watch->held_since_ns, 0);
    POKE(watch->held_ns, held_ns);
}

void retakes_note_acquired(const void *mutex) {
    if (PEEK(watched_mutexes[place_of(mutex)]) == mutex) start_clock(&watches[place_of(mutex)]);
}

void retakes_note_release(const void *mutex) {
    if (PEEK(watched_mutexes[place_of(mutex)]) == mutex)
        stop_clock(&watches[place_of(mutex)], mutex);
}

/* A condition's own clock is one of two, which are decades apart, so the deadline tells which. */
static uint64_t monotonic_deadline(struct wait_limit limit) {
    const time_t decade = 315360000;
    if (!limit.deadline || !limit_is_valid(limit)) return NO_DEADLINE;
    time_t seconds = limit.deadline->tv_sec;
    if (seconds > 20 * decade) return NO_DEADLINE;
    uint64_t now = now_ns(), own_now = seconds > decade ? clock_ns(CLOCK_REALTIME) : now;
    uint64_t due = seconds < 0 ? 0 : (uint64_t)seconds * SECOND + (uint64_t)limit.deadline->tv_nsec;
    return due > own_now ? now + (due - own_now) : now;
}

void waiter_enter(struct waiter *waiter, const struct condition_wait *wait,
                  const pthread_mutex_t *mutex) {
    size_t place = place_of(mutex);
    struct watch *watch = &watches[place];
    *waiter = (struct waiter){.condition = wait->condition,
                              .deadline_ns = monotonic_deadline(wait->limit)};
    if (holds_guard) return;
    if (!has_watched) has_watched = true;
    take_guard(watch);
    if (!PEEK(watched_mutexes[place])) {
        TAILQ_INIT(&watch->asleep);
        TAILQ_INIT(&watch->woken);
        POKE(watch->next_deadline_ns, NO_DEADLINE);
        POKE(watch->held_since_ns, 0);
        POKE(watched_mutexes[place], mutex);
    }
    if (PEEK(watched_mutexes[place]) == mutex) {
        waiter->watch = watch;
        TAILQ_INSERT_TAIL(&watch->asleep, waiter, link);
        if (waiter->deadline_ns < PEEK(watch->next_deadline_ns))
            POKE(watch->next_deadline_ns, waiter->deadline_ns);
        watch_of_condition[place_of(wait->condition)] = watch;
    }
    release_guard(watch);
    retakes_note_release(mutex);
}

/* A signal is taken to wake the longest waiter. If glibc chose this one, they change places. */
static void take_over_signal(struct watch *watch, struct waiter *waiter) {
    struct waiter *other = TAILQ_FIRST(&watch->woken);
    while (other &&
           (other->condition != waiter->condition || other->woken_ns == other->deadline_ns))
        other = TAILQ_NEXT(other, link);
    if (!other) return;
    waiter->woken_ns = other->woken_ns;
    waiter->held_when_woken_ns = other->held_when_woken_ns;
    other->woken_ns = 0;
    TAILQ_REMOVE(&watch->woken, other, link);
    TAILQ_INSERT_HEAD(&watch->asleep, other, link);
    if (other->deadline_ns < PEEK(watch->next_deadline_ns))
        POKE(watch->next_deadline_ns, other->deadline_ns);
}

/* If the mutex was mostly held, the whole delay counts, as it does in any other wait. */
static uint64_t retake_ns(const struct waiter *waiter, uint64_t now) {
    uint64_t held_ns = PEEK(waiter->watch->held_ns), delay_ns = now - waiter->woken_ns;
    if (!waiter->woken_ns || held_ns < waiter->held_when_woken_ns + WAKE_UP_NS) return 0;
    held_ns -= waiter->held_when_woken_ns;
    return held_ns >= delay_ns / 2 ? delay_ns : held_ns;
}

uint64_t waiter_leave(struct waiter *waiter, bool was_signalled) {
    struct watch *watch = waiter->watch;
    if (!watch) return 0;
    take_guard(watch);
    struct waiter_list *list = waiter->woken_ns ? &watch->woken : &watch->asleep;
    TAILQ_REMOVE(list, waiter, link);
    if (was_signalled && !waiter->woken_ns) take_over_signal(watch, waiter);
    uint64_t now = now_ns(), wait_ns = retake_ns(waiter, now);
    POKE(watch->held_since_ns, now);
    if (TAILQ_EMPTY(&watch->asleep) && TAILQ_EMPTY(&watch->woken))
        POKE(watched_mutexes[watch - watches], NULL);
    release_guard(watch);
    return wait_ns;
}

void retakes_note_wake(const pthread_cond_t *condition, bool all) {
    struct watch *watch = watch_of_condition[place_of(condition)];
    if (!watch || holds_guard || !PEEK(watched_mutexes[watch - watches])) return;
    if (!__atomic_load_n(&TAILQ_FIRST(&watch->asleep), __ATOMIC_RELAXED)) return;
    take_guard(watch);
    uint64_t now = now_ns();
    wake_overdue(watch, now);
    for (struct waiter *waiter = TAILQ_FIRST(&watch->asleep), *next = NULL; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (waiter->condition != condition) continue;
        mark_woken(watch, waiter, now);
        if (!all) break;
    }
    release_guard(watch);
}

/* The waiters are threads of the parent, and so may be the holder of any guard. Only entries in use
 * are written, since each page that the child writes must be copied. */
void retakes_after_fork(void) {
    for (size_t place = 0; has_watched && place < WATCHES; place++) {
        if (!PEEK(watched_mutexes[place]) && !watches[place].guard.__data.__lock) continue;
        POKE(watched_mutexes[place], NULL);
        watches[place].guard = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        TAILQ_INIT(&watches[place].asleep);
    }
}
