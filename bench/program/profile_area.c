/* Opens and closes the interval that counts, and decides which paths' waits were contention. */
#include "program/profile_area.h"

#include "system/clock.h"
#include "system/memory.h"
#include "system/work.h"

/* Many waits for a lock are never judged, such as those of a thread that finds nobody to wake. */
static const double LEAST_SHARE_FOR_A_LOCK = 0.25;

void area_prepare(struct profile_area *area) {
    area->clock_cost_ns = clock_cost_ns();
    area->counted_from_ns = UINT64_MAX;
    area->counted_until_ns = UINT64_MAX;
}

void area_start_counting(struct profile_area *area) {
    area->counted_from_ns = now_ns();
    area->is_counting = true;
}

void area_stop_counting(struct profile_area *area) {
    if (!atomic_exchange(&area->is_counting, false)) return;
    area->counted_until_ns = now_ns();
    area_note_living_threads(area);
}

static unsigned slots_used(const struct profile_area *area) {
    return area->slots.used < PROFILE_SLOTS ? area->slots.used : PROFILE_SLOTS;
}

void area_note_living_threads(struct profile_area *area) {
    uint64_t now = now_ns();
    for (unsigned slot = 0; slot < slots_used(area); slot++) {
        struct thread_slot *thread = &area->thread_slots[slot];
        if (!thread->ended && !slot_owner_is_gone(area->slots.owners[slot])) thread->seen_ns = now;
    }
}

bool area_times_wait_of(const struct profile_area *area, pid_t thread) {
    unsigned slot = area->slot_hints[thread % SLOT_HINTS] % PROFILE_SLOTS;
    return (pid_t)(uint32_t)area->slots.owners[slot] == thread &&
           area->thread_slots[slot].waiting_since_ns;
}

const struct tally *area_tallies_end(const struct profile_area *area) {
    size_t count = ((size_t)area->last_tally_page + 1) * TALLIES_PER_PAGE;
    return &area->tallies[count < MAX_TALLIES ? count : MAX_TALLIES];
}

void tally_add(struct tally *sum, const struct tally *tally) {
    sum->acquisitions += tally->acquisitions;
    sum->reads += tally->reads;
    sum->contended += tally->contended;
    sum->retakes += tally->retakes;
    sum->failures += tally->failures;
    sum->wait_ns += tally->wait_ns;
    if (tally->longest_wait_ns > sum->longest_wait_ns)
        sum->longest_wait_ns = tally->longest_wait_ns;
    for (enum wait_reason reason = 0; reason < WAIT_REASONS; reason++)
        sum->reason_ns[reason] += tally->reason_ns[reason];
}

static void judge_path(struct path_total *total) {
    const struct tally *sum = &total->sum;
    double wait_ns = (double)sum->wait_ns;
    if (!may_wait_for_work(total->kind)) {
        total->is_site = sum->acquisitions || sum->failures || sum->retakes || sum->wait_ns;
        total->lost_share = 1;
    } else if ((double)sum->reason_ns[FOR_A_LOCK] > LEAST_SHARE_FOR_A_LOCK * wait_ns &&
               sum->reason_ns[FOR_WORK] < sum->wait_ns) {
        total->is_site = true;
        total->lost_share = 1 - (double)sum->reason_ns[FOR_WORK] / wait_ns;
    }
}

/* The program could have overwritten the shared memory, so no number in it is trusted. */
struct path_total *area_path_totals(const struct profile_area *area) {
    struct path_total *totals = shared_alloc(MAX_PATHS * sizeof *totals);
    for (const struct tally *tally = area->tallies; tally < area_tallies_end(area); tally++) {
        uint32_t path = tally->path;
        if (path == UNKNOWN_PATH || path >= MAX_PATHS) continue;
        unsigned kind = path < FIRST_PATH ? path - FIRST_OVERFLOW_PATH : area->paths[path].kind;
        totals[path].kind = kind % LOCK_KINDS;
        tally_add(&totals[path].sum, tally);
    }
    for (uint32_t path = 0; path < MAX_PATHS; path++) judge_path(&totals[path]);
    return totals;
}

struct timed_totals area_totals(struct profile_area *area) {
    struct timed_totals totals = {.threads = area->threads,
                                  .processes = area->processes,
                                  .unrecorded = (double)area->unrecorded};
    for (unsigned slot = 0; slot < slots_used(area); slot++) {
        thread_slot_close(area, &area->thread_slots[slot]);
        totals.thread_ns += (double)area->thread_slots[slot].earlier_ns;
    }
    struct path_total *paths = area_path_totals(area);
    for (const struct path_total *path = paths; path < paths + MAX_PATHS; path++) {
        const struct tally *sum = &path->sum;
        double unclear_ns = 0;
        if (!path->is_site) {
            unclear_ns = (double)(sum->reason_ns[FOR_A_LOCK] + sum->reason_ns[FOR_EITHER]);
            totals.work_waits += (double)(sum->contended + sum->failures);
        }
        totals.unclear_wait_ns += unclear_ns;
        totals.work_wait_ns += (double)sum->wait_ns * (1 - path->lost_share) - unclear_ns;
    }
    shared_free(paths, MAX_PATHS * sizeof *paths);
    return totals;
}
