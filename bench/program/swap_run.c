/* Prepares a contender for the swapping library, runs the program, and reads what the library left
 * in the shared memory. */
#include "program/swap_run.h"

#include "contenders/compiler.h"
#include "contenders/plugin.h"
#include "program/libraries.h"
#include "system/clock.h"
#include "system/memory.h"
#include "threads/lock_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const route_names[ROUTES] = {
    [ROUTE_NO_CONTENDER] = "of ordinary mutexes in a process that did not load the lock",
    [ROUTE_RWLOCK] = "of reader-writer locks",
    [ROUTE_SPINLOCK] = "of spinlocks",
    [ROUTE_RECURSIVE] = "of recursive mutexes",
    [ROUTE_ERROR_CHECKING] = "of error-checking mutexes",
    [ROUTE_ROBUST] = "of robust mutexes",
    [ROUTE_PRIORITY] = "of priority mutexes",
    [ROUTE_PROCESS_SHARED] = "of process-shared mutexes",
    [ROUTE_START_UP] = "of mutexes in use since start-up",
    [ROUTE_ALLOCATOR] = "of the allocator's mutexes",
    [ROUTE_FORKED] = "after a fork that caught another thread in a lock call",
    [ROUTE_NO_ROOM] = "of mutexes beyond the memory limit",
    [ROUTE_SECOND_LIBC] = "in a process that may load a second C library with dlmopen",
    [ROUTE_NOT_REDIRECTED] = "in a process where glibc's functions could not be redirected",
    [ROUTE_OTHER_SITE] = "of other sites' locks",
    [ROUTE_AWAITED] = "of the site's locks before they could change hands",
};

struct nesting_trial {
    const struct contender *contender;
    bool failed, holds_one;
    struct error error;
};

/* Programs hold several mutexes at once, which no workload asks of a lock. */
static void hold_two_locks(void *argument) {
    struct nesting_trial *trial = argument;
    struct lock_set set = {
        .params = trial->contender->params, .threads = 1, .permits = 1, .count = 2};
    trial->failed = true;
    if (!lock_entry_load(trial->contender->entry, &set.lock, &trial->error)) return;
    lock_set_place(&set, shared_alloc(lock_set_bytes(&set)));
    if (!lock_set_init(&set, &trial->error) || !lock_set_enter(&set, 0, &trial->error)) return;
    trial->failed = false;
    set.lock.acquire(lock_at(&set, 0), self_at(&set, 0, 0));
    trial->holds_one = true;
    child_set_timeout(3 * SECOND);
    set.lock.acquire(lock_at(&set, 1), self_at(&set, 0, 1));
    for (size_t i = 0; i < 2; i++) set.lock.release(lock_at(&set, i), self_at(&set, 0, i));
    for (size_t i = 0; i < 2; i++) {
        set.lock.acquire(lock_at(&set, i), self_at(&set, 0, i));
        set.lock.release(lock_at(&set, i), self_at(&set, 0, i));
    }
    if (!set.lock.acquire_shared) return;
    for (size_t i = 0; i < 2; i++) set.lock.acquire_shared(lock_at(&set, i), self_at(&set, 0, i));
    for (size_t i = 0; i < 2; i++) set.lock.release_shared(lock_at(&set, i), self_at(&set, 0, i));
}

static bool check_nesting(const struct contender *contender, struct error *error) {
    struct nesting_trial *shared = shared_alloc(sizeof *shared);
    struct child_end end;
    shared->contender = contender;
    bool ran = child_run(hold_two_locks, shared, 10 * SECOND, &end, error);
    struct nesting_trial trial = *shared;
    shared_free(shared, sizeof *shared);
    if (!ran) return false;
    if (end.returned && trial.failed)
        return fail_as(error, trial.error.kind, "%s", trial.error.text);
    if (end.timed_out && trial.holds_one)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "a thread that takes two of these locks hangs, as when they share a global "
                       "variable, and programs hold several mutexes at once");
    if (!end.returned)
        return fail_as(error, ERROR_LOCK_FAILED, "with one thread, before the program ran, it %s%s",
                       end.timed_out ? "" : "ended: ", child_end_in_words(&end));
    return true;
}

const char *why_kind_cannot_be_swapped(const struct lb_lock *lock) {
    if (lock->kind == LB_BARRIER)
        return "it is a barrier, which makes threads wait for each other but keeps none out, and "
               "swap replaces only mutexes and reader-writer locks";
    if (!lock->acquire)
        return "it is a combining lock, whose .execute must be given each critical section as a "
               "function, and a program's calls only mark where a section begins and ends";
    return NULL;
}

bool swap_lock_open(const struct contender *contender, struct swap_lock *lock,
                    struct error *error) {
    const struct lock_entry *entry = contender->entry;
    *lock = (struct swap_lock){contender};
    if (lock_entry_is_floor(entry))
        return fail_as(error, ERROR_UNSUPPORTED, "it does not lock, so it would break the program");
    if (!check_nesting(contender, error)) return false;
    if (!entry->library || is_source_path(entry->name)) {
        const char *in_memory = NULL;
        bool ok = entry->library ? library_from_file(entry->library, &in_memory, error)
                                 : library_from_embedded(entry->source, &in_memory, error);
        if (ok) lock->library = strrchr(in_memory, '/') + 1;
        return ok;
    }
    /* A user's own library stays where it is, since it may look for others beside itself. */
    char path[PATH_MAX];
    if (!realpath(entry->library, path))
        return fail(error, "cannot find %s: %s", entry->name, strerror(errno));
    lock->library = text("%s", path);
    return true;
}

/* Some locks need memory for each thread that may use them, so the bound is kept fairly low. */
static unsigned thread_bound(const struct lb_lock *lock, unsigned seen) {
    enum { WITH_MEMORY_FOR_EACH = 1024 };
    if (seen == 0) return lock->size_per_thread ? WITH_MEMORY_FOR_EACH : MAX_SLOTS;
    unsigned bound = 64;
    while (bound < 2 * seen && bound < MAX_SLOTS) bound *= 2;
    return bound;
}

/* POSIX leaves it undefined, but glibc lets any thread unlock an ordinary mutex, and some programs
 * rely on that. The contract promises it only of a semaphore. We also know it of our own locks that
 * keep nothing with the thread, but not of other libraries' or of plug-ins. */
static bool any_thread_may_release(const struct lock_entry *entry) {
    if (entry->lock.release_n) return true;
    if (entry->library || entry->lock.thread_size || entry->lock.thread_init) return false;
    if (strstr(entry->name, "pthread-")) return same_name(entry->name, "pthread-mutex");
    return !same_name(lock_entry_group(entry), "library");
}

static void fill_settings(struct swap_settings *settings, const struct swap_lock *lock,
                          struct program_needs needs) {
    snprintf(settings->library, sizeof settings->library, "%s", lock->library);
    memcpy(settings->params, lock->contender->params, sizeof settings->params);
    settings->threads = thread_bound(&lock->contender->entry->lock, needs.threads);
    settings->is_built_in = !lock->contender->entry->library;
    settings->any_thread_may_release = any_thread_may_release(lock->contender->entry);
    settings->may_try = needs.tries;
    settings->may_cancel = needs.cancels;
}

static void fill_scope(struct swap_settings *settings, const struct swap_lock *lock,
                       struct swap_scope scope) {
    settings->swaps_rwlocks =
        scope.has_rwlocks && (!lock || lock->contender->entry->lock.acquire_shared);
    if (!scope.site) return;
    settings->site_path_count = scope.site->path_count;
    memcpy(settings->site_paths, scope.site->paths,
           scope.site->path_count * sizeof *scope.site->paths);
}

static const char *problem_in_words(const struct swap_area *area) {
    enum swap_problem problem = area->problem;
    switch (problem) {
    case PROBLEM_NONE: return NULL;
    case PROBLEM_CANNOT_LOAD:
        return text_printable(text("the program cannot load the lock: %.*s",
                                   (int)sizeof area->load_error, area->load_error));
    case PROBLEM_SET_UP:
        return text("the lock's set-up for up to %u threads failed: %s", area->settings.threads,
                    strerror(area->set_up_result));
    case PROBLEM_NO_MEMORY: return "the program has no address space left for the lock";
    case PROBLEM_TOO_MANY_THREADS:
        return text("the program ran more threads at once than the lock was set up for, %u",
                    area->settings.threads ? area->settings.threads : MAX_SLOTS);
    case PROBLEM_UNEXPECTED_TRY:
        return "the lock has no try of its own, and the program calls trylock, though it did not "
               "in "
               "the warm-up";
    case PROBLEM_FOREIGN_UNLOCK:
        return "the program unlocks a lock that another thread locked, and this lock is not known "
               "to allow that";
    case PROBLEM_TWO_HOLDERS: return "two threads held the lock at once";
    case PROBLEM_SECOND_LIBC:
        return "the program was about to load a second C library with dlmopen, whose lock "
               "functions would not respect the mutexes that were already swapped";
    case PROBLEM_BYPASSED:
        return "the program also locks a mutex without the C library's functions, which does not "
               "keep out the holder of a swapped lock";
    }
    return "the program overwrote the memory that it shares with lockbench";
}

/* With a server, only the acquisitions of the client's interval count. */
struct count_keeper {
    const struct swap_area *area;
    struct acquisition_counts at_start, at_end;
};

static unsigned slots_used(const struct swap_area *area) {
    return area->slots.used < MAX_SLOTS ? area->slots.used : MAX_SLOTS;
}

static struct acquisition_counts counts_so_far(const struct swap_area *area) {
    struct acquisition_counts sum = {0};
    for (unsigned slot = 0; slot < slots_used(area); slot++) {
        sum.swapped += area->counts[slot].swapped;
        for (enum route route = 0; route < ROUTES; route++)
            sum.passed[route] += area->counts[slot].passed[route];
    }
    return sum;
}

static void start_counting(void *context) {
    struct count_keeper *keeper = context;
    keeper->at_start = keeper->at_end = counts_so_far(keeper->area);
}

static void stop_counting(void *context) {
    struct count_keeper *keeper = context;
    keeper->at_end = counts_so_far(keeper->area);
}

static struct swap_outcome outcome_of(const struct count_keeper *keeper) {
    const struct swap_area *area = keeper->area;
    struct swap_outcome outcome = {.swapped = keeper->at_end.swapped - keeper->at_start.swapped,
                                   .all_threads = area->all_threads,
                                   .needs = {slots_used(area), area->tried, area->cancelled},
                                   .reason = problem_in_words(area)};
    for (enum route route = 0; route < ROUTES; route++)
        outcome.passed[route] = keeper->at_end.passed[route] - keeper->at_start.passed[route];
    if (outcome.reason)
        outcome.status =
            area->problem == PROBLEM_TWO_HOLDERS ? STATUS_VIOLATION : STATUS_UNSUPPORTED;
    if (area->reentered)
        outcome.misuse = "the lock calls code of the program's, such as its allocator, that locks "
                         "a mutex itself";
    return outcome;
}

bool swap_run(const struct swap_lock *lock, struct swap_scope scope, struct program_needs needs,
              struct launch *launch, struct swap_outcome *outcome, struct error *error) {
    static const char *library;
    struct shared_file shared;
    if (!library && !library_from_embedded("swap", &library, error)) return false;
    if (lock && !lock_entry_unchanged(lock->contender->entry, error)) return false;
    if (!shared_file_open(&shared, sizeof(struct swap_area), error)) return false;
    struct swap_area *area = shared.memory;
    if (lock) fill_settings(&area->settings, lock, needs);
    fill_scope(&area->settings, lock, scope);
    launch->library = library;
    launch->shared_memory = shared.path;
    struct count_keeper keeper = {area};
    launch->context = &keeper;
    launch->interval_begins = start_counting;
    launch->interval_ends = stop_counting;
    bool ok = launch_run(launch, error);
    launch->context = NULL;
    if (launch->service.client.count == 0) stop_counting(&keeper);
    *outcome = outcome_of(&keeper);
    outcome->site = scope.site ? scope.site->name : NULL;
    if (launch_died_of_seccomp(launch))
        outcome->misuse =
            "the lock makes system calls, which the program's seccomp filter may forbid";
    shared_file_close(&shared);
    return ok;
}

uint64_t passed_acquisitions(const struct swap_outcome *outcome) {
    uint64_t passed = 0;
    for (enum route route = 0; route < ROUTES; route++) passed += outcome->passed[route];
    return passed;
}

const char *passed_in_words(const struct swap_outcome *outcome, const struct launch *launch) {
    struct words counts = {0}, parts = {0};
    for (enum route route = 0; route < ROUTES; route++)
        if (outcome->passed[route])
            words_add(&counts, text("%" PRIu64 " %s", outcome->passed[route], route_names[route]));
    const char *unseen = launch_unseen(launch);
    if (counts.count) words_add(&parts, words_join(counts, ", "));
    if (unseen) words_add(&parts, unseen);
    return parts.count ? words_join(parts, "; ") : NULL;
}

bool check_something_swapped(const struct swap_outcome *outcome, const struct launch *launch,
                             struct error *error) {
    if (outcome->swapped > 0) return true;
    if (passed_acquisitions(outcome) == 0)
        return fail_as(error, ERROR_UNSUPPORTED, "nothing was swapped: %s",
                       launch_why_no_locks(launch));
    if (passed_acquisitions(outcome) == outcome->passed[ROUTE_OTHER_SITE])
        return fail_as(error, ERROR_UNSUPPORTED,
                       "nothing was swapped: %s took no lock that %s takes. The profile must be "
                       "of the same build and the same kind of run",
                       launch->command.at[0], outcome->site);
    return fail_as(error, ERROR_UNSUPPORTED,
                   "nothing was swapped: the acquisitions of %s were all passed through: %s%s",
                   launch->command.at[0], passed_in_words(outcome, launch),
                   outcome->passed[ROUTE_RWLOCK] ? ". Reader-writer locks need a contender with a "
                                                   "shared mode, such as those of --locks=rw"
                                                 : "");
}
