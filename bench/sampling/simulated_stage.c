/* Builds `choose`'s locks for the simulator, and takes the finalists through the variants. */
#include "sampling/simulated_stage.h"

static struct cell in_stage(const struct cell *cell, const char *variant) {
    struct cell staged = *cell;
    staged.row.at[C_STAGE].text = stage_names[STAGE_SIMULATION];
    staged.row.at[C_VARIED_COSTS].text = variant;
    return staged;
}

/* A lock is built before its first trial. Where there is no time for a trial, or the lock cannot be
 * simulated, a row says so in its place. */
static bool prepare(const struct simulated_stage *stage, const struct track *track,
                    const struct cell *cell, bool *is_ready, struct error *error) {
    struct runner *runner = track->runner;
    *is_ready = track_has_time(track)
                    ? stage->build(runner->context, cell->contender, error)
                    : fail_as(error, ERROR_UNSUPPORTED, "%s", NOT_SIMULATED_IN_TIME);
    if (*is_ready || error->kind != ERROR_UNSUPPORTED) return *is_ready;
    struct row row = cell->row;
    row.at[C_REP].number = 1;
    row_fail(&row, STATUS_UNSUPPORTED, text("%s", text_printable(error->text)));
    return runner->keep_row(runner->context, &row, error);
}

bool build_racer(const struct simulated_stage *stage, const struct track *track,
                 struct racer *racer, struct error *error) {
    struct cell cell = in_stage(racer->cells, NULL);
    bool is_ready = false;
    track->runner->doing = text("building %s for the simulator", cell.contender->label);
    bool ok = prepare(stage, track, &cell, &is_ready, error);
    racer->failed |= !is_ready;
    return ok;
}

/* A measured finalist stays in the race if it merely cannot be simulated. */
static bool simulate_finalist(const struct simulated_stage *stage, const struct track *track,
                              struct racer *racer, struct error *error) {
    struct runner *runner = track->runner;
    struct plan plan = stage->plan;
    runner->doing = text("simulating %s", racer->cells->contender->label);
    for (size_t i = 0; i < stage->variants.count * plan.count && !racer->failed; i++) {
        if (plan.cells[i % plan.count].contender != racer->cells->contender) continue;
        struct cell cell =
            in_stage(&plan.cells[i % plan.count], stage->variants.at[i / plan.count]);
        const struct row *row = NULL;
        bool is_ready = false;
        if (!prepare(stage, track, &cell, &is_ready, error) ||
            (is_ready &&
             !runner->run_trial(runner->context, (struct planned_trial){&cell, 1}, &row, error)))
            return false;
        enum status status = is_ready ? row_status(row) : STATUS_UNSUPPORTED;
        if (status == STATUS_OK) continue;
        racer->failed =
            status_is_failure(status) || row_has(&racer->cells->row, C_SIMULATED_MACHINE);
        break;
    }
    return true;
}

bool simulate_finalists(const struct simulated_stage *stage, const struct track *track,
                        struct racers finalists, struct error *error) {
    for (size_t i = 0; finalists.count > 1 && i < finalists.count; i++)
        if (!simulate_finalist(stage, track, finalists.at[i], error)) return false;
    return true;
}
