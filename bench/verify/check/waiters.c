/* Decides, each time a waiter is interrupted, whether it goes on running or is set aside. */
#include "verify/check/waiters.h"

#include "system/clock.h"
#include "system/random.h"
#include "verify/check/interrupts.h"

enum { JOIN_US = 60, RUN_US = 50, SHORT_STOP_US = 10, SET_ASIDE_MS = 50 };
/* A waiter that has used this much CPU time is polling, even if it naps between its looks. */
enum { POLLING_US = 1000, SLOW_STEP_US = 2000 };
enum { SWITCH_MS = 60, RESERVE_MS = 250, LONGEST_BACKOFF_MS = 500, FALL_ASLEEP_MS = 200 };
/* The limit is in CPU time, so that a busy machine does not make the test give up. */
enum { MOST_CPU_SECONDS = 16 };
enum { SAMPLE_AFTER_MS = 500, SAMPLES_PER_RUN = 16, SAMPLE_US = 5, MOST_SAMPLED_BYTES = 16384 };

static struct waiter {
    atomic_bool waiting, left_alone;
    atomic_uint joined, calls; /* Both are futex words. A call ends its time set aside. */
    uint64_t cpu_at_start_ns;
    long sleeps_seen;
    unsigned samples;
    uint64_t step_seen_ns, cpu_at_step_ns;
} waiters[MAX_STAGE_THREADS];

static atomic_bool release_expected;
static atomic_uint next_to_call;
/* A step is the arrival of a waiter, or its being served. */
static _Atomic uint64_t last_step_ns, all_run_until_ns;
/* Until this time the CPUs are kept free for the likeliest waiters. */
static _Atomic uint64_t reserved_until_ns;

/* A waiter that is set aside may be in the way of the others: it may hold a lock within the lock,
 * for example. So for as long as no step happens, this switches back and forth between setting
 * waiters aside and letting all of them run. */
static bool has_switched(uint64_t now) {
    uint64_t since_ns = last_step_ns;
    return since_ns > 0 && now > since_ns && (now - since_ns) / (SWITCH_MS * MS) % 2 == 1;
}

static bool all_may_run(void) {
    uint64_t now = now_ns();
    if (now < reserved_until_ns) return false;
    return now < all_run_until_ns || has_switched(now);
}

/* When letting all run has helped, that goes on for a while. It does not go on for good, because
 * the delay may have come from a busy machine. */
static void note_step(struct check_run *run) {
    uint64_t now = now_ns();
    if (has_switched(now)) all_run_until_ns = now + SWITCH_MS * MS;
    last_step_ns = now;
    reserved_until_ns = 0;
    next_to_call = 0;
    if (clock_ns(CLOCK_PROCESS_CPUTIME_ID) > MOST_CPU_SECONDS * SECOND)
        stage_end(ERROR_UNSUPPORTED, "with %u threads it takes too long", run->locks.threads);
}

static struct waiter *earliest_waiter(void) {
    for (size_t i = 0; i < MAX_STAGE_THREADS; i++)
        if (waiters[i].waiting) return &waiters[i];
    return NULL;
}

static struct waiter *latest_waiter(void) {
    for (size_t i = MAX_STAGE_THREADS; i-- > 0;)
        if (waiters[i].waiting) return &waiters[i];
    return NULL;
}

static void call_back(struct waiter *waiter) {
    if (!waiter) return;
    waiter->calls++;
    lb_futex_wake(&waiter->calls, 1);
}

static void call_back_likeliest(void) {
    call_back(earliest_waiter());
    call_back(latest_waiter());
}

/* A lock that polls before it queues may serve in another order than that of arrival. So while the
 * likeliest waiters get nowhere, they call the others back one by one, the earliest first. */
static void call_back_another(void) {
    for (unsigned i = next_to_call++; i < MAX_STAGE_THREADS; i = next_to_call++) {
        if (!waiters[i].waiting) continue;
        call_back(&waiters[i]);
        return;
    }
}

static void note_joined(struct waiter *waiter) {
    if (!atomic_exchange(&waiter->joined, 1)) lb_futex_wake(&waiter->joined, 1);
}

/* Returns whether the calling thread has given up the CPU by itself since the previous call. */
static bool has_slept(struct waiter *waiter) {
    long sleeps = own_sleep_count();
    bool slept = sleeps != waiter->sleeps_seen;
    waiter->sleeps_seen = sleeps;
    return slept;
}

static bool is_likeliest(const struct waiter *waiter) {
    return release_expected && (waiter == earliest_waiter() || waiter == latest_waiter());
}

/* Even the likeliest waiters stop for a moment, because they may share a CPU with the holder. */
static void set_aside(struct waiter *waiter) {
    unsigned calls = waiter->calls;
    bool likeliest = is_likeliest(waiter);
    if (likeliest) call_back_another();
    if (likeliest || !waiter->waiting)
        lb_sleep_ns(SHORT_STOP_US * US);
    else
        lb_futex_wait_until(&waiter->calls, calls, now_ns() + SET_ASIDE_MS * MS);
    has_slept(waiter);
}

/* When nobody has been served for long, the question is whether the lock hangs or is only slow with
 * so many threads. A lock whose memory still changes is at work. A brief change is easy to miss,
 * so each waiter looks many times before it is set aside. Returns whether it should look again. */
static bool sample_lock(struct check_run *run, struct waiter *waiter) {
    static _Atomic uint64_t previous_hash;
    uint64_t now = now_ns();
    if (!last_step_ns || now < last_step_ns + SAMPLE_AFTER_MS * MS || now < reserved_until_ns)
        return false;
    size_t bytes = lock_size(&run->locks.lock, run->locks.threads);
    if (bytes > MOST_SAMPLED_BYTES) bytes = MOST_SAMPLED_BYTES;
    uint64_t hash = hash_bytes(HASH_START, lock_at(&run->locks, 0), bytes);
    if (atomic_exchange(&previous_hash, hash) != hash) run->idle_changes++;
    return ++waiter->samples % SAMPLES_PER_RUN != 0;
}

/* The next thread to be served may be in a long backoff, which only CPU time ends. So it runs for
 * longer and longer, and until it has had enough, that counts as progress. */
static uint64_t run_length_ns(struct check_thread *thread, struct waiter *waiter, uint64_t cpu_ns) {
    if (!is_likeliest(waiter)) return RUN_US * US;
    if (waiter->step_seen_ns != last_step_ns) {
        waiter->step_seen_ns = last_step_ns;
        waiter->cpu_at_step_ns = cpu_ns;
    }
    uint64_t used_ns = cpu_ns - waiter->cpu_at_step_ns;
    if (used_ns < LONGEST_BACKOFF_MS * MS) {
        uint64_t now = now_ns();
        if (now > last_step_ns + RESERVE_MS * MS) reserved_until_ns = now + RESERVE_MS * MS;
        note_progress(thread);
    }
    return RUN_US * US + used_ns / 8;
}

static void on_interrupt(struct check_thread *thread) {
    struct waiter *waiter = &waiters[thread->index];
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - waiter->cpu_at_start_ns;
    /* A nap that is interrupted again and again may never end, so in a delay nappers are left
     * alone too, until the next step. */
    bool delayed = now_ns() > last_step_ns + SWITCH_MS * MS;
    if (has_slept(waiter) && (cpu_ns < POLLING_US * US || !waiter->waiting || delayed)) {
        waiter->left_alone = true;
        note_joined(waiter);
        return;
    }
    if (cpu_ns < JOIN_US * US) {
        interrupt_after(RUN_US * US);
        return;
    }
    note_joined(waiter);
    if (all_may_run()) {
        interrupt_after(MS);
        return;
    }
    if (sample_lock(thread->run, waiter)) {
        interrupt_after((SAMPLE_US + waiter->samples % SAMPLES_PER_RUN) * US);
        return;
    }
    set_aside(waiter);
    interrupt_after(run_length_ns(thread, waiter, cpu_ns));
}

/* The kernel looks at CPU timers only on its tick, which seldom finds a given napper running. */
static void interrupt_nappers(const struct check_run *run) {
    for (unsigned i = 0; i < run->locks.threads; i++) {
        struct waiter *waiter = &waiters[i];
        pthread_t handle = run->lock_threads.threads[i].handle;
        if (waiter->waiting && waiter->left_alone &&
            thread_cpu_ns(handle) > waiter->cpu_at_start_ns + POLLING_US * US) {
            waiter->left_alone = false;
            interrupt_now(handle);
        }
    }
}

void waiter_begin(struct check_thread *thread) {
    struct waiter *waiter = &waiters[thread->index];
    interrupts_start(thread, on_interrupt);
    waiter->waiting = true;
    waiter->cpu_at_start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    has_slept(waiter);
    interrupt_while_running(POLLING_US * US);
    interrupt_after(JOIN_US * US);
}

void waiter_served(struct check_thread *thread) {
    struct waiter *waiter = &waiters[thread->index];
    waiter->waiting = false;
    note_joined(waiter);
    bool slow = now_ns() > last_step_ns + SLOW_STEP_US * US;
    note_step(thread->run);
    if (slow) interrupt_nappers(thread->run);
    if (release_expected) call_back_likeliest();
}

void waiter_end(void) {
    interrupts_stop();
}

void await_waiter(struct check_thread *thread, unsigned index) {
    while (!waiters[index].joined) lb_futex_wait(&waiters[index].joined, 0);
    note_progress(thread);
    note_step(thread->run);
}

void await_sleepers(struct check_thread *thread, unsigned first) {
    uint64_t end_ns = now_ns() + FALL_ASLEEP_MS * MS;
    for (struct waiter *waiter = &waiters[first]; waiter < waiters + MAX_STAGE_THREADS; waiter++)
        while (waiter->waiting && !waiter->left_alone && now_ns() < end_ns) {
            call_back(waiter);
            lb_sleep_ns(MS);
            note_step(thread->run);
        }
    await_rest(first);
    note_step(thread->run);
}

void waiters_expect_release(void) {
    release_expected = true;
    call_back_likeliest();
}
