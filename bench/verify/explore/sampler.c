/* Picks threads and older writes at random, keeps time, and notices when nothing moves any more. */
#include "verify/explore/sampler.h"

#include "system/random.h"
#include "system/text.h"
#include "verify/explore/exit_faults.h"
#include "verify/explore/loops.h"
#include "verify/explore/repeats.h"
#include "verify/explore/steps.h"
#include "verify/explore/stranded.h"

enum {
    STEP_NS = 25,
    CLOCK_READ_NS = 200,
    LONGEST_HOLD_BACK_NS = 200000,
    LONGEST_SKIP_NS = 1000000
};
enum { MOST_PLAIN_STEPS_IN_A_ROW = 64, MOST_STALE_WRITES = 6, MOST_STALE_IDLE_STEPS = 12 };
enum { IDLE_STEPS_KEPT = 64, STEPS_BETWEEN_CHECKS = 256, MOST_DOUBLINGS = 20 };
enum { SLOW_PLACES_ONE_IN = 8, LONGEST_SLOW_NS = 300000, CODE_PAGE_BYTES = 4096 };
enum { ENOUGH_EVENTS = MAX_EVENTS / 8, SHORT_PATIENCE = 4, LONG_PATIENCE = 300 };
enum { STUCK_EVENTS = MAX_EVENTS * 3 / 4, EVENTS_PER_DOUBLING = 4096 };
enum { STUCK_STEPS = 2000000, LIVELOCK_CHANGES = 60000, LIVELOCK_CHANGES_PER_THREAD = 12000 };
enum { TURNS_BETWEEN_WATCHES = 16384, WATCHED_TURNS = 1024, TURNS_AFTER_EXIT = 2000 };
enum { MOST_PLAIN_STEPS = 200000000 };
enum { LIVELOCK_STEPS = 5000000, LIVELOCK_STEPS_PER_THREAD = 50000, MOST_PROGRAM_STEPS = 20000000 };

static struct sampler {
    struct schedule schedule;
    unsigned ready[MAX_EXPLORED_THREADS], ready_count; /* By priority. */
    bool is_ready[MAX_EXPLORED_THREADS];
    struct sleep sleeps[MAX_EXPLORED_THREADS]; /* `until_ns` is zero unless the thread sleeps. */
    uint64_t resume_at[MAX_EXPLORED_THREADS];
    uint32_t idle_since[MAX_EXPLORED_THREADS]; /* A stamp of the graph. */
    uint64_t salt, now, next_resume, step_ns, turns, steps, plain_steps, turns_after_exit;
    bool is_watching; /* For loops that cannot end. */

    bool has_run_enough; /* A lock that is slow but moving is left in the middle of its scenario. */

    /* The counts at the last check that found them changed. */
    struct {
        uint64_t count, turns, changes, events;
    } progress, change;
} sampler;

static uint32_t draw(uint32_t limit) {
    return random_below(&sampler.schedule.random, limit);
}

static bool chance(uint32_t one_in) {
    return one_in && draw(one_in) == 0;
}

uint64_t draw_any_length(uint64_t *random, uint64_t most) {
    uint32_t limit = (uint32_t)(most >> random_below(random, 12));
    return random_below(random, limit + 1);
}

struct schedule schedule_draw(uint64_t random, enum memory_model memory) {
    static const uint32_t turns[] = {4, 16, 64, 64}, hold_backs[] = {0, 6, 24, 100},
                          stales[] = {0, 2, 3, 8};
    struct schedule schedule = {0};
    schedule.policy = random_below(&random, 4) ? POLICY_PRIORITY : POLICY_UNIFORM;
    schedule.turn_ends_one_in = turns[random_below(&random, 4)];
    schedule.hold_back_one_in = hold_backs[random_below(&random, 4)];
    schedule.stale_one_in = stales[random_below(&random, 4)] * (memory == MEMORY_C11);
    schedule.spurious_one_in = random_below(&random, 4) ? 0 : 8;
    uint32_t patience = random_below(&random, 64);
    schedule.patience = patience == 0 ? UINT32_MAX : patience < 16 ? LONG_PATIENCE : SHORT_PATIENCE;
    schedule.slow_one_in = random_below(&random, 2) ? 0 : 2;
    schedule.random = random;
    return schedule;
}

/* With many threads and turns, a rare long stall lets the others go through several rounds. */
struct schedule schedule_for_crowd(struct schedule schedule) {
    schedule.hold_back_one_in = 0;
    schedule.slow_one_in = random_below(&schedule.random, 2) ? 16 : 40;
    if (random_below(&schedule.random, 4)) schedule.stale_one_in = 0;
    if (random_below(&schedule.random, 4)) schedule.turn_ends_one_in = 64;
    schedule.patience = random_below(&schedule.random, 8) ? SHORT_PATIENCE : LONG_PATIENCE;
    return schedule;
}

uint64_t sampled_steps(void) {
    return sampler.steps;
}

bool sampled_was_cut_short(void) {
    return sampler.has_run_enough;
}

/* It gets a random priority. */
static void make_ready(unsigned thread) {
    if (sampler.is_ready[thread]) return;
    unsigned place = draw(sampler.ready_count + 1);
    sampler.is_ready[thread] = true;
    sampler.sleeps[thread].until_ns = 0;
    sampler.resume_at[thread] = NEVER;
    sampler.ready[sampler.ready_count++] = sampler.ready[place];
    sampler.ready[place] = thread;
}

static void remove_from_ready(unsigned thread) {
    unsigned place = 0;
    while (sampler.ready[place] != thread) place++;
    for (sampler.ready_count--; place < sampler.ready_count; place++)
        sampler.ready[place] = sampler.ready[place + 1];
}

static void hold_until(unsigned thread, uint64_t time_ns) {
    remove_from_ready(thread);
    sampler.is_ready[thread] = false;
    sampler.resume_at[thread] = time_ns;
    if (time_ns < sampler.next_resume) sampler.next_resume = time_ns;
}

static void resume_due_threads(void) {
    sampler.next_resume = NEVER;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        if (execution.exited && sampler.sleeps[thread].until_ns) sampler.resume_at[thread] = NEVER;
        if (sampler.resume_at[thread] <= sampler.now) make_ready(thread);
        if (sampler.resume_at[thread] < sampler.next_resume)
            sampler.next_resume = sampler.resume_at[thread];
    }
}

static uint32_t idle_steps(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    return state->last_seen == execution.changes ? state->idle : 0;
}

static bool all_are_idle(void) {
    for (unsigned i = 0; i < sampler.ready_count; i++)
        if (idle_steps(sampler.ready[i]) <= sampler.schedule.patience) return false;
    return true;
}

/* A thread that is merely held back does not sleep. */
static bool all_sleep(void) {
    if (sampler.ready_count > 0) return false;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (!sampler.sleeps[thread].until_ns && execution.threads[thread].state != THREAD_ENDED)
            return false;
    return true;
}

/* Returns false when no thread will ever run again. */
static bool advance_time(void) {
    if (execution.subject->needless_wait && all_sleep())
        judge_sleepers(sampler.sleeps, sampler.now);
    if (execution.ending) return false;
    sampler.now += sampler.step_ns;
    if (sampler.next_resume == NEVER) return sampler.ready_count > 0;
    if (sampler.next_resume > sampler.now && all_are_idle()) {
        uint64_t skip = sampler.next_resume - sampler.now;
        sampler.now += sampler.ready_count > 0 && skip > LONGEST_SKIP_NS ? LONGEST_SKIP_NS : skip;
    }
    if (sampler.next_resume <= sampler.now) resume_due_threads();
    return true;
}

static unsigned count_unfinished(void) {
    unsigned count = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        count += execution.threads[thread].state != THREAD_ENDED;
    return count;
}

static enum looping weakest_looping(void) {
    enum looping weakest = sampler.next_resume == NEVER ? LOOPS_EXACTLY : LOOPS_WAITING;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if ((sampler.is_ready[thread] || loops_had_turn(thread)) && loops_verdict(thread) > weakest)
            weakest = loops_verdict(thread);
    return weakest;
}

/* A lock has no business looping for so long. A program may, so it must be seen to wait. */
static bool is_stuck(uint64_t idle_events) {
    uint64_t quiet_turns = sampler.turns - sampler.change.turns;
    bool is_overdue = quiet_turns > STUCK_STEPS || idle_events > STUCK_EVENTS;
    bool was_watching = sampler.is_watching;
    if (is_overdue && !execution.subject->is_program) return true;
    sampler.is_watching =
        quiet_turns % TURNS_BETWEEN_WATCHES >= TURNS_BETWEEN_WATCHES - WATCHED_TURNS;
    if (sampler.is_watching && !was_watching) loops_begin_watch();
    return was_watching && !sampler.is_watching && quiet_turns > 0 &&
           weakest_looping() <= (is_overdue ? LOOPS_WAITING : LOOPS_EXACTLY);
}

/* The longer nothing has been achieved, the faster time passes. So a long sleep, or a spin until
 * some distant time, is over before it could be taken for a hang. */
static void watch_progress(void) {
    uint64_t turns = sampler.turns, threads = execution.thread_count;
    if (turns % (64 * STEPS_BETWEEN_CHECKS) == 0) execution_check_time();
    if (sampler.change.count != execution.changes) {
        sampler.change.count = execution.changes;
        sampler.change.turns = turns;
        sampler.change.events = graph.count;
    }
    if (sampler.progress.count != execution.progress) {
        sampler.progress.count = execution.progress;
        sampler.progress.turns = turns;
        sampler.progress.changes = execution.changes;
        sampler.has_run_enough = !execution.subject->is_program && graph.count > ENOUGH_EVENTS;
    }
    uint64_t stalled = turns - sampler.progress.turns;
    bool is_program = execution.subject->is_program;
    uint64_t doublings = stalled / (is_program ? 16384 : 2048 + 128 * threads);
    /* Waiters that spin with read-modify-writes learn of each other, so their events are kept. */
    uint64_t idle_events = graph.count - sampler.change.events;
    if (doublings < idle_events / EVENTS_PER_DOUBLING)
        doublings = idle_events / EVENTS_PER_DOUBLING;
    sampler.step_ns = (uint64_t)STEP_NS
                      << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
    if (is_stuck(idle_events))
        execution_end(ENDING_HANG, text("deadlock: %s spinning on memory that no longer changes",
                                        text_counted(count_unfinished(), "thread")));
    else if (is_program && (turns > MOST_PROGRAM_STEPS || sampler.plain_steps > MOST_PLAIN_STEPS))
        execution_end(ENDING_UNSUPPORTED, "one run takes over 20 million steps");
    else if (!is_program && (execution.changes - sampler.progress.changes >
                                 LIVELOCK_CHANGES + LIVELOCK_CHANGES_PER_THREAD * threads ||
                             stalled > LIVELOCK_STEPS + LIVELOCK_STEPS_PER_THREAD * threads))
        execution_end(ENDING_HANG, text("livelock: %s busy, and none gets the lock",
                                        text_counted(count_unfinished(), "thread")));
}

static bool is_atomic_access(const struct operation *operation) {
    return operation->kind >= OP_LOAD && operation->kind <= OP_SWAP;
}

/* A thread that has been spinning reads the newest write, so a hang is never just a stale read. */
static struct decision decide(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    const struct operation *operation = state->operation;
    struct decision decision = {0};
    bool begins_wait = operation->kind == OP_WAIT && state->state == THREAD_RUNS;
    if (begins_wait || operation->is_weak)
        decision.spurious = chance(sampler.schedule.spurious_one_in);
    if (operation->kind == OP_WAKE || (decision.spurious && operation->is_interruptible))
        decision.variant = random_next(&sampler.schedule.random);
    if (!(begins_wait || is_atomic_access(operation)) || !chance(sampler.schedule.stale_one_in) ||
        idle_steps(thread) > MOST_STALE_IDLE_STEPS)
        return decision;
    struct event *writes[MOST_STALE_WRITES + 1];
    struct location *location = execution_location(thread);
    unsigned count =
        location ? execution_candidates(thread, location, writes, MOST_STALE_WRITES + 1) : 0;
    if (count > 1) decision.write = writes[1 + draw(count - 1)];
    return decision;
}

static void step_once(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    uint32_t idle = idle_steps(thread);
    if (idle == 0) sampler.idle_since[thread] = graph.next_stamp;
    if (idle > IDLE_STEPS_KEPT && execution.memory != MEMORY_UNTRACKED &&
        operation->kind != OP_STORE) {
        step_forgetting_repeats(thread, sampler.idle_since[thread]);
        return;
    }
    struct decision decision = decide(thread);
    if (execution.ending || execution_step(thread, decision)) return;
    decision.write = NULL;
    execution_step(thread, decision);
}

/* Where memory is tracked, plain accesses need no switch, since a race between them is noticed in
 * any order. Elsewhere only those to the thread's own stack, and reads, run on without one. */
static void run_plain_accesses(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    for (int i = 0; i < MOST_PLAIN_STEPS_IN_A_ROW && !execution.ending; i++) {
        if (operation->kind != OP_READ && operation->kind != OP_WRITE) return;
        if (operation->kind == OP_WRITE && execution.memory == MEMORY_UNTRACKED &&
            !fiber_stack_holds(thread, operation->address))
            return;
        execution_step(thread, (struct decision){0});
        sampler.plain_steps++;
    }
}

static void after_step(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    if (state->state == THREAD_SLEEPS) {
        hold_until(thread, state->operation->deadline_ns);
        sampler.sleeps[thread] =
            (struct sleep){state->operation->deadline_ns, state->operation->pc};
        return;
    }
    if (!execution_can_step(thread)) hold_until(thread, NEVER);
    if (state->state != THREAD_ENDED) return;
    execution.progress++;
    for (unsigned other = 0; other < execution.thread_count; other++)
        if (execution.threads[other].operation->kind == OP_JOIN && execution_can_step(other))
            make_ready(other);
}

static uint64_t hold_back_ns(unsigned thread, uintptr_t pc) {
    const struct schedule *schedule = &sampler.schedule;
    if (idle_steps(thread) >= 2) return 0;
    bool is_slow_place =
        pc && mix_bits(sampler.salt + pc % CODE_PAGE_BYTES) % SLOW_PLACES_ONE_IN == 0;
    if (is_slow_place && chance(schedule->slow_one_in)) return draw(LONGEST_SLOW_NS);
    if (!chance(schedule->hold_back_one_in)) return 0;
    return draw_any_length(&sampler.schedule.random, LONGEST_HOLD_BACK_NS);
}

/* A waiter that is woken, but runs only when its time is up, must not swallow the wake-up. */
static void enable(unsigned thread) {
    uint64_t deadline_ns = sampler.sleeps[thread].until_ns;
    make_ready(thread);
    if (deadline_ns > sampler.now && deadline_ns - sampler.now <= LONGEST_HOLD_BACK_NS &&
        sampler.schedule.hold_back_one_in && chance(2))
        hold_until(thread, deadline_ns);
}

static bool interrupts_sleep(struct operation *sleep) {
    if (!sleep->is_interruptible || !chance(sampler.schedule.spurious_one_in)) return false;
    sleep->result = WAIT_INTERRUPTED;
    return true;
}

/* A sleep is stepped at once, with the clock at its end, and the thread is then held until then. */
static void take_turn(unsigned thread) {
    struct operation *operation = execution.threads[thread].operation;
    enum operation_kind kind = operation->kind;
    uint64_t until = kind == OP_SLEEP && !interrupts_sleep(operation) ? operation->deadline_ns : 0;
    uintptr_t pc = operation->pc;
    if (kind == OP_CLOCK) sampler.now += CLOCK_READ_NS;
    fiber_world.now_ns = until > sampler.now && until != NEVER ? until : sampler.now;
    sampler.steps += operation->pc != 0;
    step_once(thread);
    for (unsigned i = 0; i < execution.enabled_count; i++) enable(execution.enabled[i]);
    if (until <= sampler.now) run_plain_accesses(thread);
    if (sampler.is_watching) loops_note_turn(thread, kind);
    after_step(thread);
    if (!sampler.is_ready[thread]) return;
    if (until > sampler.now)
        sampler.sleeps[thread] = (struct sleep){until, pc, .is_nap = true};
    else
        until = sampler.now + hold_back_ns(thread, pc);
    if (until > sampler.now) {
        hold_until(thread, until);
    } else if (sampler.schedule.policy == POLICY_PRIORITY &&
               (kind == OP_PAUSE || kind == OP_YIELD ||
                idle_steps(thread) > sampler.schedule.patience ||
                chance(sampler.schedule.turn_ends_one_in))) {
        remove_from_ready(thread);
        sampler.ready[sampler.ready_count++] = thread;
    }
}

/* After an exit the other threads go on for a while, but no sleep ends any more. */
static void run_threads(void) {
    while (!execution.ending && advance_time()) {
        if (execution.exited && ++sampler.turns_after_exit > TURNS_AFTER_EXIT) break;
        if (sampler.ready_count == 0) continue;
        bool uniform = sampler.schedule.policy == POLICY_UNIFORM;
        unsigned thread = sampler.ready[uniform ? draw(sampler.ready_count) : 0];
        if (execution.threads[thread].state == THREAD_SLEEPS || execution_can_step(thread))
            take_turn(thread);
        else
            after_step(thread);
        if (++sampler.turns % STEPS_BETWEEN_CHECKS == 0) watch_progress();
        if (sampler.has_run_enough) return;
    }
    if (!execution.ending && execution.exited) judge_exit(false);
    if (execution.ending || execution.exited || count_unfinished() == 0) return;
    execution_end(ENDING_HANG,
                  text("deadlock or lost wake-up: %s asleep, and nobody left to wake them",
                       text_counted(count_unfinished(), "thread")));
}

void sample(const struct subject *subject, enum memory_model memory, struct schedule schedule) {
    lessons_forget();
    do {
        memset(&sampler, 0, sizeof sampler);
        sampler.schedule = schedule;
        sampler.next_resume = NEVER;
        sampler.step_ns = STEP_NS;
        sampler.salt = mix_bits(schedule.random);
        fiber_world.seed = schedule.random;
        fiber_world.library_spins = false;
        execution_begin(subject, memory);
        for (unsigned thread = 0; thread < execution.thread_count; thread++) make_ready(thread);
        run_threads();
    } while (execution.ending == ENDING_RESTART);
    if (!execution.ending && !sampler.has_run_enough && subject->finish) subject->finish();
}
