/* Finds loops by Brent's method, sets spinning threads aside, and brings them back. */
#include "predict/spinning.h"

#include "predict/timeline.h"
#include "simulator/fibers.h"
#include "system/random.h"

/* Fingerprints take time, so a loop that counts has only a few taken after each new start. */
enum { FIRST_PATIENCE = 4, MOST_PATIENCE = 256, MOST_FINGERPRINTS = 3 };

static bool is_unchanged(const struct timed_thread *thread, const struct watched_line *watched) {
    return watched->line->changes == watched->changes &&
           line_allows(watched->line, thread->core, watched->writes);
}

static bool all_unchanged(const struct timed_thread *thread) {
    for (unsigned i = 0; i < thread->spin.line_count; i++)
        if (!is_unchanged(thread, &thread->spin.lines[i])) return false;
    return true;
}

static void watch(struct spin *spin, struct cache_line *line, bool writes) {
    for (unsigned i = 0; i < spin->line_count; i++) {
        if (spin->lines[i].line != line) continue;
        spin->lines[i].writes |= writes;
        return;
    }
    if (spin->line_count == MOST_WATCHED_LINES)
        spin_forget(spin);
    else
        spin->lines[spin->line_count++] = (struct watched_line){line, line->changes, writes};
}

static void mark_watcher(struct timed_thread *thread, bool watches) {
    thread->spin.is_aside = watches;
    uint64_t bit = UINT64_C(1) << thread->index % 64;
    for (unsigned i = 0; i < thread->spin.line_count; i++) {
        uint64_t *word = &thread->spin.lines[i].line->watchers[thread->index / 64];
        *word = watches ? *word | bit : *word & ~bit;
    }
}

static void start_iteration(struct timed_thread *thread) {
    thread->spin.started_at = thread->clock;
    thread->spin.time_in_kernel = thread->time_in_kernel;
    thread->spin.accesses = thread->spin.line_count = 0;
}

/* Returns whether the thread is just as it was when it last came to this access. */
static bool has_come_round(struct timed_thread *thread) {
    struct spin *spin = &thread->spin;
    uint64_t fingerprint = fiber_fingerprint(thread->index);
    if (spin->fingerprints > 0 && fingerprint == spin->fingerprint && all_unchanged(thread))
        return true;
    spin->fingerprint = fingerprint;
    spin->fingerprints++;
    start_iteration(thread);
    return false;
}

static void start_here(struct timed_thread *thread, uintptr_t pc) {
    struct spin *spin = &thread->spin;
    if (!spin->pc)
        spin->patience = FIRST_PATIENCE;
    else if (spin->patience < MOST_PATIENCE)
        spin->patience *= 2;
    spin->pc = pc;
    spin->fingerprints = 0;
    start_iteration(thread);
}

bool spin_set_aside(struct timed_thread *thread, uintptr_t pc, struct cache_line *line,
                    bool writes) {
    struct spin *spin = &thread->spin;
    if (spin->runs_in_full) return false;
    bool is_about_to_lose_line = line->is_due && writes;
    if (spin->pc == pc && spin->fingerprints < MOST_FINGERPRINTS && !is_about_to_lose_line &&
        has_come_round(thread)) {
        spin->period = thread->clock - spin->started_at;
        spin->time_in_kernel = thread->time_in_kernel - spin->time_in_kernel;
        thread->overlap = 0;
        mark_watcher(thread, true);
        return true;
    }
    if (!spin->pc || ++spin->accesses > spin->patience) start_here(thread, pc);
    watch(spin, line, writes);
    return false;
}

/* After an iteration or two, a real loop could be anywhere in its body. If it were always at the
 * same point, moving a pause from the start of a loop to its end could decide every race. */
static void bring_back(struct timed_thread *thread, int64_t time) {
    struct spin *spin = &thread->spin;
    int64_t resumes_at = thread->clock;
    if (thread->has_cpu && time > thread->clock) {
        resumes_at = time + spin->period * random_below(&timeline.caches.random, 1024) / 1024;
        thread->time_in_kernel +=
            (resumes_at - thread->clock) / spin->period * spin->time_in_kernel;
    }
    mark_watcher(thread, false);
    timeline_resume_at(thread, resumes_at);
    spin_forget(spin);
}

void spin_wake(struct cache_line *line, int64_t time) {
    for (unsigned word = 0; word < timeline.caches.watcher_words; word++) {
        for (uint64_t bits = line->watchers[word]; bits; bits &= bits - 1) {
            struct timed_thread *thread =
                &timeline.threads[64 * word + (unsigned)__builtin_ctzll(bits)];
            if (!all_unchanged(thread)) bring_back(thread, time);
        }
    }
}

void spin_expect_company(struct timed_thread *thread, int64_t time) {
    if (!thread->spin.is_aside)
        spin_forget(&thread->spin);
    else if (thread->spin.time_in_kernel > 0)
        bring_back(thread, time);
}

void spin_run_all_in_full(int64_t time) {
    for (unsigned i = 0; i < timeline.thread_count; i++) {
        struct timed_thread *thread = &timeline.threads[i];
        thread->spin.runs_in_full = true;
        if (thread->spin.is_aside) bring_back(thread, time);
    }
}
