/* Plans the race, takes the best locks of the heats through verification, and runs the finals. */
#include "sampling/race.h"

#include "sampling/heats.h"
#include "sweep/conditions.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

static const double WINDOW_NS = 20e6, SHORTEST_WINDOW_NS = 3e6, SIMULATED_WINDOW_NS = 10e6;
/* The plan assumes this time for verifying one lock, and this many passes in the finals. */
static const double VERIFYING_NS = 3e9, PLANNED_FINAL_PASSES = 7;
enum { MOST_FINAL_PASSES = 24, REFERENCE_PASSES = 5 };
/* Simulated passes differ only in their seeds, and are slow. */
enum { SIMULATED_FINAL_PASSES = 4 };
/* The plan assumes this time for building a lock for the simulator. A measured race spends at most
 * this share of its budget on simulating. */
static const double BUILDING_NS = 0.4e9, SIMULATING_SHARE = 0.15;
/* Finalists are looked at after every pass, so dropping one takes more evidence than the decision.
 */
static const double FALSE_DROP_RATE = FALSE_SEPARATION_RATE / 10;

static bool add_reference(struct race *race, const struct workload *workload, struct error *error) {
    struct contenders *all = &race->contenders, reference = {0};
    struct row cell = row_empty();
    cell.at[C_WORKLOAD].text = workload->name;
    const char *name = reference_for(&cell);
    for (race->reference = 0; race->reference < all->count; race->reference++)
        if (strcmp(all->at[race->reference].spelling, name) == 0) return true;
    if (!contenders_add(&reference, name, workload, (struct words){0}, error)) return false;
    for (size_t i = 0; i < all->count; i++)
        if (same_name(all->at[i].label, reference.at[0].label))
            reference.at[0].label = text("%s.reference", reference.at[0].label);
    ARRAY_ADD(all, reference.at[0]);
    return true;
}

/* Estimates the time in which one lock runs each condition once. */
static double lock_pass_ns(const struct race *race) {
    double sum = 0;
    for (size_t i = 0; i < race->plan.count; i += race->contenders.count)
        sum += race->plan.cells[i].expected_ns;
    return sum;
}

double race_planned_ns(const struct race *race) {
    double finalists = fmin((double)race->entered, FINALISTS), unverified = 0;
    for (size_t i = 0; i < race->entered; i++)
        unverified += !contender_passed_in_ci(&race->contenders.at[i]);
    bool is_simulated = race_is_simulated(race);
    double final_passes = is_simulated
                              ? (double)(SIMULATED_FINAL_PASSES + race->simulation.variants.count)
                              : PLANNED_FINAL_PASSES;
    double passes = expected_heat_passes(race->entered) + (finalists + 1) * final_passes;
    double built = is_simulated ? (double)race->contenders.count : 0;
    return fmin(unverified, finalists) * VERIFYING_NS + built * BUILDING_NS +
           passes * lock_pass_ns(race);
}

static bool plan_simulated(struct race *race, struct request request, struct error *error) {
    request.least_window_ns = SIMULATED_WINDOW_NS;
    if (!plan_conditions(&request, &race->plan, error)) return false;
    for (size_t i = 0; i < race->plan.count; i++)
        if (!race->adopt(race->runner->context, &race->plan.cells[i], error)) return false;
    race->simulation.plan = race->plan;
    return true;
}

/* A small budget gets shorter windows, rather than fewer conditions or passes. */
bool race_plan(struct race *race, struct request request, struct error *error) {
    race->contenders = request.contenders;
    race->entered = request.contenders.count;
    for (size_t i = 0; i < race->entered; i++)
        if (lock_entry_is_floor(race->contenders.at[i].entry))
            return fail(error, "%s is no lock, so it cannot be chosen",
                        race->contenders.at[i].label);
    if (!add_reference(race, request.workload, error)) return false;
    request.contenders = race->contenders;
    if (race_is_simulated(race)) return plan_simulated(race, request, error);
    request.least_window_ns = WINDOW_NS;
    for (;;) {
        if (!plan_conditions(&request, &race->plan, error)) return false;
        if (race_planned_ns(race) <= race->budget_ns ||
            request.least_window_ns <= SHORTEST_WINDOW_NS)
            return true;
        request.least_window_ns *= 0.8;
    }
}

bool race_is_simulated(const struct race *race) {
    return race->adopt != NULL;
}

bool race_has_heats(const struct race *race) {
    return race->entered > MOST_WITHOUT_HEATS;
}

/* The row says why the lock takes no further part, so that a report can say it too. */
static bool pass_over(const struct race *race, struct racer *racer, enum status status,
                      const char *why, struct error *error) {
    struct row row = racer->cells[0].row;
    row.at[C_STAGE].text = stage_names[STAGE_VERIFICATION];
    row.at[C_REP].number = 1;
    row_fail(&row, status, why);
    racer->failed = true;
    return race->runner->keep_row(race->runner->context, &row, error);
}

static struct racer *racer_of(const struct race *race, const struct course *course, size_t index) {
    struct racer *racer = pool_alloc(1, sizeof *racer);
    const struct cell *cells = race->plan.cells;
    racer->cells = pool_alloc(course->conditions.count, sizeof *racer->cells);
    for (size_t cell = index; cell < race->plan.count; cell += race->contenders.count)
        racer->cells[course_condition(course, &cells[cell].row)] = cells[cell];
    return racer;
}

/* The same lock under another label need not be verified again. */
static const char *verified_as(struct racers finalists, const struct contender *contender) {
    for (size_t i = 0; i < finalists.count; i++)
        if (strcmp(finalists.at[i]->cells->contender->spelling, contender->spelling) == 0)
            return finalists.at[i]->cells->row.at[C_VERIFIED].text;
    return NULL;
}

/* With reads, the finals must show whether a reader-writer lock pays. So the best one gets a place
 * there, and so does the best lock that is none. */
static bool is_missing_kind(const struct course *course, struct racers finalists,
                            const struct racer *racer) {
    for (size_t i = 0; i < finalists.count; i++)
        if (row_says(&finalists.at[i]->cells->row, C_SHARED_MODE,
                     racer->cells->row.at[C_SHARED_MODE].text))
            return false;
    return course->has_reads;
}

/* What comes before the finals must leave the time for the shortest ones that can give a choice. */
static double spare_ns(const struct race *race, size_t finalists) {
    double finals_ns = 1.2 * (double)LEAST_FINAL_PASSES * (double)finalists * lock_pass_ns(race);
    return fmax(0, race->budget_ns - finals_ns - runner_spent_ns(race->runner));
}

static struct time_to_verify time_for(const struct race *race, size_t wanted, size_t verified) {
    double left_ns = spare_ns(race, wanted + 1);
    return (struct time_to_verify){left_ns / fmax(1, (double)wanted - (double)verified), left_ns};
}

/* A broken lock gives its place to the next one from the heats. Sound locks may have been dropped
 * for losing to it, so the finals are then filled up. Running out of time leaves no finalists. */
static bool verify_finalists(const struct race *race, const struct course *course,
                             struct racers racers, size_t wanted, struct racers *finalists,
                             struct error *error) {
    for (size_t i = 0; i < racers.count; i++) {
        struct racer *racer = racers.at[i];
        if (finalists->count >= wanted && !is_missing_kind(course, *finalists, racer)) continue;
        const struct contender *contender = racer->cells->contender;
        const char *passed = verified_as(*finalists, contender);
        race->runner->doing = text("verifying %s", contender->label);
        if (passed || race->verify(race->runner->context, contender,
                                   time_for(race, wanted, finalists->count), &passed, error)) {
            for (size_t cell = 0; cell < course->conditions.count; cell++)
                racer->cells[cell].row.at[C_VERIFIED].text = passed;
            ARRAY_ADD(finalists, racer);
            continue;
        }
        bool is_out_of_time = strcmp(error->text, NOT_VERIFIED_IN_TIME) == 0;
        enum status status =
            error->kind == ERROR_LOCK_FAILED ? STATUS_VIOLATION : STATUS_UNSUPPORTED;
        if (error->kind == ERROR_ORDINARY ||
            !pass_over(race, racer, status, text("%s", error->text), error))
            return false;
        if (is_out_of_time) {
            finalists->count = 0;
            return true;
        }
        wanted = racers.count < FINALISTS ? racers.count : FINALISTS;
    }
    return true;
}

/* Drops the finalists that the leader clearly beats, apart from the `spared` one. Those that were
 * dropped earlier still count towards the best value of each term. */
static void drop_beaten(const struct track *track, struct racers all, const struct racer *spared,
                        struct racers *alive) {
    struct contest contest = rank_racers(track, &all);
    struct racers kept = {0};
    for (size_t place = 0; place < all.count; place++)
        if (racers_have(*alive, all.at[place]) &&
            (kept.count == 0 || all.at[place] == spared ||
             contest_relation(&contest, 0, place, FALSE_DROP_RATE) != RELATION_APART))
            ARRAY_ADD(&kept, all.at[place]);
    *alive = kept;
}

static bool run_finals(struct track *track, struct racers finalists, const struct racer *reference,
                       size_t most_passes, struct error *error) {
    for (size_t i = 0; i < finalists.count; i++) finalists.at[i]->rows = (struct group){0};
    struct racers alive = finalists;
    double per_racer_ns = 0;
    track->stage = STAGE_FINAL;
    for (size_t pass = 1; pass <= most_passes; pass++) {
        double before = runner_spent_ns(track->runner);
        if (before + per_racer_ns * (double)alive.count > track->budget_ns) break;
        track->runner->doing =
            text("finals, pass %zu, %s left", pass, text_counted(alive.count, "lock"));
        for (size_t condition = 0; condition < track->course.conditions.count; condition++)
            if (!run_condition(track, alive, condition, error)) return false;
        per_racer_ns = (runner_spent_ns(track->runner) - before) / (double)alive.count;
        if (pass >= LEAST_FINAL_PASSES)
            drop_beaten(track, finalists, pass < REFERENCE_PASSES ? reference : NULL, &alive);
        if (alive.count < (pass < REFERENCE_PASSES ? 1 : 2)) break;
    }
    return true;
}

/* A simulated race has no verdict without its variants, so there they may take all the time. */
static bool run_simulated_stage(const struct race *race, struct track track,
                                struct racers finalists, struct error *error) {
    if (!race_is_simulated(race))
        track.budget_ns = runner_spent_ns(race->runner) +
                          fmin(SIMULATING_SHARE * race->budget_ns, spare_ns(race, finalists.count));
    return simulate_finalists(&race->simulation, &track, finalists, error);
}

static bool build_if_simulated(const struct race *race, const struct track *track,
                               struct racer *racer, struct error *error) {
    return !race_is_simulated(race) || racer->failed ||
           build_racer(&race->simulation, track, racer, error);
}

bool race_run(const struct race *race, struct error *error) {
    struct group conditions = {0};
    for (size_t i = 0; i < race->plan.count; i += race->contenders.count)
        group_add(&conditions, &race->plan.cells[i].row);
    struct track track = {race->runner, course_of(conditions, race->goal), STAGE_HEAT, race->seed,
                          race->budget_ns};
    struct racer *reference = racer_of(race, &track.course, race->reference);
    struct racers racers = {0}, finalists = {0};
    size_t wanted = 0;
    for (size_t i = 0; i < race->entered; i++) {
        struct racer *racer = i == race->reference ? reference : racer_of(race, &track.course, i);
        const char *hazard = racer->cells->row.at[C_HAZARD].text;
        if (hazard && !pass_over(race, racer, STATUS_UNSUPPORTED, text("it %s", hazard), error))
            return false;
        if (!build_if_simulated(race, &track, racer, error)) return false;
        if (!racer->failed) ARRAY_ADD(&racers, racer);
    }
    if (!run_heats(&track, &racers, &wanted, error) ||
        !verify_finalists(race, &track.course, racers, wanted, &finalists, error))
        return false;
    if (finalists.count == 0) return true;
    if (!racers_have(finalists, reference)) ARRAY_ADD(&finalists, reference);
    size_t most_passes = race_is_simulated(race) ? SIMULATED_FINAL_PASSES : MOST_FINAL_PASSES;
    return build_if_simulated(race, &track, reference, error) &&
           run_simulated_stage(race, track, finalists, error) &&
           run_finals(&track, finalists, reference, most_passes, error);
}
