/* Times the waits on conditions, semaphores, barriers and futexes, and finds out their reason.
 *
 * A thread that has waited for a lock goes on to release it, and so wakes the next as it was woken
 * itself. A thread that has waited for work was woken by one that does something else. So a wait
 * stays open until the thread makes a call that wakes, and is judged then. It was for a lock if
 * the thread wakes
 *   - the same object, and its own waker also waits there or made the same call; or
 *   - another object by the same call as its waker, and such hand-overs go round among equals.
 *     That is a lock whose waiters each sleep on a word of their own.
 * Workers may also wake each other when work has come. So a wait that began before the chain of
 * wake-ups did has the reason of the chain's first.
 *
 * These are only votes: lockbench decides for each path as a whole. */
#include "program/preload/profile/profile.h"
#include "system/clock.h"

enum { OPEN_WAITS = 4, AWAITED_OBJECTS = 32, UNEQUAL_WAITS = 10 };

/* One or more sleeps in a row, by one path and on one object. */
struct open_wait {
    struct tally *tally; /* NULL while the entry is free */
    const void *object;
    uint64_t start_ns, end_ns, counted_ns;
    struct wake_up waker; /* It has no object if nobody has woken the thread. */
    enum lock_kind kind;
    bool waker_is_peer;
};

static _Thread_local struct {
    struct open_wait waits[OPEN_WAITS];
    struct awaited {
        const void *object;
        bool is_semaphore, is_taken_once;
        unsigned permits; /* that it has taken and not given back */
    } awaited[AWAITED_OBJECTS];
    uint64_t upstream;
} sleeper;

static size_t hash_of_object(const void *object) {
    return (uintptr_t)object * 0x9e3779b97f4a7c15 >> 40;
}

static struct mailbox *mailbox_of(const void *object) {
    return &area->mailboxes[hash_of_object(object) % MAILBOXES];
}

static struct awaited *awaited_entry(const void *object) {
    return &sleeper.awaited[hash_of_object(object) % AWAITED_OBJECTS];
}

static void note_awaited(const void *object, enum lock_kind kind, bool has_taken, bool was_free) {
    struct awaited *entry = awaited_entry(object);
    bool is_known = entry->object == object;
    *entry = (struct awaited){object, kind == LOCK_SEMAPHORE, was_free && !is_known,
                              (is_known ? entry->permits : 0) + has_taken};
}

/* A semaphore counts only while the thread holds it, since another may come to have its address. */
static void note_waking(struct wake_up *own) {
    struct awaited *entry = awaited_entry(own->object);
    if (entry->object != own->object) return;
    own->waits_there = !entry->is_semaphore || entry->permits > 0;
    own->took_it_once = entry->is_taken_once;
    if (entry->permits > 0) entry->permits--;
}

static uint64_t own_bit(void) {
    return (uint64_t)1 << me.serial % 64;
}

static struct tally *tally_of_sleep(void *object, enum lock_kind kind, struct caller caller) {
    if (!area) return NULL;
    struct tally *tally = tally_of_caller(caller, kind);
    if (tally && is_counting()) tally_note_lock(tally, object, kind);
    return tally;
}

void note_passing_without_sleep(void *object, enum lock_kind kind, struct caller caller) {
    note_awaited(object, kind, true, true);
    struct tally *tally = tally_of_sleep(object, kind, caller);
    if (tally && is_counting()) tally->acquisitions++;
}

struct sleep sleep_begin(void *object, enum lock_kind kind, struct caller caller) {
    struct sleep sleep = {.object = object, .kind = kind};
    struct tally *tally = tally_of_sleep(object, kind, caller);
    if (!tally) return sleep;
    if (may_wait_for_work(kind)) {
        sleep.mail_from_waiters = mailbox_of(object)->from_waiters.count;
        sleep.mail_from_others = mailbox_of(object)->from_others.count;
        mailbox_of(object)->sleepers++;
    }
    sleep.wait = wait_begin(tally, object, kind, caller);
    return sleep;
}

/* The tally's open wait, or else the one that ended first. */
static struct open_wait *open_wait_for(const struct tally *tally) {
    struct open_wait *oldest = sleeper.waits;
    for (struct open_wait *wait = sleeper.waits; wait < sleeper.waits + OPEN_WAITS; wait++) {
        if (wait->tally == tally) return wait;
        if (wait->end_ns < oldest->end_ns) oldest = wait;
    }
    return oldest;
}

/* The waker's counts on that path, which are all zero if it has never been there. */
static const struct tally *tally_of_waker(const struct wake_up *waker, uint32_t path) {
    if (!waker->slot) return area->tallies;
    const struct thread_slot *slot = &area->thread_slots[(waker->slot - 1) % PROFILE_SLOTS];
    return &area->tallies[slot->tallies[path % MAX_PATHS] % MAX_TALLIES];
}

/* A thread that holds on to a lock never sleeps on it, but has made the calls that come before.
 * Of a semaphore we know better, since we see each time that it is taken. */
static bool has_come_the_same_way(const struct wake_up *waker, const struct sleep *sleep) {
    if (sleep->kind == LOCK_SEMAPHORE) return false;
    return tally_of_waker(waker, sleep->wait.tally->path)->path ||
           tally_of_waker(waker, sleep->mutex_path)->path;
}

static bool read_mail(const struct mail *mail, unsigned earlier_count, const void *object,
                      struct wake_up *waker) {
    if (mail->count == earlier_count) return false;
    *waker = mail->latest;
    return waker->object == object;
}

static void keep_open(const struct sleep *sleep, uint64_t wait_ns) {
    struct mailbox *mailbox = mailbox_of(sleep->object);
    struct wake_up waker = {0};
    mailbox->sleepers--;
    bool has_mail =
        read_mail(&mailbox->from_others, sleep->mail_from_others, sleep->object, &waker) ||
        read_mail(&mailbox->from_waiters, sleep->mail_from_waiters, sleep->object, &waker);

    struct open_wait *wait = open_wait_for(sleep->wait.tally);
    bool goes_on = wait->tally == sleep->wait.tally && wait->object == sleep->object;
    if (goes_on && has_mail && wait->waker.object && !wait->waker_is_peer &&
        !wait->waker.waits_there && wait->waker.path != waker.path) {
        wait->tally->reason_ns[FOR_WORK] += wait->counted_ns;
        goes_on = false;
    }
    if (!goes_on)
        *wait = (struct open_wait){sleep->wait.tally, sleep->object, sleep->wait.start_ns,
                                   .kind = sleep->kind};
    wait->end_ns = sleep->wait.end_ns;
    wait->counted_ns += wait_ns;
    if (!has_mail) return;
    wait->waker = waker;
    wait->waker_is_peer = has_come_the_same_way(&waker, sleep);
}

void sleep_end(struct sleep *sleep, bool has_succeeded, uint64_t retake_ns) {
    struct tally *tally = sleep->wait.tally;
    if (!tally || !me.slot) return; /* A signal handler may have forked meanwhile. */
    wait_end(&sleep->wait, now_ns());
    sleep->wait.end_ns -= retake_ns;
    bool counts = is_counting();
    uint64_t wait_ns = wait_add(&sleep->wait, counts && has_succeeded ? &tally->contended : NULL);
    if (counts) ++*(has_succeeded ? &tally->acquisitions : &tally->failures);
    note_awaited(sleep->object, sleep->kind, has_succeeded, false);
    if (may_wait_for_work(sleep->kind)) keep_open(sleep, wait_ns);
}

void sleep_end_uncontended(struct sleep *sleep) {
    if (!sleep->wait.tally || !me.slot) return;
    wait_end(&sleep->wait, now_ns());
    wait_add(&sleep->wait, NULL);
    if (is_counting()) sleep->wait.tally->acquisitions++;
}

/* A Python thread holds a semaphore for all its life, which the first thread takes to join it. */
static bool may_be_a_join(const struct open_wait *wait) {
    return wait->waker.took_it_once && me.id == profiled_process.id;
}

/* A thread that hands out jobs and collects their results also wakes its workers in a circle, but
 * waits far less than they do. */
static enum wait_reason reason_on_own_word(const struct open_wait *wait) {
    const struct wake_up *waker = &wait->waker;
    sleeper.upstream |= waker->upstream;
    uint64_t wakers_ns = tally_of_waker(waker, wait->tally->path)->wait_ns;
    bool is_equal = wakers_ns >= wait->tally->wait_ns / UNEQUAL_WAITS;
    return waker->upstream & own_bit() && is_equal ? FOR_A_LOCK : FOR_EITHER;
}

static enum wait_reason reason_by_itself(const struct open_wait *wait, const struct wake_up *own) {
    const struct wake_up *waker = &wait->waker;
    if (wait->object != own->object) return reason_on_own_word(wait);
    bool is_same_call = waker->path == own->path;
    if (wait->kind == LOCK_SEMAPHORE) {
        if (!waker->waits_there) return is_same_call ? FOR_EITHER : FOR_WORK;
        return may_be_a_join(wait) ? FOR_EITHER : FOR_A_LOCK;
    }
    if (is_same_call || wait->waker_is_peer) return FOR_A_LOCK;
    if (!waker->waits_there) return FOR_WORK;
    /* Two kinds of thread may share one condition, to hand work to and fro or as a lock. */
    return wait->kind == LOCK_CONDITION ? FOR_EITHER : FOR_A_LOCK;
}

static void judge(struct open_wait *wait, struct wake_up *own) {
    enum wait_reason reason = reason_by_itself(wait, own);
    own->chain_reason = reason == FOR_A_LOCK ? wait->waker.chain_reason % WAIT_REASONS : reason;
    own->chain_ns = reason == FOR_A_LOCK ? wait->waker.chain_ns : wait->end_ns;
    if (own->chain_ns > wait->start_ns) reason = own->chain_reason;
    wait->tally->reason_ns[reason] += wait->counted_ns;
    if (reason == FOR_A_LOCK) learn_from_release(wait->tally->path);
    *wait = (struct open_wait){0};
}

void before_waking(const void *object, struct caller caller) {
    if (!area) return;
    struct wake_up own = {object, .path = call_path_of(caller, WAKING_CALL).number};
    for (struct open_wait *wait = sleeper.waits; wait < sleeper.waits + OPEN_WAITS; wait++)
        if (wait->waker.object && (wait->object == object || wait->waker.path == own.path))
            judge(wait, &own);
    note_waking(&own);
    struct mailbox *mailbox = mailbox_of(object);
    if (!atomic_load_explicit(&mailbox->sleepers, memory_order_relaxed)) return;
    own.slot = me.slot ? 1 + (uint32_t)(me.slot - area->thread_slots) : 0;
    own.upstream = me.slot ? sleeper.upstream | own_bit() : 0;
    struct mail *mail = own.waits_there ? &mailbox->from_waiters : &mailbox->from_others;
    mail->latest = own;
    mail->count++;
}

void sleeps_after_fork(void) {
    sleeper = (__typeof__(sleeper)){0};
}
