/* A depth-first search over choice points, which runs each execution again from its start.
 *
 * A choice that completes a futile round of a loop is taken back, and the thread waits for a new
 * write instead. It hangs if none comes and it has read only newest values. */
#include "verify/explore/exhaustive.h"

#include "simulator/library.h"
#include "system/text.h"
#include "verify/explore/choosing.h"
#include "verify/explore/exit_faults.h"
#include "verify/explore/merging.h"
#include "verify/explore/moves.h"
#include "verify/explore/symmetry.h"
#include "verify/explore/twins.h"

/* Twins are checked early too, so that little is lost if the search must start again. */
enum { ATTEMPTS_BETWEEN_CHECKS = 8, FIRST_TWIN_CHECK = 100, GROWTH_BETWEEN_TWIN_CHECKS = 3 };

/* A scenario's own accesses have no place in the code, and a loop is never cut at one of them. */
static bool has_gone_round_too_often(unsigned thread) {
    uintptr_t pc = execution.threads[thread].operation->pc;
    if (!pc) return false;
    uint32_t visits = 0;
    for (uint32_t i = path.threads[thread].call_start; i < path.depth; i++) {
        const struct choice_point *point = &path.points[i];
        visits += point->pc == pc && is_step_of(point, thread) &&
                  (point->word || point->kind == OP_CLOCK);
    }
    return visits >= path.search->most_rounds;
}

static bool is_scanning(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    for (uint32_t i = path.threads[thread].call_start; i < path.depth; i++)
        if (is_step_of(&path.points[i], thread) && path.points[i].address == operation->address)
            return false;
    return operation->kind == OP_LOAD &&
           library_file_address((uintptr_t)operation->address, &(uint64_t){0});
}

/* A loop may end after all, if it is known for a scan, or if the clock does nothing but leap. */
static void cut_thread(unsigned thread) {
    uintptr_t pc = execution.threads[thread].operation->pc;
    struct site *site = habits_of_site(pc);
    path.threads[thread].stop = STOP_CUT;
    if (!site->scans && is_scanning(thread)) {
        site->scans = habits.has_scans = true;
        execution_end(ENDING_RESTART, NULL);
    } else if (path.search->clock_pc && !habits.has_one_clock) {
        habits.has_one_clock = true;
        execution_end(ENDING_RESTART, NULL);
    } else {
        path.search->cut_pc = pc;
    }
}

static bool can_move(unsigned thread) {
    struct searched_thread *searched = &path.threads[thread];
    const struct execution_thread *running = &execution.threads[thread];
    if (running->state == THREAD_WOKEN) searched->since = 0;
    if (searched->stop || symmetry_holds_back(thread)) return false;
    if (searched->since) return has_new_write(thread, searched->since);
    if (running->state == THREAD_SLEEPS) return running->operation->deadline_ns != NEVER;
    return execution_can_step(thread);
}

static bool moves_alone(unsigned thread) {
    for (unsigned other = 0; other < execution.thread_count; other++)
        if (other != thread && can_move(other)) return false;
    return true;
}

static struct choice_point *add_point(unsigned thread, const struct choices *choices) {
    const struct searched_thread *searched = &path.threads[thread];
    const struct operation *operation = execution.threads[thread].operation;
    const struct location *location = choices->location;
    struct choice_point *point = &path.points[path.point_count++];
    bool is_futex = operation->kind == OP_WAIT || operation->kind == OP_WAKE;
    *point = (struct choice_point){.pc = operation->pc,
                                   .choice_count = choices->count,
                                   .thread = (uint8_t)thread,
                                   .kind = operation->kind,
                                   .reads = operation->kind != OP_STORE ||
                                            location->size != operation->size,
                                   .may_postpone = !choices->has_newest,
                                   .word = location ? location->address : NULL,
                                   .location = location,
                                   .queue = is_futex ? operation->address : NULL,
                                   .address = operation->address,
                                   .size = operation->size,
                                   .state = searched->state};
    point->is_alone = !path.search->is_unreduced && moves_alone(thread);
    rounds_arrive(point);
    if (!searched->since) return point;
    const struct choice_point *postponed = &path.points[searched->last_point];
    point->has_futile_value = postponed->has_futile_value;
    point->futile_value = postponed->futile_value;
    point->loop_start =
        postponed->loop_start == searched->last_point ? path.depth : postponed->loop_start;
    return point;
}

/* Returns false if all that can follow is known. */
static bool reach_new_point(unsigned thread, const struct choices *choices) {
    struct choice_point *point = add_point(thread, choices);
    if (path.search->is_unreduced) return true;
    note_possible_write(path.points, path.point_count, choices->location,
                        path.threads[thread].since);
    if (!path.search->merges_states || !merging_arrive(point)) return true;
    path.point_count--;
    path.is_dropped = true;
    return false;
}

static void visit_choice_point(unsigned thread) {
    static struct choices choices;
    struct searched_thread *searched = &path.threads[thread];
    struct choice_point *point = &path.points[path.depth];
    bool is_new = path.depth == path.point_count;
    bool is_known = !is_new && point->thread == thread && point->site;
    if (!is_known && !searched->since && has_gone_round_too_often(thread)) {
        cut_thread(thread);
        return;
    }
    if (!list_choices(thread, searched->since, !path.used_spurious, &choices)) return;
    if (is_new && !reach_new_point(thread, &choices)) return;
    path.depth++;
    if (point->thread != thread || point->pc != execution.threads[thread].operation->pc ||
        point->choice_count != choices.count || path.depth == MAX_EVENTS) {
        execution_end(ENDING_UNSUPPORTED, path.depth == MAX_EVENTS
                                              ? "one run has over 400,000 choices"
                                              : DOES_NOT_REPEAT);
        return;
    }
    point->location = choices.location;
    point->stamp = graph.next_stamp;
    point->tick = graph.ticks[thread];
    choose(point, &choices);
}

/* The unreduced search has a choice point for the thread too. */
static unsigned pick_any_thread(void) {
    unsigned movable[MAX_TRACKED_THREADS] = {0}, count = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (can_move(thread)) movable[count++] = thread;
    if (path.depth == path.point_count)
        path.points[path.point_count++] = (struct choice_point){.choice_count = count};
    return movable[path.points[path.depth++].choice];
}

static void move_thread(unsigned thread) {
    path.moves++;
    path.has_written = false;
    if (!path.threads[thread].state && (path.depth == path.point_count || habits.shares_stacks))
        path.threads[thread].state = moves_name_state(thread);
    if (is_choice_point(thread))
        visit_choice_point(thread);
    else
        move_without_choice(thread);
    if (path.on_visit && path.moves == path.last_visited) execution_end(ENDING_RESTART, NULL);
}

/* A program's threads that write all get their turn before a postponed one is tried again. Those
 * that only read go last, when they have no writes left to wait for. */
static unsigned next_of_program(void) {
    for (unsigned place = 0; place < execution.thread_count; place++) {
        unsigned thread = execution_thread_at(place);
        if (habits.writing_threads >> place & 1 && !path.threads[thread].since && can_move(thread))
            return place;
    }
    return 0;
}

/* With a lock, the next thread gets its turn after each write, so that few writes pile up unread,
 * and more executions come to the same state. A program's threads rather run as far as they can.
 *
 * Either way, a thread that goes to sleep comes to its timeout before a wake-up can take that away.
 */
static void run_threads(void) {
    bool is_program = execution.subject->is_program;
    for (unsigned place = 0, stopped = 0; stopped <= execution.thread_count;) {
        if (execution.ending || path.is_dropped) return;
        bool moves = can_move(execution_thread_at(place));
        stopped = moves ? 0 : stopped + 1;
        if (moves && path.search->is_unreduced) place = pick_any_thread();
        if (moves) move_thread(execution_thread_at(place));
        if (is_program && stopped == 1)
            place = next_of_program();
        else if (!moves || (path.has_written && !is_program))
            place = place + 1 == execution.thread_count ? 0 : place + 1;
    }
}

/* An execution that ends with a postponed operation that could go on is a part of another one. */
static void conclude(void) {
    unsigned unfinished = 0, spinning = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct searched_thread *searched = &path.threads[thread];
        if (searched->stop == STOP_CUT || (searched->since && !is_stuck(thread))) return;
        unfinished += execution.threads[thread].state != THREAD_ENDED;
        spinning += searched->since || searched->stop;
    }
    search_count(path.search, 1);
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
    for (; path.point_count > 0; path.point_count--) {
        struct choice_point *point = &path.points[path.point_count - 1];
        if (point->choice + 1 < point->choice_count + point->may_postpone) {
            point->choice++;
            return true;
        }
        if (path.search->merges_states) merging_leave(point);
    }
    return false;
}

static const struct subject *searched_subject;
static enum memory_model searched_memory;

static void run_execution(void) {
    memset(path.threads, 0, sizeof path.threads);
    path.depth = path.moves = 0;
    path.is_dropped = path.must_repeat = path.used_spurious = false;
    execution_begin(searched_subject, searched_memory);
    run_threads();
    execution.on_resume = NULL;
}

static bool has_cut_thread(void) {
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (path.threads[thread].stop == STOP_CUT) return true;
    return false;
}

static void check_assumptions(bool is_final) {
    if (habits.has_late_writer) execution_end(ENDING_RESTART, NULL);
    if (!execution.ending) twins_check(is_final);
    if (!execution.ending) symmetry_check();
}

/* It leaves ENDING_RESTART if it has learned something that it needed from the start. */
static void search_from_start(void) {
    struct search *search = path.search;
    uint64_t next_twin_check = FIRST_TWIN_CHECK;
    path.point_count = 0;
    habits.has_late_writer = false;
    merging_reset();
    moves_reset();
    rounds_reset();
    for (uint64_t attempts = 1;; attempts++) {
        run_execution();
        if (!execution.ending && !path.is_dropped) conclude();
        if (++search->attempts % ATTEMPTS_BETWEEN_CHECKS == 0) execution_check_time();
        if (has_cut_thread()) merging_spoil_path();
        if (execution.ending || (search->stops_at_cut && search->cut_pc)) return;
        bool is_over = !path.must_repeat && !backtrack();
        if (is_over || attempts == next_twin_check) check_assumptions(is_over);
        if (!is_over && attempts == search->symmetry_after && habits.symmetry == SYMMETRY_UNTRIED) {
            habits.symmetry = SYMMETRY_ASSUMED;
            execution_end(ENDING_RESTART, NULL);
        }
        if (is_over || execution.ending) return;
        if (attempts == next_twin_check) next_twin_check *= GROWTH_BETWEEN_TWIN_CHECKS;
    }
}

void search_exhaustively(const struct subject *subject, enum memory_model memory,
                         struct search *search) {
    if (!path.points) path.points = (void *)map_near(0, (MAX_EVENTS + 2) * sizeof *path.points);
    if (search->attempts == 0) habits_forget();
    search->follows_every_round |= search->is_unreduced;
    const struct search before = *search;
    searched_subject = subject;
    searched_memory = memory;
    path.search = search;
    path.run = run_execution;
    fiber_world.seed = 0;
    fiber_world.library_spins = true;
    do {
        search->executions = before.executions;
        search->cut_pc = before.cut_pc;
        search_from_start();
    } while (execution.ending == ENDING_RESTART);
    search->is_symmetric = habits.symmetry == SYMMETRY_ASSUMED;
    search->has_one_clock = search->clock_pc && habits.has_one_clock;
    if (search->executions == before.executions && search->executions != UINT64_MAX &&
        !search->cut_pc)
        execution_end(ENDING_UNSUPPORTED, "the search could follow no execution to its end");
}
