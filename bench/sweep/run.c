/* Builds the rows of a run, and keeps its calibration true. */
#include "sweep/run.h"

#include "analysis/summary.h"
#include "record/writer.h"
#include "sweep/trial.h"
#include "system/clock.h"
#include "system/random.h"
#include "system/work.h"

#include <math.h>
#include <unistd.h>

enum { MOST_TRIES = 3 };

static const char *new_run_id(uint64_t random) {
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime(&now));
    return text("run-%s-%04x", date, (unsigned)(random & 0xffff));
}

bool run_start(struct run *run, struct error *error) {
    *run = (struct run){.common = row_empty()};
    const struct machine *machine = &run->machine;
    union value *at = run->common.at;
    uint64_t random = random_stream(clock_ns(CLOCK_REALTIME), (uint64_t)getpid());
    if (!machine_describe(&run->machine, error)) return false;
    at[C_FORMAT].number = FORMAT_VERSION;
    at[C_RUN_ID].text = new_run_id(random);
    at[C_SEED].number = (double)(random >> 32);
    at[C_CPU_QUOTA].number = machine->cgroup.quota;
    at[C_CPU_MODEL].text = machine->cpu_model;
    at[C_KERNEL].text = machine->kernel;
    at[C_LIBC].text = machine->libc;
    at[C_VERSION].text = build_version;
    at[C_TIMER_SLACK].number = machine->timer_slack_ns;
    row_round_as_stored(&run->common);
    return true;
}

void run_calibrate(struct run *run) {
    run->common.at[C_WORK_STEP].number = work_calibrate();
    run->common.at[C_PAUSE].number = pause_calibrate();
    run->trials_off_speed = 0;
    run->calibrated_ns = now_ns();
    row_round_as_stored(&run->common);
}

/* The latest trials may show that the CPU's speed has moved. Between two passes that takes less
 * evidence than within one, whose trials should all do the same work. */
static void recalibrate_if_needed(struct run *run, bool starts_pass) {
    if (run->trials_off_speed >= (starts_pass ? 2 : 8) &&
        now_ns() - run->calibrated_ns > SECOND / 2)
        run_calibrate(run);
}

struct row run_row(const struct run *run, const struct row *row) {
    struct row whole = *row;
    for (enum column column = 0; column < COLUMNS; column++)
        if (row_has(&run->common, column)) whole.at[column] = run->common.at[column];
    whole.kind = row_kind_as_stored(&whole);
    return whole;
}

/* A trial is never run again for its figures or its failure, or for a note that the lock may have
 * caused. */
static bool deserves_another_try(const struct run *run, const struct row *row, double took_ns) {
    double allowed_ns = 0.2 * fmin(run->trials_ns, 30e9) + 0.02 * run->trials_ns;
    return row_status(row) == STATUS_OK && row_notes(row) & PASSING_NOTES & ~(1U << NOTE_LATE) &&
           row->at[C_TRIES].number < (double)MOST_TRIES && run->repeated_ns + took_ns <= allowed_ns;
}

bool run_trial(struct run *run, struct planned_trial planned, struct row *row,
               struct error *error) {
    for (unsigned tries = 1;; tries++) {
        recalibrate_if_needed(run, planned.starts_pass);
        *row = run_row(run, &planned.cell->row);
        row->at[C_REP].number = planned.rep;
        if (run->source.run) return run->source.run(run->source.context, planned.cell, row, error);
        row->at[C_TRIES].number = tries;
        uint64_t start = now_ns();
        if (!trial_run(planned.cell, &run->machine, &run->recent_losses, row, error)) return false;
        double took_ns = (double)(now_ns() - start);
        run->trials_ns += took_ns;
        if (row_status(row) == STATUS_OK)
            run->trials_off_speed =
                row_notes(row) & 1U << NOTE_DRIFT ? run->trials_off_speed + 1 : 0;
        if (!deserves_another_try(run, row, took_ns)) return true;
        run->repeated_ns += took_ns;
    }
}
