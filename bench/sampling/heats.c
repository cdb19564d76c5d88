/* Decides which trial of the heats runs next, and which locks are dropped. */
#include "sampling/heats.h"

#include <math.h>

/* A lock is hopeless when its shortfall is this many times that of the leader. The first factor
 * applies after each condition, and the second after a whole pass. Further trials must confirm the
 * shortfall before the lock is dropped. */
static const double HOPELESS_AT_ONCE = 4, HOPELESS_AFTER_PASS = 2.5;
/* When more locks than this take part, only the best are kept after each pass of the heats.
 * KEPT_AFTER_PASS says how many. */
enum { FEW_LOCKS = 12 };
static const size_t KEPT_AFTER_PASS[] = {18, 12, FINALISTS};
enum { HEAT_PASSES = sizeof KEPT_AFTER_PASS / sizeof *KEPT_AFTER_PASS };
enum { MOST_CONFIRMATIONS = 4 };
/* The pass that ends after this share of the budget is the last. */
static const double HEATS_SHARE = 0.35;

static bool is_hopeless(struct racers ranked, size_t place, double factor) {
    return ranked.at[place]->score.log_shortfall > ranked.at[0]->score.log_shortfall + log(factor);
}

static size_t worst_condition(const struct track *track, const struct racer *racer) {
    return racer->score.worst_term / track->course.measure_count;
}

static size_t trials_in_worst_condition(const struct track *track, const struct racer *racer) {
    const struct lock_record *record = racer->score.details;
    return record->by_condition[worst_condition(track, racer)].count;
}

/* One unlucky trial must not drop a lock. So each racer that is about to be dropped, because it is
 * hopeless or is ranked at `first` or later, runs its worst condition again. This repeats until its
 * worst condition has `enough` trials, or the racer has moved up. */
static bool confirm_worst(struct track *track, struct racers *racers, size_t first, double factor,
                          size_t enough, struct error *error) {
    for (size_t attempt = 0; attempt < MOST_CONFIRMATIONS; attempt++) {
        bool repeated = false;
        rank_racers(track, racers);
        for (size_t i = 1; i < racers->count && track_has_time(track); i++) {
            struct racer *racer = racers->at[i];
            if ((i < first && !is_hopeless(*racers, i, factor)) ||
                trials_in_worst_condition(track, racer) >= enough)
                continue;
            if (!run_condition(track, (struct racers){&racer, 1}, worst_condition(track, racer),
                               error))
                return false;
            repeated = true;
        }
        if (!repeated) break;
    }
    rank_racers(track, racers);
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
static size_t most_crowded_condition(const struct track *track) {
    size_t best = 0;
    for (size_t i = 1; i < track->course.conditions.count; i++)
        if (track->course.conditions.at[i].at[0]->at[C_THREADS].number >=
            track->course.conditions.at[best].at[0]->at[C_THREADS].number)
            best = i;
    return best;
}

static bool run_heat_pass(struct track *track, struct racers *alive, struct racers *dropped,
                          struct error *error) {
    size_t count = track->course.conditions.count, first = most_crowded_condition(track);
    for (size_t i = 0; i < count && track_has_time(track); i++) {
        track->runner->doing = text("heats, %s left", text_counted(alive->count, "lock"));
        if (!run_condition(track, *alive, (first + i) % count, error) ||
            !confirm_worst(track, alive, SIZE_MAX, HOPELESS_AT_ONCE, 2, error))
            return false;
        drop_tail(alive, SIZE_MAX, HOPELESS_AT_ONCE, dropped);
    }
    return true;
}

bool run_heats(struct track *track, struct racers *racers, size_t *finalists, struct error *error) {
    struct racers alive = *racers, dropped = {0};
    bool is_small = alive.count <= FEW_LOCKS, is_last = alive.count <= MOST_WITHOUT_HEATS;
    for (size_t pass = 0; !is_last; pass++) {
        if (!run_heat_pass(track, &alive, &dropped, error)) return false;
        is_last = is_small || pass + 1 == HEAT_PASSES ||
                  runner_spent_ns(track->runner) > HEATS_SHARE * track->budget_ns;
        size_t kept = is_last ? FINALISTS : KEPT_AFTER_PASS[pass];
        if (is_small) kept = SIZE_MAX;
        if (!confirm_worst(track, &alive, kept, HOPELESS_AFTER_PASS, pass + 3, error)) return false;
        drop_tail(&alive, kept, HOPELESS_AFTER_PASS, &dropped);
        is_last |= alive.count <= FINALISTS;
    }
    *finalists = alive.count;
    for (size_t i = 0; i < dropped.count; i++) ARRAY_ADD(&alive, dropped.at[i]);
    *racers = alive;
    return true;
}

double expected_heat_passes(size_t locks) {
    return locks > MOST_WITHOUT_HEATS
               ? 0.7 * (double)locks + fmin((double)locks - (double)MOST_WITHOUT_HEATS, 30)
               : 0;
}
