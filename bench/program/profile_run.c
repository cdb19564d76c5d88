/* Watches the profiled program's threads while it runs, and totals them up when it has ended. */
#include "program/profile_run.h"

#include "program/libraries.h"
#include "program/profile_area.h"
#include "program/profile_sampler.h"
#include "program/profile_sites.h"
#include "system/clock.h"
#include "system/random.h"

#include <math.h>

struct watcher {
    struct profile_area *area;
    const struct launch *launch;
    struct thread_sampler sampler;
    uint64_t random;
};

/* A short run needs early looks. Later the pauses grow until looking takes 2% of one CPU. They are
 * random, so that they cannot fall into step with the program. */
static uint64_t tick(void *context) {
    enum { FIRST_RATIO = 6, LAST_RATIO = 50, LEAST_COST_NS = 200000 };
    struct watcher *watcher = context;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    area_note_living_threads(watcher->area);
    sample_threads(&watcher->sampler, watcher->launch->keeper);
    double cost_ns = fmax((double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns), LEAST_COST_NS);
    double ratio = fmin(FIRST_RATIO + watcher->sampler.looks, LAST_RATIO);
    return (uint64_t)(cost_ns * ratio * (0.5 + random_unit(&watcher->random)));
}

static void fill_evidence(const struct watcher *watcher, union value *at) {
    const struct launch *launch = watcher->launch;
    const struct thread_sampler *sampler = &watcher->sampler;
    at[S_EXIT_CODE].number = launch_exit_code(launch);
    at[S_LEFT_RUNNING].text = launch->left_running ? "yes" : "no";
    at[S_UNSEEN].text = launch_unseen(launch) ? "yes" : "no";
    at[S_LOOKS].number = sampler->looks;
    at[S_MOST_THREADS].number = sampler->most_threads;
    at[S_RUNNABLE].number = (double)sampler->time_ns[THREAD_RUNNABLE];
    at[S_IDLE].number = (double)sampler->time_ns[THREAD_IDLE];
    at[S_BLOCKED].number = (double)sampler->time_ns[THREAD_BLOCKED];
    at[S_SLEEPS].number = (double)launch->end.sleeps;
    at[S_PREEMPTIONS].number = (double)launch->end.preemptions;
}

static struct site totals_of(struct profile_area *area, const struct launch *launch,
                             struct site totals) {
    struct timed_totals timed = area_totals(area);
    totals.at[S_FORMAT].number = PROFILE_FORMAT;
    totals.at[S_ELAPSED].number = (double)launch->elapsed_ns;
    totals.at[S_CPU_TIME].number = (double)launch->end.cpu_ns;
    totals.at[S_THREAD_TIME].number = timed.thread_ns;
    totals.at[S_ALL_THREADS].number = timed.threads;
    totals.at[S_PROCESSES].number = timed.processes;
    totals.at[S_UNRECORDED].number = timed.unrecorded;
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
    area_prepare(area);
    area_start_counting(area);
    run->launch.shared_memory = shared.path;
    struct watcher watcher = {area, &run->launch, .random = now_ns()};
    run->launch.context = &watcher;
    bool ok = launch_run(&run->launch, error);
    if (ok) {
        process_ended(area, run->launch.process, run->launch.ended_ns);
        area_note_living_threads(area);
        run->totals = totals_of(area, &run->launch, *labels);
        fill_evidence(&watcher, run->totals.at);
        run->profile = profile_of_waits(area, (struct sampled_waits){0}, &run->totals);
    }
    run->launch.context = NULL;
    shared_file_close(&shared);
    return ok;
}
