/* Watches the profiled program's threads while it runs, and totals them up when it has ended. */
#include "program/profile_run.h"

#include "program/libraries.h"
#include "program/profile_totals.h"

struct watcher {
    struct profile_area *area;
    const struct launch *launch;
    struct sampler_state sampler;
    bool has_started;
};

static bool is_timed(void *area, pid_t thread) {
    return area_times_wait_of(area, thread);
}

static uint64_t tick(void *context) {
    struct watcher *watcher = context;
    if (!watcher->has_started)
        sampler_start(&watcher->sampler, watcher->launch->keeper, NEW_DESCENDANTS);
    watcher->has_started = true;
    area_note_living_threads(watcher->area);
    return sampler_look(&watcher->sampler);
}

static void begin_interval(void *context) {
    struct watcher *watcher = context;
    sampler_start(&watcher->sampler, watcher->launch->keeper, RUNNING_DESCENDANTS);
    watcher->has_started = true;
    area_start_counting(watcher->area);
}

static void end_interval(void *context) {
    struct watcher *watcher = context;
    tick(watcher);
    area_stop_counting(watcher->area);
}

/* The kernel has a command's totals when it ends. Those of a server's interval are sampled. */
static void fill_outcome(const struct launch *launch, union value *at) {
    at[S_ELAPSED].number = (double)launch->elapsed_ns;
    at[S_CPU_TIME].number = (double)launch->end.cpu_ns;
    at[S_EXIT_CODE].number = launch_exit_code(launch);
    at[S_LEFT_RUNNING].text = launch->left_running ? "yes" : "no";
    at[S_UNSEEN].text = launch_unseen(launch) ? "yes" : "no";
    if (launch->service.client.count > 0) return;
    at[S_KERNEL_TIME].number = (double)launch->end.kernel_ns;
    at[S_SLEEPS].number = (double)launch->end.sleeps;
    at[S_PREEMPTIONS].number = (double)launch->end.preemptions;
}

bool profile_run(struct words command, struct service service, const struct site *labels,
                 struct profile_run *run, struct error *error) {
    struct shared_file shared;
    struct launch *launch = &run->launch;
    *run = (struct profile_run){{command, LAUNCH_IN_FOREGROUND, .tick = tick, .service = service,
                                 .interval_begins = begin_interval, .interval_ends = end_interval}};
    if (!library_from_embedded("profile", &launch->library, error) ||
        !shared_file_open(&shared, sizeof(struct profile_area), error))
        return false;
    struct profile_area *area = shared.memory;
    struct watcher watcher = {area, launch, {is_timed, area}};
    launch->shared_memory = shared.path;
    launch->context = &watcher;
    area_prepare(area);
    if (service.client.count == 0) area_start_counting(area);
    bool ok = launch_run(launch, error);
    if (ok) {
        process_ended(area, launch->process, launch->ended_ns);
        area_note_living_threads(area);
        struct site totals = *labels;
        fill_outcome(launch, totals.at);
        run->profile = profile_of_run(&watcher.sampler, area, &totals);
        run->refusal = watcher.sampler.threads.refusal;
    }
    launch->context = NULL;
    sampler_close(&watcher.sampler);
    shared_file_close(&shared);
    return ok;
}
