/* Calls `execute` on the stage, and checks the invariant in each section and after each return. */
#include "kinds/combining/body.h"

#include <stdio.h>

/* An item for each instance is followed by one for each thread's argument and result. */
enum { MOST_INSTANCES = 2, FIRST_CALLER_ITEM = MOST_INSTANCES };

enum progress { NOT_ASKED, ASKED, BEGUN, ENDED };

/* A thread uses its two requests in turn, and each has a function of its own. So it shows when a
 * lock runs an earlier call again, or mixes the halves of two calls. */
static struct caller {
    struct request {
        alignas(LB_CACHE_LINE) _Atomic enum progress progress;
        struct use use;
        void (*inside)(unsigned caller);
    } requests[2];
    unsigned calls;
} callers[MAX_STAGE_THREADS];

static struct holders running[MOST_INSTANCES];
static char entering[MAX_STAGE_THREADS][40]; /* These are the words for a trace. */

void combining_reset(void) {
    stage_clear(running, sizeof running);
    stage_clear(callers, stage->locks->threads * sizeof *callers);
    for (unsigned thread = 0; thread < stage->locks->threads; thread++)
        if (!*entering[thread])
            snprintf(entering[thread], sizeof *entering, "ENTERS thread %u's section", thread);
}

const char *combining_name_item(size_t item) {
    return item < FIRST_CALLER_ITEM ? NULL : "a section's argument or result";
}

static unsigned latest_index(unsigned thread) {
    return (thread + callers[thread].calls) % 2;
}

static enum progress progress_of(unsigned thread) {
    return atomic_load_explicit(&callers[thread].requests[latest_index(thread)].progress,
                                memory_order_relaxed);
}

static enum progress move_on(struct request *request, enum progress progress) {
    return atomic_exchange_explicit(&request->progress, progress, memory_order_relaxed);
}

/* Returns a thread whose use of the caller's argument and result may still be going on. */
static int use_argument(unsigned caller) {
    int unseen = stage->engine->begin_access(FIRST_CALLER_ITEM + caller, true);
    stage->engine->end_access(FIRST_CALLER_ITEM + caller, true);
    return unseen;
}

/* A thread that runs sections may wake their callers only when it has run them all. */
static const char *reason_to_go_on(const struct thread_call *call) {
    for (size_t i = 0; i < MOST_INSTANCES; i++)
        if (running[i].readers_and_writers) return NULL;
    return progress_of((unsigned)(call - stage->calls)) == ENDED ? "its section has run"
                                                                 : "no section is running";
}

static void check_order_of_arrival(struct use use) {
    if (!stage->knows_order || !stage->locks->lock.fifo) return;
    for (unsigned other = 0; other < stage->locks->threads; other++) {
        const struct thread_call *call = &stage->calls[other];
        if (call->waits_since && call->waits_since < stage->calls[use.thread].began_at &&
            call->instance == use.instance && progress_of(other) == ASKED)
            stage_end(ERROR_LOCK_FAILED,
                      "false FIFO claim: thread %u's section overtook that of thread %u, which "
                      "was waiting before it came",
                      use.thread, other);
    }
}

static unsigned caller_of(const void *argument, unsigned index) {
    uintptr_t thread = ((uintptr_t)argument - (uintptr_t)callers) / sizeof *callers;
    if (thread >= stage->locks->threads || argument != &callers[thread].requests[index])
        stage_end(ERROR_LOCK_FAILED, "a section was run with an argument that is not its own");
    return (unsigned)thread;
}

/* An overlap is looked for first, because a race would be blamed on a memory order. */
static void enter_section(struct request *request, unsigned caller) {
    stage->engine->step(entering[caller]);
    if (move_on(request, BEGUN) != ASKED)
        stage_end(ERROR_LOCK_FAILED, "a section of thread %u ran twice", caller);
    const char *overlap = holders_enter(&running[request->use.instance], false, 1);
    if (overlap) stage_end(ERROR_LOCK_FAILED, "broken exclusion: two sections ran at once");
    check_order_of_arrival(request->use);
    int unseen = stage->engine->begin_access(request->use.instance, true);
    if (unseen != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "broken exclusion: a thread begins a section without having seen thread %d end "
                  "one",
                  unseen);
    if (use_argument(caller) != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "a thread runs thread %u's section without having seen it ask for that", caller);
}

static void run_section(void *argument, unsigned index) {
    unsigned caller = caller_of(argument, index);
    struct request *request = argument;
    enter_section(request, caller);
    size_t instance = request->use.instance;
    if (request->inside) request->inside(caller);
    stage->engine->step("leaves the section");
    use_argument(caller);
    stage->engine->end_access(instance, true);
    holders_leave(&running[instance], false);
    move_on(request, ENDED);
}

static void run_first_request(void *argument) {
    run_section(argument, 0);
}

static void run_second_request(void *argument) {
    run_section(argument, 1);
}

static void check_return(struct request *request, unsigned thread) {
    stage->engine->step("RETURNS from execute");
    enum progress progress = move_on(request, NOT_ASKED);
    if (progress != ENDED)
        stage_end(ERROR_LOCK_FAILED, "execute returned to thread %u before its section had %s",
                  thread, progress == ASKED ? "run" : "ended");
    if (use_argument(thread) != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "execute can return to thread %u before its section has ended: it has read "
                  "nothing that follows the end",
                  thread);
}

void combining_execute(struct use use, void (*inside)(unsigned caller)) {
    const struct lock_set *set = stage->locks;
    callers[use.thread].calls++;
    unsigned index = latest_index(use.thread);
    struct request *request = &callers[use.thread].requests[index];
    request->use = use;
    request->inside = inside;
    use_argument(use.thread);
    move_on(request, ASKED);
    struct thread_call *call = stage_begin_call(use.thread, "execute", NO_DEADLINE);
    call->instance = use.instance;
    call->need_not_wait = reason_to_go_on;
    set->lock.execute(lock_at(set, use.instance), self_at(set, use.thread, use.instance),
                      index == 0 ? run_first_request : run_second_request, request);
    stage_end_call(use.thread, true);
    check_return(request, use.thread);
}

static void linger(unsigned caller) {
    stage_delay(DELAY_INSIDE);
}

void combining_take_turn(struct use use) {
    combining_execute(use, linger);
}

void combining_take_turns(unsigned thread) {
    unsigned turn = 0, turns = stage_turns(), instances = (unsigned)stage->locks->count;
    do {
        combining_take_turn(
            (struct use){thread, .instance = instances > 1 ? stage_draw(instances) : 0});
        stage_delay(DELAY_BETWEEN);
    } while (++turn < turns && stage->engine->has_time());
}

const struct scenario combining_under_sanitizer = {
    .body = combining_take_turns, .threads = 3, .turns = UNTIL_TIME_IS_UP};
