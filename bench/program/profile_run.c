/* Watches the profiled program's threads while it runs, and totals them up when it has ended. */
#include "program/profile_run.h"

#include "program/libraries.h"
#include "system/clock.h"

/* Two readings in a row are this far apart at least. */
static uint64_t clock_cost_ns(void) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 1000; i++) {
        uint64_t start = now_ns(), cost = now_ns() - start;
        if (cost < least) least = cost;
    }
    return least;
}

static unsigned slots_used(const struct profile_area *area) {
    return area->slots.used < MAX_SLOTS ? area->slots.used : MAX_SLOTS;
}

/* A process that is killed or calls _exit cannot say when its threads ended, so we keep looking.
 * Returns whether any thread is there. */
static bool note_living_threads(struct profile_area *area) {
    uint64_t now = now_ns();
    bool any = false;
    for (unsigned slot = 0; slot < slots_used(area); slot++) {
        struct thread_slot *thread = &area->thread_slots[slot];
        uint64_t owner = area->slots.owners[slot];
        if (thread->ended || slot_owner_is_gone(owner)) continue;
        thread->seen_ns = now;
        any = true;
    }
    return any;
}

static uint64_t tick(void *area) {
    note_living_threads(area);
    return 100 * MS;
}

static struct site totals_of(struct profile_area *area, const struct launch *launch,
                             struct site totals) {
    uint64_t thread_ns = 0;
    for (unsigned slot = 0; slot < slots_used(area); slot++) {
        thread_slot_close(area, &area->thread_slots[slot]);
        thread_ns += area->thread_slots[slot].earlier_ns;
    }
    totals.at[S_FORMAT].number = PROFILE_FORMAT;
    totals.at[S_ELAPSED].number = (double)launch->elapsed_ns;
    totals.at[S_CPU_TIME].number = (double)launch->end.cpu_ns;
    totals.at[S_THREAD_TIME].number = (double)thread_ns;
    totals.at[S_ALL_THREADS].number = area->threads;
    totals.at[S_PROCESSES].number = area->processes;
    totals.at[S_UNRECORDED].number = (double)area->unrecorded;
    return totals;
}

bool profile_run(struct words command, const struct site *labels, struct profile_run *run,
                 struct error *error) {
    struct shared_file shared;
    *run = (struct profile_run){{command, LAUNCH_IN_FOREGROUND, .tick = tick}};
    if (!library_from_embedded("profile", &run->launch.library, error) ||
        !shared_file_open(&shared, sizeof(struct profile_area), error))
        return false;
    struct profile_area *area = shared.memory;
    area->clock_cost_ns = clock_cost_ns();
    run->launch.shared_memory = shared.path;
    run->launch.context = area;
    bool ok = launch_run(&run->launch, error);
    if (ok) {
        process_ended(area, run->launch.process, now_ns());
        run->left_running = note_living_threads(area);
        run->processes = area->processes;
        struct site common = totals_of(area, &run->launch, *labels);
        run->profile = profile_of_area(area, &common);
    }
    shared_file_close(&shared);
    return ok;
}
