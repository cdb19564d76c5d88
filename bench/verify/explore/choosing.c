/* A move that is new is watched and judged. One that is replayed is only carried out. */
#include "verify/explore/choosing.h"

#include "simulator/images.h"
#include "verify/explore/local_steps.h"
#include "verify/explore/merging.h"
#include "verify/explore/moves.h"
#include "verify/explore/symmetry.h"

enum { MOST_REPEATED_CHOICES = 64 };

static bool is_replay(void) {
    return path.depth < path.point_count;
}

static void begin_move(void) {
    if (!is_replay())
        moves_begin();
    else if (path.on_visit && path.moves >= path.first_visited)
        execution.on_resume = path.on_visit;
}

static struct local_outcome run_to_choice_point(unsigned thread) {
    struct searched_thread *searched = &path.threads[thread];
    struct local_outcome outcome = run_local_steps(thread);
    if (outcome.had_effect) searched->pure_start = path.depth;
    if (outcome.left_call) searched->call_start = path.depth;
    return outcome;
}

void move_without_choice(unsigned thread) {
    struct searched_thread *searched = &path.threads[thread];
    uint64_t from = searched->state;
    begin_move();
    run_to_choice_point(thread);
    uint64_t inputs = moves_end();
    searched->state = !is_replay() || habits.shares_stacks ? moves_name_state(thread) : 0;
    if (!is_replay()) moves_add(from, searched->state, inputs, NULL, (struct move){0});
}

static bool includes(const struct vector_clock *clock, const struct vector_clock *other) {
    struct vector_clock joined = *clock;
    clock_join(&joined, other);
    return memcmp(&joined, clock, sizeof joined) == 0;
}

/* Whoever reads it could read the write before it instead, and would learn no more from that. */
static bool is_needless_store(const struct event *store) {
    const struct event *before = store->older;
    return store->value == before->value &&
           (store->source || (includes(&store->released, &before->released) &&
                              includes(&store->depends_on, &before->depends_on) &&
                              !(habits_of_word(store->location->address) & WORD_CONTESTED)));
}

static void note_contest(const struct event *write) {
    const struct event *next = write->newer;
    if (next && !next->source && next->value == write->older->value && next->value != write->value)
        habits_add_to_word(write->location->address, WORD_CONTESTED);
}

/* Returns false if the memory model forbids the decision. */
static bool make_move(unsigned thread, struct decision decision, bool *touched_memory) {
    enum operation_kind kind = execution.threads[thread].operation->kind;
    uint64_t changes = execution.changes;
    const struct event *next = decision.write ? decision.write->newer : NULL;
    path.search->has_timeouts |= execution.threads[thread].state == THREAD_SLEEPS;
    if (kind == OP_CLOCK) path.search->clock_pc = execution.threads[thread].operation->pc;
    coarse_clock_prepare(&path.threads[thread].clock, thread, decision.variant);
    if (!execution_step(thread, decision)) return false;
    if (execution.ending) return true;
    const struct event *write =
        decision.write && decision.write->newer != next ? decision.write->newer : NULL;
    if (write) note_contest(write);
    path.has_written = write || kind == OP_WAKE;
    if (execution.changes != changes || kind == OP_WAKE || kind == OP_OWN ||
        (write && kind == OP_STORE && !is_needless_store(write)))
        path.threads[thread].pure_start = path.depth;
    *touched_memory = run_to_choice_point(thread).touched_memory;
    return true;
}

/* All that a move without an effect can have changed. Its plain accesses stay noted. */
static struct {
    struct fiber_image fiber;
    struct graph_mark graph;
    struct execution_thread running;
    struct searched_thread searched;
    uint64_t trace_count;
} before;

static void prepare_to_take_back(unsigned thread) {
    fiber_save(thread, &before.fiber);
    graph_set_mark(&before.graph, thread);
    before.running = execution.threads[thread];
    before.searched = path.threads[thread];
    before.trace_count = execution.trace.count;
}

static void take_back(unsigned thread) {
    fiber_restore(thread, &before.fiber);
    graph_undo(&before.graph);
    execution.threads[thread] = before.running;
    path.threads[thread] = before.searched;
    execution.trace.count = before.trace_count;
    path.has_written = false;
}

/* The plain accesses of a futile round must be there again when the execution is run again. */
static void repeat_futile_choices(const struct choice_point *point, const struct choices *choices) {
    for (uint64_t left = point->futile_accesses; left && !execution.ending; left &= left - 1) {
        uint32_t choice = (uint32_t)__builtin_ctzll(left);
        struct decision decision = choices->at[choice];
        if (choice >= point->choice) return;
        decision.is_known_allowed = true;
        prepare_to_take_back(point->thread);
        make_move(point->thread, decision, &(bool){false});
        if (!execution.ending) take_back(point->thread);
    }
}

/* Of several futile writes with one value, the oldest leaves its plain accesses least ordered. */
static void note_futile(struct choice_point *point, bool is_newest, uint32_t start,
                        bool touched_memory) {
    bool is_repeat = point->futile_accesses && point->has_futile_value &&
                     point->futile_value == point->value && !point->is_fleeting;
    if (touched_memory && !is_repeat && point->choice < MOST_REPEATED_CHOICES)
        point->futile_accesses |= UINT64_C(1) << point->choice;
    if (point->is_fleeting) return;
    point->may_postpone |= is_newest;
    if (!is_newest && point->has_futile_value) return;
    point->has_futile_value = true;
    point->futile_value = point->value;
    point->loop_start = start;
}

static void take(const struct choice_point *point) {
    struct searched_thread *searched = &path.threads[point->thread];
    path.used_spurious |= point->is_spurious;
    path.search->has_spurious |= point->is_spurious;
    if (point->ends_round) searched->round_start = path.depth;
    if (point->leap && !execution.ending) round_leap(point->leap, point->thread);
}

static void replay(struct choice_point *point, struct decision decision) {
    decision.is_known_allowed = true;
    begin_move();
    make_move(point->thread, decision, &(bool){false});
    take(point);
    path.threads[point->thread].state = point->state_after;
}

/* Returns false if the choice is refused. `is_newest` is about the write that is read, before a
 * read-modify-write adds one of its own. */
static bool attempt(struct choice_point *point, struct decision decision) {
    unsigned thread = point->thread;
    struct searched_thread *searched = &path.threads[thread];
    bool is_newest = !decision.write || !decision.write->newer, touched_memory = false;
    point->value =
        decision.write ? execution_value(execution.threads[thread].operation, decision.write) : 0;
    point->is_spurious = decision.spurious;
    point->is_fleeting =
        decision.spurious || (point->kind == OP_CLOCK && decision.variant != CLOCK_LEAP);
    prepare_to_take_back(thread);
    begin_move();
    bool is_allowed = make_move(thread, decision, &touched_memory);
    point->inputs = moves_end();
    if (!is_allowed) return false;
    struct move move = {.is_pure = searched->pure_start < path.depth,
                        .closing = round_closed_by(thread),
                        .advance_ns = point->kind == OP_CLOCK ? decision.variant : 0};
    path.is_dropped = path.must_repeat = move.closing.kind == CLOSES_UNDECIDED;
    if (path.is_dropped || execution.ending) return true;
    bool is_futile = move.closing.kind == CLOSES_FUTILE;
    if (is_futile || move.closing.kind == CLOSES_LEAP)
        merging_note_round(thread, move.closing.start);
    point->ends_round = move.closing.kind != CLOSES_NOTHING;
    point->leap = move.closing.kind == CLOSES_LEAP ? move.closing.round : NULL;
    if (!is_futile) take(point);
    searched->state = point->state_after =
        is_futile ? path.points[move.closing.start].state : moves_name_state(thread);
    moves_add(point->state, point->state_after, point->inputs,
              point->kind == OP_CLOCK ? point->site : NULL, move);
    if (!is_futile || execution.ending) return true;
    note_futile(point, is_newest, move.closing.start, touched_memory);
    take_back(thread);
    return false;
}

/* If this is false, the search relies on that. */
static bool may_yet_be_written(const struct choice_point *point) {
    unsigned writers = habits_writers_of(point->address, point->size) & ~(1U << point->thread);
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (execution.threads[thread].state == THREAD_ENDED) writers &= ~(1U << thread);
    if (writers) return true;
    habits_give_up(point->address, point->size);
    return false;
}

/* Whether the point's value is stale, and with `for_good` whether it will stay so. */
static bool is_stale(const struct choice_point *point, memory_value value, bool for_good) {
    return point->word && value != memory_read(point->address, point->size) &&
           !(for_good && may_yet_be_written(point));
}

/* Whether the postponed operation is in a futile round that reads only the newest values. With
 * `some_day`, later writes may yet make them that. */
static bool spins_on_newest(const struct choice_point *last, bool some_day) {
    if (!last->has_futile_value || is_stale(last, last->futile_value, some_day)) return false;
    merging_note_round(last->thread, last->loop_start);
    for (const struct choice_point *point = &path.points[last->loop_start]; point < last; point++)
        if (is_step_of(point, last->thread) &&
            (point->is_fleeting || is_stale(point, point->value, some_day)))
            return false;
    return true;
}

bool is_stuck(unsigned thread) {
    const struct choice_point *last = &path.points[path.threads[thread].last_point];
    const struct operation *operation = execution.threads[thread].operation;
    return operation->retries ? is_stale(last, operation->expected, false)
                              : spins_on_newest(last, false);
}

/* Nothing can come of the execution if the thread will neither go on nor hang. */
static bool waits_in_vain(const struct choice_point *point) {
    return point->word && !point->queue && !execution.threads[point->thread].operation->retries &&
           !spins_on_newest(point, true) && !may_yet_be_written(point);
}

void choose(struct choice_point *point, const struct choices *choices) {
    struct searched_thread *searched = &path.threads[point->thread];
    searched->since = 0;
    repeat_futile_choices(point, choices);
    if (execution.ending) return;
    if (is_replay() && !is_postponed(point)) {
        replay(point, choices->at[point->choice]);
    } else {
        while (!is_postponed(point) && !attempt(point, choices->at[point->choice])) point->choice++;
    }
    if (!is_postponed(point)) {
        symmetry_note_choice(point, choices->at[point->choice].write);
        return;
    }
    symmetry_note_choice(point, choices->location ? choices->location->newest : NULL);
    path.is_dropped = !is_replay() && (!point->may_postpone || waits_in_vain(point));
    searched->since = graph.next_stamp;
    searched->last_point = path.depth - 1;
}
