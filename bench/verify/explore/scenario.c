/* The bodies of the threads in each shape of scenario. They run on fibers. */
#include "verify/explore/scenario.h"

#include "system/clock.h"
#include "system/random.h"
#include "verify/explore/lock_subject.h"
#include "verify/explore/sampler.h"

#include <math.h>

enum { MOST_SHORT_THREADS = 4, FEW_TURNS = 3, MOST_NUMA_NODES = 3, LONGEST_STAY_NS = 200000 };
enum {
    LEAST_CROWD = 5,
    MOST_CROWD = 7,
    CROWD_TURNS = 24,
    CROWD_STAY_NS = 30000,
    CROWD_REST_NS = 8000
};
enum { LEAST_CONTENDED_USES = 256, CONTENDED_USES_PER_THREAD = 4 };
enum { MANY_USES = (1 << 16) + 64, MOST_FAILURES_IN_A_ROW = 200 };

static struct scenario scenario;
static enum way ways[WAYS];
static unsigned way_count;

/* It starts afresh with each execution. */
static struct play {
    uint64_t random, uses;
    double steps_per_acquisition;
    uint32_t first_is_inside, readers_have_met; /* Each is a futex word that goes from 0 to 1. */
} play;

static uint32_t draw(uint32_t limit) {
    return random_below(&play.random, limit);
}

unsigned scenario_ways(const struct lb_lock *lock, bool with_timed, enum way offered[WAYS]) {
    unsigned count = 0;
    for (enum way way = WAY_PLAIN; way < WAYS; way++)
        if (lock_offers(lock, way) && (with_timed || way != WAY_TIMED)) offered[count++] = way;
    return count;
}

/* Half of all acquisitions are of the kinds that cannot fail, since those are the ones that hang.
 */
static enum way any_way(unsigned thread, unsigned turn) {
    if (scenario.is_fixed) {
        uint64_t digits = scenario.mix;
        for (unsigned i = 0; i < thread * scenario.turns + turn; i++) digits /= way_count;
        return ways[digits % way_count];
    }
    enum way way = ways[draw(way_count)];
    if (!way_may_fail(way) || draw(2)) return way;
    return way_is_shared(way) ? WAY_SHARED : WAY_PLAIN;
}

static struct lock_use use_of(unsigned thread, size_t index, enum way way) {
    return (struct lock_use){subject_locks(), thread, index, way};
}

static uint64_t near_deadline(void) {
    return fiber_world.now_ns + draw_any_length(&play.random, LONGEST_STAY_NS);
}

/* A deadline that is a day away rescues nobody before the execution is taken to hang. */
static uint64_t deadline_for(enum way way) {
    if (way != WAY_TIMED) return NEVER;
    return draw(4) == 0 ? fiber_world.now_ns + SECOND * 60 * 60 * 24 : near_deadline();
}

static bool acquire(struct lock_use use) {
    return subject_acquire(use, deadline_for(use.way));
}

static void sleep_for(uint64_t duration_ns) {
    fiber_perform(
        &(struct operation){.kind = OP_SLEEP, .deadline_ns = fiber_world.now_ns + duration_ns});
}

/* In a crowd, a holder stays long enough for the others to queue up, and is soon back. */
static void linger(void) {
    sleep_for(scenario.is_crowded ? draw(CROWD_STAY_NS)
                                  : draw_any_length(&play.random, LONGEST_STAY_NS));
}

static void rest_sometimes(void) {
    if (!scenario.rests_one_in || draw(scenario.rests_one_in) != 0) return;
    sleep_for(scenario.is_crowded ? draw(CROWD_REST_NS)
                                  : draw_any_length(&play.random, LONGEST_STAY_NS));
}

static void linger_sometimes(void) {
    if (scenario.lingers_one_in && draw(scenario.lingers_one_in) == 0) linger();
}

static bool take_turn(struct lock_use use) {
    if (!acquire(use)) return false;
    linger_sometimes();
    subject_release(use);
    return true;
}

static unsigned count_turns(void) {
    return scenario.is_fixed || scenario.is_crowded ? scenario.turns : 1 + draw(scenario.turns);
}

static void take_turns(unsigned thread) {
    for (unsigned turn = 0, turns = count_turns(); turn < turns; turn++) {
        take_turn(use_of(thread, 0, any_way(thread, turn)));
        rest_sometimes();
    }
}

/* The first lock is always taken first, and either is released first. */
static void hold_both(unsigned thread) {
    struct lock_use uses[] = {use_of(thread, 0, any_way(thread, 0)),
                              use_of(thread, 1, any_way(thread, 0))};
    if (!acquire(uses[0])) return;
    if (!acquire(uses[1])) {
        subject_release(uses[0]);
        return;
    }
    linger_sometimes();
    unsigned first = draw(2);
    subject_release(uses[first]);
    linger_sometimes();
    subject_release(uses[!first]);
}

static void use_two_locks(unsigned thread) {
    for (unsigned turn = 0, turns = count_turns(); turn < turns; turn++) {
        unsigned which = draw(4);
        if (which < 2)
            take_turn(use_of(thread, which, any_way(thread, turn)));
        else
            hold_both(thread);
    }
}

static void take_permit(unsigned thread) {
    enum way way = any_way(thread, 0);
    if (way_is_shared(way) || !subject_take_permit(use_of(thread, 0, way), deadline_for(way)))
        subject_take_permit(use_of(thread, 0, WAY_PLAIN), NEVER);
}

/* No later release can make up for a lost wake-up here. */
static void pass_permits(unsigned thread) {
    if (thread > 0) {
        take_permit(thread);
        return;
    }
    linger();
    for (unsigned left = scenario.threads - 1; left > 0;) {
        unsigned permits = draw(4) == 0 ? left : 1;
        left -= permits;
        subject_give_permits(thread, permits);
        linger_sometimes();
    }
}

static void await_flag(uint32_t *flag) {
    struct operation wait = {
        .kind = OP_WAIT, .address = flag, .size = sizeof *flag, .deadline_ns = NEVER, .mask = 1};
    while (!*flag) fiber_perform(&wait);
}

static void raise_flag(uint32_t *flag) {
    *flag = 1;
    fiber_perform(
        &(struct operation){.kind = OP_WAKE, .address = flag, .operand = INT32_MAX, .mask = 1});
}

/* The writer is inside before any reader asks, so that no lock may put it between the two. */
static void let_readers_meet(unsigned thread) {
    struct lock_use use = use_of(thread, 0, thread == 0 ? WAY_PLAIN : WAY_SHARED);
    if (thread > 0) await_flag(&play.first_is_inside);
    subject_acquire(use, NEVER);
    if (thread == 0) {
        raise_flag(&play.first_is_inside);
        linger_sometimes();
    } else if (++play.uses == 2) {
        raise_flag(&play.readers_have_met);
    } else {
        await_flag(&play.readers_have_met);
    }
    subject_release(use);
}

/* The first reader's release would make up for whatever the writer's attempt leaves behind, so it
 * comes only after the second reader has got in. */
static void let_writer_give_up(unsigned thread) {
    struct lock_use use = use_of(thread, 0, WAY_SHARED);
    if (thread > 0) await_flag(&play.first_is_inside);
    rest_sometimes();
    if (thread == 1) {
        const struct lb_lock *lock = &use.set->lock;
        use.way = lock->acquire_until && (!lock->try_acquire || draw(4)) ? WAY_TIMED : WAY_TRY;
        subject_acquire(use, near_deadline()); /* Getting in ends the execution. */
        return;
    }
    subject_acquire(use, NEVER);
    raise_flag(thread == 0 ? &play.first_is_inside : &play.readers_have_met);
    await_flag(&play.readers_have_met);
    subject_release(use);
}

/* A reader that comes last cannot know that the other readers have left until it has been a writer.
 * A semaphore without permits is freed by whoever gets the one that is released. */
static void free_after_last(unsigned thread) {
    if (scenario.permits == 0) {
        pass_permits(thread);
        if (thread > 0) subject_free();
        return;
    }
    bool reads = !scenario.is_fixed && way_is_shared(any_way(thread, 0));
    struct lock_use use = use_of(thread, 0, reads ? WAY_SHARED : WAY_PLAIN);
    subject_acquire(use, NEVER);
    bool is_last = ++play.uses == scenario.threads;
    linger_sometimes();
    subject_release(use);
    if (is_last && reads) take_turn(use_of(thread, 0, WAY_PLAIN));
    if (is_last) subject_free();
}

/* Steps are counted over plain acquisitions while all threads still contend. The other ways follow.
 */
static void contend(unsigned thread) {
    uint64_t goal = LEAST_CONTENDED_USES + (uint64_t)CONTENDED_USES_PER_THREAD * scenario.threads;
    while (play.uses < goal) {
        struct lock_use use = use_of(thread, 0, WAY_PLAIN);
        subject_acquire(use, NEVER);
        if (++play.uses == goal)
            play.steps_per_acquisition = (double)sampled_steps() / (double)goal;
        subject_release(use);
    }
    while (way_count > 1 && play.uses++ < 2 * goal + scenario.threads)
        take_turn(use_of(thread, 0, any_way(thread, 0)));
}

/* A way that keeps failing gives its turn to a plain acquire, which shows whether the lock is
 * stuck. */
static void use_many_times(unsigned thread) {
    for (unsigned failures = 0; play.uses < (uint64_t)way_count * MANY_USES;) {
        enum way way = failures < MOST_FAILURES_IN_A_ROW ? ways[play.uses / MANY_USES] : WAY_PLAIN;
        bool acquired = take_turn(use_of(thread, 0, way));
        failures = acquired ? 0 : failures + 1;
        play.uses += acquired;
    }
    take_turn(use_of(thread, 0, WAY_PLAIN));
}

static enum shape draw_shape(const struct lb_lock *lock, uint64_t *random) {
    switch (random_below(random, 16)) {
    case 0: return SHAPE_FREE;
    case 1:
    case 2: return SHAPE_TWO_LOCKS;
    case 3: return lock->acquire_shared ? SHAPE_READERS_MEET : SHAPE_TURNS;
    case 4:
    case 5:
    case 6:
    case 7: return lock->release_n ? SHAPE_PERMITS : SHAPE_TURNS;
    case 8:
    case 9:
        return lock->acquire_shared && (lock->try_acquire || lock->acquire_until)
                   ? SHAPE_WRITER_GIVES_UP
                   : SHAPE_TURNS;
    default: return SHAPE_TURNS;
    }
}

struct scenario scenario_draw(const struct lb_lock *lock, uint64_t random, bool is_simple) {
    struct scenario drawn = {is_simple ? SHAPE_TURNS : draw_shape(lock, &random), .permits = 1};
    drawn.threads = 2 + random_below(&random, is_simple ? 2 : MOST_SHORT_THREADS - 1);
    drawn.turns = is_simple ? 2 : FEW_TURNS;
    drawn.numa_nodes = 1 + random_below(&random, MOST_NUMA_NODES);
    drawn.lingers_one_in = 1 + random_below(&random, 4);
    drawn.rests_one_in = random_below(&random, 4);
    bool other_permits = lock->release_n && random_below(&random, 2);
    if (drawn.shape == SHAPE_TURNS && other_permits) drawn.permits = 2;
    if (drawn.shape == SHAPE_PERMITS) drawn.permits = 0;
    if (drawn.shape == SHAPE_FREE && other_permits) {
        drawn.permits = 0;
        drawn.threads = 2;
    }
    if (drawn.shape == SHAPE_READERS_MEET || drawn.shape == SHAPE_WRITER_GIVES_UP)
        drawn.threads = 3;
    if (drawn.shape == SHAPE_TURNS && !is_simple && random_below(&random, 8) == 0) {
        drawn.is_crowded = true;
        drawn.threads = LEAST_CROWD + random_below(&random, MOST_CROWD - LEAST_CROWD + 1);
        drawn.turns = CROWD_TURNS;
        drawn.lingers_one_in = 1 + random_below(&random, 2);
        drawn.rests_one_in = 1;
    }
    drawn.random = random;
    return drawn;
}

static void begin_play(void) {
    play = (struct play){.random = scenario.random, .steps_per_acquisition = NAN};
}

const struct subject *scenario_subject(const struct lb_lock *lock, const int64_t *params,
                                       struct scenario chosen) {
    static void (*const bodies[])(unsigned) = {
        [SHAPE_TURNS] = take_turns,         [SHAPE_TWO_LOCKS] = use_two_locks,
        [SHAPE_PERMITS] = pass_permits,     [SHAPE_READERS_MEET] = let_readers_meet,
        [SHAPE_FREE] = free_after_last,     [SHAPE_CONTEND] = contend,
        [SHAPE_MANY_USES] = use_many_times, [SHAPE_WRITER_GIVES_UP] = let_writer_give_up};
    scenario = chosen;
    way_count = scenario_ways(lock, !scenario.is_fixed, ways);
    return lock_subject(lock, params, &scenario, begin_play, bodies[scenario.shape]);
}

double scenario_steps_per_acquisition(void) {
    return play.steps_per_acquisition;
}
