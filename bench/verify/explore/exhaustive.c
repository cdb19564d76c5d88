/* A depth-first search over choice points, which runs each execution again from its start.
 *
 * A round of a loop that leaves the thread as it was, and changes no memory, is futile: every
 * execution with it has a twin without it. So a choice that completes such a round is dropped, and
 * the thread waits for a new write instead. It hangs if none comes and it has read only newest
 * values. */
#include "verify/explore/exhaustive.h"

#include "system/text.h"
#include "verify/explore/choices.h"
#include "verify/explore/exit_faults.h"
#include "verify/explore/local_steps.h"
#include "verify/explore/steps.h"

enum { ATTEMPTS_BETWEEN_CHECKS = 8 };

static struct {
    struct search *search;
    struct choice_point *points;
    uint32_t point_count, depth;
    bool is_dropped, used_spurious;
    struct searched_thread {
        struct local_state local;
        uint32_t since;      /* Not zero while its operation is postponed. */
        uint32_t last_point; /* Where it was postponed. */
        uint32_t call_start,
            pure_start; /* Its first point in this call, and since it had an effect. */
    } threads[MAX_TRACKED_THREADS];
} state;

enum attempt { ATTEMPT_TAKEN, ATTEMPT_REFUSED, ATTEMPT_DROPPED };

static uint64_t fingerprint_of(unsigned thread) {
    return coarse_clock_fingerprint(&state.threads[thread].local.clock, thread) +
           (execution.threads[thread].state == THREAD_SLEEPS);
}

static struct local_outcome run_to_choice_point(unsigned thread) {
    struct searched_thread *searched = &state.threads[thread];
    struct local_outcome outcome = run_local_steps(thread, &searched->local, state.search);
    if (outcome.had_effect) searched->pure_start = state.depth;
    if (outcome.left_call) searched->call_start = state.depth;
    return outcome;
}

/* Returns whether the thread is back at one of its points since its last effect. A round that ends
 * in plain reads is run twice, so that they stay in the execution for a race to be found. */
static bool closes_loop(const struct choice_point *point, uint32_t *start) {
    const struct searched_thread *searched = &state.threads[point->thread];
    const struct execution_thread *thread = &execution.threads[point->thread];
    if (searched->pure_start >= state.depth || searched->local.stop || execution.ending ||
        thread->state != THREAD_RUNS || !is_choice_point(point->thread) ||
        thread->operation->kind == OP_STORE)
        return false;
    uint64_t fingerprint = fingerprint_of(point->thread);
    unsigned matches = 0;
    for (uint32_t i = state.depth; i-- > searched->pure_start;) {
        const struct choice_point *earlier = &state.points[i];
        if (earlier->thread != point->thread || earlier->fingerprint != fingerprint ||
            is_postponed(earlier))
            continue;
        if (++matches == 1) *start = i;
        if (earlier == point || !point->tail_reads_memory || matches == 2) return true;
    }
    return false;
}

static bool step_and_run_on(struct choice_point *point, struct decision decision) {
    unsigned thread = point->thread;
    enum operation_kind kind = execution.threads[thread].operation->kind;
    uint64_t changes = execution.changes;
    state.search->has_timeouts |= execution.threads[thread].state == THREAD_SLEEPS;
    coarse_clock_prepare(&state.threads[thread].local.clock, thread);
    if (!execution_step(thread, decision)) return false;
    if (execution.changes != changes || kind == OP_STORE || kind == OP_WAKE)
        state.threads[thread].pure_start = state.depth;
    point->tail_reads_memory = run_to_choice_point(thread).read_memory;
    return true;
}

/* `is_newest` is about the write that was read, before a read-modify-write added one of its own. */
static void note_futile(struct choice_point *point, bool is_newest, uint32_t start) {
    if (point->is_spurious) return;
    point->may_postpone |= is_newest;
    if (!is_newest && point->has_futile_value) return;
    point->has_futile_value = true;
    point->futile_value = point->value;
    point->loop_start = start;
}

/* A round of one operation is taken back on the spot. A longer one has moved the thread to an
 * earlier point, so the next choice needs a new execution. */
static enum attempt attempt(struct choice_point *point, struct decision decision, bool is_replay) {
    const struct operation *operation = execution.threads[point->thread].operation;
    uint32_t here = state.depth - 1, start = 0;
    bool is_newest = !decision.write || !decision.write->newer;
    point->value = decision.write ? execution_value(operation, decision.write) : 0;
    point->is_spurious = decision.spurious;
    decision.is_known_allowed = is_replay;
    if (!is_replay && !decision.spurious && point->has_futile_value && point->loop_start < here &&
        point->futile_value == point->value) {
        note_futile(point, is_newest, point->loop_start);
        return ATTEMPT_REFUSED;
    }
    struct graph_mark mark;
    uint64_t trace_count = execution.trace.count;
    if (!is_replay) graph_set_mark(&mark, point->thread);
    if (!step_and_run_on(point, decision)) return ATTEMPT_REFUSED;
    if (is_replay || state.search->is_unreduced || !closes_loop(point, &start)) {
        state.used_spurious |= decision.spurious;
        state.search->has_spurious |= decision.spurious;
        return ATTEMPT_TAKEN;
    }
    note_futile(point, is_newest, start);
    if (start < here) return ATTEMPT_DROPPED;
    graph_undo(&mark);
    execution.trace.count = trace_count;
    return ATTEMPT_REFUSED;
}

/* A scenario's own accesses have no place in the code, and a loop is never cut at one of them. */
static bool has_gone_round_too_often(unsigned thread) {
    uintptr_t pc = execution.threads[thread].operation->pc;
    if (!pc) return false;
    uint32_t visits = 0;
    for (uint32_t i = state.threads[thread].call_start; i < state.depth; i++) {
        const struct choice_point *point = &state.points[i];
        visits += point->pc == pc && point->thread == thread && !is_postponed(point) && point->word;
    }
    return visits >= state.search->most_rounds;
}

static void add_point(unsigned thread, const struct choices *choices) {
    const struct searched_thread *searched = &state.threads[thread];
    const struct operation *operation = execution.threads[thread].operation;
    const struct location *location = choices->location;
    struct choice_point *point = &state.points[state.point_count++];
    bool is_futex = operation->kind == OP_WAIT || operation->kind == OP_WAKE;
    if (searched->since) {
        *point = state.points[searched->last_point];
        if (point->loop_start == searched->last_point) point->loop_start = state.depth;
    } else {
        *point = (struct choice_point){.pc = operation->pc,
                                       .thread = (uint8_t)thread,
                                       .reads = operation->kind != OP_STORE ||
                                                location->size != operation->size,
                                       .word = location ? location->address : NULL,
                                       .queue = is_futex ? operation->address : NULL,
                                       .address = operation->address,
                                       .size = operation->size};
        if (point->reads) point->fingerprint = fingerprint_of(thread);
    }
    point->choice = 0;
    point->choice_count = choices->count;
    point->may_postpone = !choices->has_newest;
    if (!state.search->is_unreduced)
        note_possible_write(state.points, state.point_count, choices->location, searched->since);
}

/* When the execution is run again, the futile round's plain reads must be there again too. */
static void repeat_futile_round(struct choice_point *point, const struct choices *choices) {
    const struct operation *operation = execution.threads[point->thread].operation;
    if (!point->has_futile_value || point->loop_start != state.depth - 1 || !choices->location ||
        !point->tail_reads_memory ||
        execution_value(operation, choices->location->newest) != point->futile_value)
        return;
    struct graph_mark mark;
    uint64_t trace_count = execution.trace.count;
    graph_set_mark(&mark, point->thread);
    step_and_run_on(point, (struct decision){0});
    if (execution.ending) return;
    graph_undo(&mark);
    execution.trace.count = trace_count;
}

static void choose(struct choice_point *point, const struct choices *choices) {
    struct searched_thread *searched = &state.threads[point->thread];
    bool is_replay = state.depth < state.point_count;
    if (is_postponed(point)) repeat_futile_round(point, choices);
    searched->since = 0;
    for (; !is_postponed(point); point->choice++) {
        enum attempt outcome = attempt(point, choices->at[point->choice], is_replay);
        state.is_dropped = outcome == ATTEMPT_DROPPED;
        if (outcome != ATTEMPT_REFUSED) return;
    }
    state.is_dropped = !point->may_postpone;
    searched->since = graph.next_stamp;
    searched->last_point = state.depth - 1;
}

static void visit_choice_point(unsigned thread) {
    static struct choices choices;
    struct searched_thread *searched = &state.threads[thread];
    const struct choice_point *known = &state.points[state.depth];
    bool is_new = state.depth == state.point_count;
    bool is_known = !is_new && known->thread == thread;
    if (!is_known && !searched->since && has_gone_round_too_often(thread)) {
        searched->local.stop = STOP_CUT;
        state.search->cut_pc = execution.threads[thread].operation->pc;
        return;
    }
    if (!list_choices(thread, searched->since, !state.used_spurious, &choices)) return;
    if (is_new) add_point(thread, &choices);
    struct choice_point *point = &state.points[state.depth++];
    if (point->thread != thread || point->pc != execution.threads[thread].operation->pc ||
        point->choice_count != choices.count || state.depth == MAX_EVENTS) {
        execution_end(ENDING_UNSUPPORTED, state.depth == MAX_EVENTS
                                              ? "one run has over 400,000 choices"
                                              : "it does not repeat itself when it is run again");
        return;
    }
    point->stamp = graph.next_stamp;
    point->tick = graph.ticks[thread];
    choose(point, &choices);
}

static bool can_move(unsigned thread) {
    struct searched_thread *searched = &state.threads[thread];
    const struct execution_thread *running = &execution.threads[thread];
    if (running->state == THREAD_WOKEN) searched->since = 0;
    if (searched->local.stop) return false;
    if (searched->since) return has_new_write(thread, searched->since);
    if (running->state == THREAD_SLEEPS) return running->operation->deadline_ns != NEVER;
    return execution_can_step(thread);
}

/* The unreduced search has a choice point for the thread too. */
static unsigned pick_any_thread(void) {
    unsigned movable[MAX_TRACKED_THREADS] = {0}, count = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (can_move(thread)) movable[count++] = thread;
    if (state.depth == state.point_count)
        state.points[state.point_count++] = (struct choice_point){.choice_count = count};
    return movable[state.points[state.depth++].choice];
}

static void run_threads(void) {
    for (unsigned thread = 0, stopped = 0; stopped < execution.thread_count;) {
        if (execution.ending || state.is_dropped) return;
        if (!can_move(thread)) {
            stopped++;
            thread = thread + 1 == execution.thread_count ? 0 : thread + 1;
            continue;
        }
        stopped = 0;
        if (state.search->is_unreduced) thread = pick_any_thread();
        if (is_choice_point(thread))
            visit_choice_point(thread);
        else
            run_to_choice_point(thread);
    }
}

/* Whether the postponed operation, and the rest of its loop, would read the same for ever. */
static bool is_stuck(unsigned thread) {
    const struct choice_point *last = &state.points[state.threads[thread].last_point];
    const struct operation *operation = execution.threads[thread].operation;
    memory_value newest = last->word ? memory_read(last->address, last->size) : 0;
    if (operation->retries) return newest != operation->expected;
    if (!last->has_futile_value || last->futile_value != newest) return false;
    for (const struct choice_point *point = &state.points[last->loop_start]; point < last; point++)
        if (point->thread == thread && !is_postponed(point) &&
            (point->is_spurious ||
             (point->word && point->value != memory_read(point->address, point->size))))
            return false;
    return true;
}

/* An execution that ends with a postponed operation that could go on is a part of another one. */
static void conclude(void) {
    unsigned unfinished = 0, spinning = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct searched_thread *searched = &state.threads[thread];
        if (searched->local.stop == STOP_CUT || (searched->since && !is_stuck(thread))) return;
        unfinished += execution.threads[thread].state != THREAD_ENDED;
        spinning += searched->since || searched->local.stop;
    }
    state.search->executions++;
    if (unfinished == 0 || execution.exited) {
        if (execution.exited) judge_exit(true);
        if (execution.subject->finish) execution.subject->finish();
        return;
    }
    execution_end(ENDING_HANG,
                  text(spinning
                           ? "deadlock: %s waiting on memory that no longer changes"
                           : "deadlock or lost wake-up: %s asleep, and nobody left to wake them",
                       text_counted(unfinished, "thread")));
}

static bool backtrack(void) {
    for (; state.point_count > 0; state.point_count--) {
        struct choice_point *point = &state.points[state.point_count - 1];
        if (point->choice + 1 < point->choice_count + point->may_postpone) {
            point->choice++;
            return true;
        }
    }
    return false;
}

void search_exhaustively(const struct subject *subject, enum memory_model memory,
                         struct search *search) {
    if (!state.points) state.points = (void *)map_near(0, (MAX_EVENTS + 2) * sizeof *state.points);
    uint64_t executions_before = search->executions;
    state.search = search;
    state.point_count = 0;
    fiber_world.seed = 0;
    fiber_world.library_spins = true;
    for (;;) {
        memset(state.threads, 0, sizeof state.threads);
        state.depth = 0;
        state.is_dropped = state.used_spurious = false;
        execution_begin(subject, memory);
        if (++search->attempts % ATTEMPTS_BETWEEN_CHECKS == 0) execution_check_time();
        run_threads();
        if (!execution.ending && !state.is_dropped) conclude();
        if (execution.ending == ENDING_RESTART) {
            state.point_count = 0;
            search->executions = executions_before;
        } else if (execution.ending || !backtrack()) {
            break;
        }
    }
    if (search->executions == executions_before && !search->cut_pc)
        execution_end(ENDING_UNSUPPORTED, "the search could follow no execution to its end");
}
