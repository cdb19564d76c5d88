/* Decides which trial `choose` runs next: it drops clear losers, and spends its time on close
 * calls. */
#include "cli/choose_race.h"

#include "system/clock.h"
#include "system/random.h"

#include <math.h>

/* A lock is hopeless when its shortfall is this many times that of the leader. The first factor
 * applies after each condition, and the second after a whole pass. Further trials must confirm the
 * shortfall before the lock is dropped. */
static const double HOPELESS_AT_ONCE = 4, HOPELESS_AFTER_PASS = 2.5;
/* When more locks than this take part, only the best are kept after each pass of the heats.
 * KEPT_AFTER_PASS says how many. */
enum { FEW_LOCKS = 12 };
static const size_t KEPT_AFTER_PASS[] = {14, 8, FINALISTS};
enum { HEAT_PASSES = sizeof KEPT_AFTER_PASS / sizeof *KEPT_AFTER_PASS };
enum { MOST_FINAL_PASSES = 24, REFERENCE_PASSES = 5, MOST_CONFIRMATIONS = 4 };
/* Finalists are looked at after every pass, so dropping one takes more evidence than the decision.
 */
static const double FALSE_DROP_RATE = FALSE_SEPARATION_RATE / 10;

double race_spent_ns(const struct race *race) {
    return (double)(now_ns() - race->start_ns);
}

void race_show_progress(struct race *race) {
    progress_show(&race->session.progress, race_spent_ns(race), race->doing);
}

static bool run_once(struct race *race, struct racer *racer, size_t condition, enum stage stage,
                     struct error *error) {
    struct cell *cell = &racer->cells[condition];
    unsigned pass = 1;
    if (racer->failed) return true;
    for (size_t i = 0; i < racer->rows.count; i++)
        pass += row_says(racer->rows.at[i], C_CONDITION, cell->row.at[C_CONDITION].text);
    cell->row.at[C_STAGE].text = stage_names[stage];
    if (!session_trial(&race->session, (struct planned_trial){cell, pass}, error)) return false;
    const struct row *row = result_file_last(&race->session.file);
    racer->failed = row_status(row) != STATUS_OK;
    group_add(&racer->rows, row);
    racer->score = course_competitor(&race->course, racer->rows);
    race_show_progress(race);
    return true;
}

/* The racers run in a random order, so that no lock always follows the same one. */
static bool run_condition(struct race *race, struct racers racers, size_t condition,
                          enum stage stage, struct error *error) {
    struct racers order = {0};
    for (uint32_t i = 0; i < racers.count; i++) {
        uint32_t place = random_below(&race->random, i + 1);
        ARRAY_ADD(&order, racers.at[i]);
        order.at[i] = order.at[place];
        order.at[place] = racers.at[i];
    }
    run_recalibrate_if_needed(&race->session.run, true);
    for (size_t i = 0; i < order.count; i++)
        if (!run_once(race, order.at[i], condition, stage, error)) return false;
    return true;
}

/* Leaves out those that failed or have not run, scores the rest, and puts the best first. */
static struct contest rank(const struct race *race, struct racers *racers) {
    struct contest contest = {.term_count = race->course.term_count};
    struct racers ranked = {0};
    for (size_t i = 0; i < racers->count; i++)
        if (!racers->at[i]->failed && racers->at[i]->rows.count)
            ARRAY_ADD(&contest, racers->at[i]->score);
    contest_judge(&contest);
    for (size_t place = 0; place < contest.count; place++)
        for (size_t i = 0; i < racers->count; i++) {
            if (racers->at[i]->score.terms != contest.at[place].terms) continue;
            racers->at[i]->score = contest.at[place];
            ARRAY_ADD(&ranked, racers->at[i]);
        }
    *racers = ranked;
    return contest;
}

static bool is_hopeless(struct racers ranked, size_t place, double factor) {
    return ranked.at[place]->score.log_shortfall > ranked.at[0]->score.log_shortfall + log(factor);
}

static size_t worst_condition(const struct race *race, const struct racer *racer) {
    return racer->score.worst_term / race->course.measure_count;
}

static size_t trials_in_worst_condition(const struct race *race, const struct racer *racer) {
    const struct lock_record *record = racer->score.details;
    return record->by_condition[worst_condition(race, racer)].count;
}

/* One unlucky trial must not drop a lock. So each racer that is about to be dropped, because it is
 * hopeless or is ranked at `first` or later, runs its worst condition again. This repeats until its
 * worst condition has `enough` trials, or the racer has moved up. */
static bool confirm_worst(struct race *race, struct racers *racers, size_t first, double factor,
                          size_t enough, struct error *error) {
    for (size_t attempt = 0; attempt < MOST_CONFIRMATIONS; attempt++) {
        bool repeated = false;
        rank(race, racers);
        for (size_t i = 1; i < racers->count && race_spent_ns(race) < race->budget_ns; i++) {
            struct racer *racer = racers->at[i];
            if ((i < first && !is_hopeless(*racers, i, factor)) ||
                trials_in_worst_condition(race, racer) >= enough)
                continue;
            if (!run_once(race, racer, worst_condition(race, racer), STAGE_HEAT, error))
                return false;
            repeated = true;
        }
        if (!repeated) break;
    }
    rank(race, racers);
    return true;
}

/* Moves the racers that are hopeless, or beyond the first `most`, to the front of `dropped`. That
 * keeps `dropped` in order, with the best first. */
static void drop_tail(struct racers *racers, size_t most, double factor, struct racers *dropped) {
    struct racers all = {0};
    size_t kept = 0;
    while (kept < racers->count && kept < most && !is_hopeless(*racers, kept, factor)) kept++;
    for (size_t i = kept; i < racers->count; i++) ARRAY_ADD(&all, racers->at[i]);
    for (size_t i = 0; i < dropped->count; i++) ARRAY_ADD(&all, dropped->at[i]);
    racers->count = kept;
    *dropped = all;
}

/* The most crowded condition comes first, since that is where the most locks fall away. */
static size_t most_crowded_condition(const struct race *race) {
    size_t best = 0;
    for (size_t i = 1; i < race->course.conditions.count; i++)
        if (race->course.conditions.at[i].at[0]->at[C_THREADS].number >=
            race->course.conditions.at[best].at[0]->at[C_THREADS].number)
            best = i;
    return best;
}

static bool run_heat_pass(struct race *race, struct racers *alive, struct racers *dropped,
                          struct error *error) {
    size_t count = race->course.conditions.count, first = most_crowded_condition(race);
    for (size_t i = 0; i < count && race_spent_ns(race) < race->budget_ns; i++) {
        race->doing = text("heats, %s left", text_counted(alive->count, "lock"));
        if (!run_condition(race, *alive, (first + i) % count, STAGE_HEAT, error) ||
            !confirm_worst(race, alive, SIZE_MAX, HOPELESS_AT_ONCE, 2, error))
            return false;
        drop_tail(alive, SIZE_MAX, HOPELESS_AT_ONCE, dropped);
    }
    return true;
}

bool race_heats(struct race *race, double deadline_ns, size_t *finalists, struct error *error) {
    struct racers alive = race->racers, dropped = {0};
    bool is_small = alive.count <= FEW_LOCKS, is_last = alive.count <= FINALISTS;
    for (size_t pass = 0; !is_last; pass++) {
        if (!run_heat_pass(race, &alive, &dropped, error)) return false;
        is_last = is_small || pass + 1 == HEAT_PASSES || race_spent_ns(race) > deadline_ns;
        size_t kept = is_last ? FINALISTS : KEPT_AFTER_PASS[pass];
        if (is_small) kept = SIZE_MAX;
        if (!confirm_worst(race, &alive, kept, HOPELESS_AFTER_PASS, pass + 3, error)) return false;
        drop_tail(&alive, kept, HOPELESS_AFTER_PASS, &dropped);
        is_last |= alive.count <= FINALISTS;
    }
    *finalists = alive.count;
    for (size_t i = 0; i < dropped.count; i++) ARRAY_ADD(&alive, dropped.at[i]);
    race->racers = alive;
    return true;
}

/* Drops the finalists that the leader clearly beats. Those that were dropped earlier still count
 * towards the best value of each term. */
static void drop_beaten(struct race *race, struct racers all, struct racers *alive) {
    struct contest contest = rank(race, &all);
    struct racers kept = {0};
    for (size_t place = 0; place < all.count; place++) {
        bool was_alive = false;
        for (size_t i = 0; i < alive->count; i++) was_alive |= alive->at[i] == all.at[place];
        if (was_alive && (kept.count == 0 ||
                          contest_relation(&contest, 0, place, FALSE_DROP_RATE) != RELATION_APART))
            ARRAY_ADD(&kept, all.at[place]);
    }
    *alive = kept;
}

bool race_finals(struct race *race, struct racers finalists, struct error *error) {
    struct racers alive = finalists;
    bool reference_is_extra = race->reference != NULL;
    if (race->reference) race->reference->rows = (struct group){0};
    for (size_t i = 0; i < finalists.count; i++) {
        finalists.at[i]->rows = (struct group){0};
        reference_is_extra &= finalists.at[i] != race->reference;
    }
    double per_racer_ns = 0;
    for (size_t pass = 0; pass < MOST_FINAL_PASSES && alive.count > 0; pass++) {
        struct racers running = alive;
        if (reference_is_extra && pass < REFERENCE_PASSES) ARRAY_ADD(&running, race->reference);
        double before = race_spent_ns(race);
        if (before + per_racer_ns * (double)running.count > race->budget_ns) break;
        race->doing =
            text("finals, pass %zu, %s left", pass + 1, text_counted(alive.count, "lock"));
        for (size_t condition = 0; condition < race->course.conditions.count; condition++)
            if (!run_condition(race, running, condition, STAGE_FINAL, error)) return false;
        per_racer_ns = (race_spent_ns(race) - before) / (double)running.count;
        if (pass + 1 >= LEAST_FINAL_PASSES) drop_beaten(race, finalists, &alive);
        if (pass + 1 >= REFERENCE_PASSES && alive.count < 2) break;
    }
    return true;
}
