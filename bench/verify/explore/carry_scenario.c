/* Thread 0 walks from carry to carry. Thread 1 holds the lock against attempts that are to fail,
 * and contends at each carry. */
#include "verify/explore/carry_scenario.h"

#include "threads/carries.h"
#include "verify/explore/lock_subject.h"

enum { STRIDE = 16, REAL_USES = 1024, PATIENCE_NS = 50000, STAY_NS = 5000 };

static struct repeated_use repeated;
static struct carry_walk walk;
static bool has_carry;
static uint32_t arrivals;

unsigned carry_uses(const struct lb_lock *lock, struct repeated_use uses[MOST_REPEATED_USES]) {
    unsigned count = 0;
    for (enum way way = WAY_PLAIN; way < WAYS; way++) {
        if (!lock_offers(lock, way)) continue;
        uses[count++] = (struct repeated_use){way};
        if (way_may_fail(way)) uses[count++] = (struct repeated_use){way, true, WAY_PLAIN};
        if (way_may_fail(way) && !way_is_shared(way) && lock_offers(lock, WAY_SHARED))
            uses[count++] = (struct repeated_use){way, true, WAY_SHARED};
    }
    return count;
}

static struct lock_use use_of(unsigned thread, enum way way) {
    return (struct lock_use){subject_locks(), thread, 0, way};
}

/* Returns once both threads have come here. */
static void meet(void) {
    uint32_t arrival = ++arrivals;
    if (arrival % 2 == 0)
        fiber_perform(
            &(struct operation){.kind = OP_WAKE, .address = &arrivals, .operand = 1, .mask = 1});
    while (arrival % 2 == 1 && arrivals == arrival)
        fiber_perform(&(struct operation){.kind = OP_WAIT,
                                          .address = &arrivals,
                                          .size = sizeof arrivals,
                                          .expected = arrival,
                                          .deadline_ns = NEVER,
                                          .mask = 1});
}

static void take_turn(unsigned thread, enum way way, uint64_t stay_ns) {
    struct lock_use use = use_of(thread, way);
    if (!subject_acquire(use, fiber_world.now_ns + PATIENCE_NS)) return;
    if (stay_ns)
        fiber_perform(
            &(struct operation){.kind = OP_SLEEP, .deadline_ns = fiber_world.now_ns + stay_ns});
    subject_release(use);
}

static void use_alone(void *unused) {
    take_turn(0, repeated.way, 0);
}

static void pass_carry(unsigned thread) {
    for (unsigned turn = 0; turn < USES_BEFORE_CARRY * (1U + repeated.is_refused); turn++) {
        if (thread == 1 && repeated.is_refused) break;
        walk.uses++;
        take_turn(thread, repeated.way, STAY_NS);
    }
}

static void contend_in_every_way(unsigned thread) {
    take_turn(thread, WAY_PLAIN, STAY_NS);
    for (enum way way = WAY_PLAIN; way < WAYS; way++) {
        enum way own = thread == 0 ? way : (way + 1) % WAYS;
        if (lock_offers(&subject_locks()->lock, own)) take_turn(thread, own, STAY_NS);
    }
}

static void run_thread(unsigned thread) {
    bool holds = thread == 1 && repeated.is_refused;
    for (bool is_first = true; is_first || has_carry; is_first = false) {
        if (holds) subject_acquire(use_of(thread, repeated.holder_way), NEVER);
        meet();
        if (thread == 0) {
            if (is_first) walk.areas[0] = area_of_locks(subject_locks());
            has_carry = (!is_first || carry_walk_begin(&walk)) && carry_walk_next(&walk);
        }
        meet();
        if (has_carry) pass_carry(thread);
        if (repeated.is_refused) meet();
        if (holds) subject_release(use_of(thread, repeated.holder_way));
        contend_in_every_way(thread);
        meet();
    }
}

static void begin(void) {
    walk = (struct carry_walk){use_alone, .stride = STRIDE, .real_uses = REAL_USES};
    arrivals = 0;
}

const struct subject *carry_subject(const struct lb_lock *lock, const int64_t *params,
                                    struct repeated_use use) {
    static const struct scenario scenario = {.threads = 2, .permits = 1, .numa_nodes = 1};
    repeated = use;
    return lock_subject(lock, params, &scenario, begin, run_thread);
}

uint64_t carry_uses_made(void) {
    return walk.uses;
}

bool carry_is_rehearsal(void) {
    return walk.is_rehearsal;
}
