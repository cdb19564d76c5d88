/* Decides which lock a sweep advises. */
#include "analysis/choice.h"

#include "analysis/ideal.h"
#include "analysis/ranks.h"
#include "stats/interval.h"
#include "system/memory.h"

#include <math.h>

/* Equal locks do not differ by this much in their mean fairness, even in short windows. */
static const double CLEAR_GAP_IN_FAIRNESS = 0.3;

const char *goal_in_words(enum goal goal, const struct row *row) {
    const char *noun = row_is_of_barrier(row) ? "barrier" : "lock";
    const char *fair = row_is_of_barrier(row) ? "" : " that starves no thread";
    switch (goal) {
    case GOAL_THROUGHPUT: return text("The fastest %s%s", noun, fair);
    case GOAL_LATENCY: return text("The %s with the shortest p99.9 wait%s", noun, fair);
    case GOAL_CPU: return text("The %s with the least CPU per operation%s", noun, fair);
    default: return text("The best balance of throughput, tail wait and CPU%s", fair);
    }
}

/* A simulated trial has one window, which need not be as long as was planned. */
static double window_ns(const struct row *row, enum column planned) {
    return row->at[row->kind == ROW_SIMULATED ? C_ELAPSED : planned].number;
}

/* In a window too short for a perfect lock to serve every thread twice, none can be blamed. Nor
 * can a barrier, which serves all threads or none. */
static bool could_serve_all(const struct row *row) {
    double threads = row->at[C_THREADS].number;
    return threads > 1 && !row_is_of_barrier(row) &&
           !(attainable_rate(row) * window_ns(row, C_WINDOW) / 1e9 < 2 * threads);
}

/* Says whether, in most trials, some thread completed no operation in the throughput window, or
 * waited through nearly all of the wait window. A brief one is hardly longer than a fair wait. The
 * time for which a quota stops all threads is nobody's fault. */
static bool leaves_thread_out(struct group cell) {
    size_t count = 0;
    for (size_t i = 0; i < cell.count; i++) {
        const struct row *row = cell.at[i];
        double nearly_all = 1 - 0.1 * row_running_share(row);
        count += row->at[C_THREAD_OPS_MIN].number == 0 ||
                 (row->at[C_WAIT_MAX].number > nearly_all * window_ns(row, C_WAIT_WINDOW) &&
                  !row_says(row, C_WINDOWS, WINDOWS_BRIEF));
    }
    return could_serve_all(cell.at[0]) && 2 * count > cell.count;
}

/* A file need not have the note: what counts is how long the window was. */
static bool is_too_short_to_judge(struct group cell) {
    if (cell.at[0]->kind != ROW_SIMULATED) return false;
    if (cell_notes(cell) & 1U << NOTE_SHORT_WINDOW) return true;
    return cell_value(cell, C_ELAPSED) < (double)TELLING_WINDOW_NS &&
           (cell_value(cell, C_JAIN) < LEAST_FAIRNESS || leaves_thread_out(cell));
}

/* A cell that cannot be judged counts for the lock in `starves`, and against it in `may_starve`. */
static void judge_fairness(struct groups cells, struct lock_summary *lock) {
    double sum = 0, with_fairness = 0;
    size_t left_out = 0;
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        const char *threads = row_show(cell->at[0], C_THREADS);
        if (is_too_short_to_judge(*cell)) {
            words_add(&lock->unjudged_at, threads);
            continue;
        }
        double fairness = cell_value(*cell, C_JAIN);
        bool leaves_out = leaves_thread_out(*cell);
        sum += isnan(fairness) ? 0 : fairness;
        with_fairness += !isnan(fairness);
        left_out += leaves_out;
        if (fairness < LEAST_FAIRNESS || leaves_out) words_add(&lock->starves_at, threads);
    }
    double unjudged = (double)lock->unjudged_at.count, counted = with_fairness + unjudged;
    lock->leaves_threads_out = 2 * left_out >= cells.count;
    lock->starves = sum + unjudged < LEAST_FAIRNESS * counted || lock->leaves_threads_out;
    lock->may_starve = !lock->starves && (sum < LEAST_FAIRNESS * counted ||
                                          2 * (left_out + lock->unjudged_at.count) >= cells.count);
    bool has_mean = with_fairness > 0 && (lock->starves || lock->unjudged_at.count == 0);
    lock->fairness = has_mean ? sum / with_fairness : NAN;
}

/* A cell with too few waits for a percentile is often the worst one, so it is not skipped. A lower
 * percentile stands in for the missing one, and makes the result a lower bound. */
static void take_worst(struct spread *worst, struct group cell, enum column wait) {
    struct spread own = cell_spread(cell, wait);
    bool is_bound = worst->lower_bound || own.lower_bound || isnan(own.value);
    if (isnan(own.value)) own = cell_spread(cell, C_WAIT_P99);
    if (isnan(own.value)) own = cell_spread(cell, C_WAIT_P90);
    if (own.value > worst->value || isnan(worst->value)) *worst = own;
    worst->lower_bound = is_bound;
}

static struct spread worst_wait(struct groups cells, enum column wait) {
    struct spread worst = {.value = NAN};
    for (size_t i = 0; i < cells.count; i++) take_worst(&worst, cells.at[i], wait);
    worst.lower_bound &= !isnan(worst.value);
    return worst;
}

static struct lock_summary summarise_lock(struct groups cells) {
    struct lock_summary lock = {.row = cells.at[0].at[0],
                                .cells = cells,
                                .throughput = 1,
                                .cpu_per_op = 1,
                                .ideal_share = 1,
                                .p99 = worst_wait(cells, C_WAIT_P99),
                                .p999 = worst_wait(cells, C_WAIT_P999),
                                .longest = worst_wait(cells, C_WAIT_MAX)};
    double root = 1 / (double)cells.count;
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        double rate = cell_value(*cell, C_OPS_PER_S);
        unsigned set = cell_notes(*cell);
        lock.throughput *= pow(rate, root);
        lock.cpu_per_op *= pow(cell_value(*cell, C_CPU_PER_OP), root);
        lock.ideal_share *= pow(rate / ideal_rate(cell->at[0]), root);
        lock.few_ops |= cell_value(*cell, C_OPS) < (double)FEW_OPS;
        lock.overloaded |= (set & 1U << NOTE_OVERLOAD) != 0;
        lock.doubts |= notes_without_bounds(set);
    }
    judge_fairness(cells, &lock);
    return lock;
}

/* Only locks of the best class that has a member compete. The fastest lock is never far behind. */
enum lock_class {
    CLASS_SOUND,
    CLASS_MAY_STARVE,
    CLASS_STARVES,
    CLASS_OVERLOADED,
    CLASS_FAR_BEHIND
};

/* A lock that serves hardly any thread treats them all alike, which must not make it the choice. */
static enum lock_class class_of(const struct lock_summary *lock,
                                const struct lock_summary *fastest) {
    if (lock->throughput * (lock->few_ops ? 10 : 100) < fastest->throughput)
        return CLASS_FAR_BEHIND;
    if (lock->overloaded) return CLASS_OVERLOADED;
    if (lock->may_starve) return CLASS_MAY_STARVE;
    return lock->starves ? CLASS_STARVES : CLASS_SOUND;
}

/* Collects every lock that may be advised and has all the figures. The `details` of each point to
 * its summary. */
static struct contest find_candidates(const struct view *view, struct group rows,
                                      struct choice *choice) {
    struct groups locks = group_by(rows, keys_of(OF_CONTENDER));
    size_t thread_counts = group_by(rows, keys_just(C_THREADS)).count;
    struct contest candidates = {0};
    for (const struct group *lock = locks.at; lock < locks.at + locks.count; lock++) {
        if (!view_may_advise(view, lock->at[0])) continue;
        struct groups cells = cells_of(*lock);
        struct lock_summary *summary = pool_alloc(1, sizeof *summary);
        struct competitor competitor;
        *summary = summarise_lock(cells);
        if (isnan(summary->throughput)) continue;
        if (cells.count != thread_counts ||
            !sweep_competitor(view, cells, choice->goal, &competitor)) {
            words_add(&choice->incomplete, lock->at[0]->at[C_LOCK].text);
            continue;
        }
        choice->repeated &= competitor_has_spread(&competitor);
        competitor.details = summary;
        ARRAY_ADD(&candidates, competitor);
    }
    return candidates;
}

static void name_the_best(const struct contest *contest, struct choice *choice) {
    choice->made = true;
    choice->best = *(const struct lock_summary *)contest->at[0].details;
    for (size_t i = 0; i < contest->count; i++) {
        if (contest_is_beaten(contest, i, FALSE_SEPARATION_RATE)) {
            double lead = exp(contest->at[i].log_shortfall - contest->at[0].log_shortfall);
            choice->least_lead = fmin(choice->least_lead, lead);
            ARRAY_ADD(&choice->beaten,
                      (struct beaten_lock){contest->at[i].row->at[C_LOCK].text, lead});
            continue;
        }
        const struct lock_summary *lock = contest->at[i].details;
        bool ties =
            i == 0 || contest_relation(contest, 0, i, FALSE_SEPARATION_RATE) == RELATION_TIE;
        words_add(ties ? &choice->tied : &choice->undecided, lock->row->at[C_LOCK].text);
        choice->doubts |= lock->doubts;
    }
}

/* The trials of one pass and thread count form a pair, which takes the trend out of the noise. */
static bool is_clearly_less_fair(const struct lock_summary *lock, const struct lock_summary *best,
                                 double alpha) {
    double pairs = 0, sum = 0, squares = 0;
    if (lock->leaves_threads_out || !(best->fairness - lock->fairness < CLEAR_GAP_IN_FAIRNESS))
        return true;
    for (size_t i = 0; i < lock->cells.count; i++) {
        struct group own = lock->cells.at[i], other = best->cells.at[i];
        for (size_t pass = 0; pass < own.count && pass < other.count; pass++) {
            double gap = other.at[pass]->at[C_JAIN].number - own.at[pass]->at[C_JAIN].number;
            if (isnan(gap)) continue;
            pairs++;
            sum += gap;
            squares += gap * gap;
        }
    }
    if (pairs < 2) return true;
    double variance = fmax(1e-6, (squares - sum * sum / pairs) / (pairs - 1));
    return sum > 0 && student_tail_chance(sum / sqrt(pairs * variance), pairs - 1) < alpha;
}

/* A lock may be under the least fairness only by chance. It is then undecided, unless it is beaten
 * anyway. */
static void add_doubtful_starvers(struct contest candidates, struct contest sound,
                                  const struct lock_summary *fastest, struct choice *choice) {
    double alpha = FALSE_SEPARATION_RATE / (double)(candidates.count * (candidates.count - 1));
    for (size_t i = 0; i < candidates.count; i++) {
        const struct lock_summary *lock = candidates.at[i].details;
        if (class_of(lock, fastest) == CLASS_STARVES &&
            !is_clearly_less_fair(lock, &choice->best, alpha))
            ARRAY_ADD(&sound, candidates.at[i]);
    }
    contest_judge(&sound);
    for (size_t i = 0; i < sound.count; i++) {
        const struct lock_summary *lock = sound.at[i].details;
        if (!lock->starves || contest_is_beaten(&sound, i, FALSE_SEPARATION_RATE)) continue;
        words_add(&choice->undecided, lock->row->at[C_LOCK].text);
        choice->doubts |= lock->doubts;
    }
}

struct choice choice_among(const struct view *view, struct group rows) {
    struct choice choice = {
        .repeated = true, .goal = view_goal(view, rows.at[0]), .least_lead = INFINITY};
    struct contest candidates = find_candidates(view, rows, &choice);
    if (candidates.count == 0) return choice;
    const struct lock_summary *fastest = candidates.at[0].details;
    for (size_t i = 1; i < candidates.count; i++) {
        const struct lock_summary *lock = candidates.at[i].details;
        if (lock->throughput > fastest->throughput) fastest = lock;
    }
    struct contest contest = {.term_count = sweep_term_count(choice.goal)};
    for (enum lock_class wanted = CLASS_SOUND; contest.count == 0; wanted++)
        for (size_t i = 0; i < candidates.count; i++)
            if (class_of(candidates.at[i].details, fastest) == wanted)
                ARRAY_ADD(&contest, candidates.at[i]);
    contest_judge(&contest);
    name_the_best(&contest, &choice);
    if (class_of(&choice.best, fastest) == CLASS_SOUND)
        add_doubtful_starvers(candidates, contest, fastest, &choice);
    for (size_t i = 0; i < candidates.count && !choice.best.overloaded; i++) {
        const struct lock_summary *lock = candidates.at[i].details;
        if (lock->overloaded) words_add(&choice.overloaded, lock->row->at[C_LOCK].text);
    }
    if ((fastest->starves || fastest->may_starve) && !choice.best.starves &&
        fastest->throughput > (1 + LEAST_DIFFERENCE) * choice.best.throughput)
        choice.faster = *fastest;
    return choice;
}
