/* Supplies a workload's loop with simulated threads, time and memory. */
#include "predict/workload.h"

#include "predict/accesses.h"
#include "predict/kernel.h"
#include "predict/scheduler.h"
#include "predict/stepping.h"
#include "simulator/fibers.h"
#include "simulator/running.h"
#include "system/memory.h"
#include "system/random.h"

#include <sys/mman.h>

/* The calls into the lock and the loop around them take this long, half in the section. */
enum { LOOP_PS = 2000 };
/* Some locks hash their own address, so it is the same in every run where the system allows that.
 */
static const uintptr_t LOCKS_ADDRESS = (uintptr_t)0x3456 << 32;
/* Only the addresses of the protected data matter, so it has no memory. */
#define DATA_ADDRESSES ((uintptr_t)1 << 62)

struct timed_workload workload;

static struct {
    struct trial *trial;
    void (*loop)(struct worker *worker, const struct simulated *simulated);
    int64_t *waiting_since; /* There is one for each thread. */
    bool set_up_failed;
    struct error *error;
} run;

static struct timed_thread *own_thread(void) {
    struct timed_thread *thread = &timeline.threads[running->number];
    step_charge_pauses(thread);
    return thread;
}

/* It is kept out of line, because its frame would lengthen every fingerprint. */
__attribute__((noinline)) static void touch(uintptr_t address, size_t bytes, bool writes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct operation access = {.address = (void *)address, .size = (uint32_t)bytes};
    access.kind = !bytes ? OP_OWN : writes ? OP_WRITE : OP_READ;
    fiber_perform(&access);
}

/* A thread may yet lose its CPU in the time by which it has run ahead, and that is no wait. */
static bool begin_wait(void) {
    if (workload.can_be_preempted) touch(0, 0, false);
    if (!workload.stops) run.waiting_since[running->number] = own_thread()->clock;
    return !workload.stops;
}

static void end_wait(void) {
    int64_t since = run.waiting_since[running->number], now = own_thread()->clock;
    run.waiting_since[running->number] = END_OF_TIME;
    int64_t enters_at = run.trial->arrivals.count ? now : since;
    bool counts =
        since < workload.closes_at && (enters_at >= workload.opens_at || now > workload.closes_at);
    if (counts && !workload.stops)
        histogram_add(&run.trial->workers[running->number].waits,
                      (uint64_t)(now - since + PS_PER_NS / 2) / PS_PER_NS);
}

static void count_operation(void) {
    count_add(&run.trial->workers[running->number], OPS, 1);
    workload.ops++;
}

static void note_violation(const char *words) {
    if (workload.checks_exclusion) workload.violation = words;
}

static void stagger(uint64_t steps, uint64_t *random) {
    double round = (double)(steps * PS_PER_WORK_STEP);
    timeline_work(own_thread(), (int64_t)((round + 100 * PS_PER_NS) * random_unit(random)));
}

static void do_work(uint64_t steps, bool needs_what_was_touched) {
    if (needs_what_was_touched) own_thread()->overlap = 0;
    timeline_work(own_thread(), (int64_t)steps * PS_PER_WORK_STEP + LOOP_PS / 2);
}

/* Real think times are never exactly equal, and threads that never collide must not stay so. */
static void think(uint64_t steps, uint64_t *random) {
    double exact = (double)steps * (double)PS_PER_WORK_STEP;
    timeline_work(own_thread(),
                  (int64_t)(exact * (0.98 + 0.04 * random_unit(random))) + LOOP_PS / 2);
}

static void sleep_ns(uint64_t duration_ns) {
    fiber_perform(&(struct operation){.kind = OP_SLEEP,
                                      .deadline_ns = kernel_now_ns(own_thread()) + duration_ns});
}

static uint64_t own_now_ns(void) {
    return kernel_now_ns(own_thread());
}

static int64_t time_of(uint64_t time_ns) {
    return (int64_t)(time_ns - SIMULATED_START_NS) * PS_PER_NS;
}

static void begin_wait_at(uint64_t since_ns) {
    run.waiting_since[running->number] = time_of(since_ns);
}

static uint64_t own_waiting_since(void) {
    return SIMULATED_START_NS + (uint64_t)run.waiting_since[running->number] / PS_PER_NS;
}

/* As in a real trial, this sleep has no timer slack. */
static bool begin_wait_when_due(void) {
    struct worker *worker = &run.trial->workers[running->number];
    const struct arrivals *arrivals = &run.trial->arrivals;
    uint64_t turn = worker->arrivals_begun * arrivals->threads + worker->index;
    uint64_t due_ns = SIMULATED_START_NS + arrival_due_ns(arrivals, turn);
    if (!workload.stops && due_ns > own_now_ns())
        fiber_perform(&(struct operation){
            .kind = OP_SLEEP, .deadline_ns = due_ns, .mask = SLEEP_WITHOUT_SLACK});
    if (workload.stops) return false;
    worker->arrivals_begun++;
    begin_wait_at(due_ns);
    return true;
}

static enum phase phase(void) {
    return workload.stops ? PHASE_STOP : PHASE_TIMING;
}

static void post_store(uintptr_t address) {
    touch(0, 0, false);
    access_post_store(own_thread(), address);
}

static unsigned own_number(void) {
    return running->number;
}

static const struct simulated simulated = {begin_wait,
                                           end_wait,
                                           count_operation,
                                           note_violation,
                                           stagger,
                                           do_work,
                                           think,
                                           sleep_ns,
                                           DATA_ADDRESSES,
                                           touch,
                                           own_now_ns,
                                           begin_wait_at,
                                           phase,
                                           own_number,
                                           post_store,
                                           begin_wait_when_due,
                                           own_waiting_since};

static void thread_body(unsigned thread) {
    if (!lock_set_enter(&run.trial->locks, thread, run.error)) run.set_up_failed = true;
    touch(0, 0, false);
    run.loop(&run.trial->workers[thread], &simulated);
    workload.finished++;
}

/* A thread's set-up takes no simulated time. */
static bool start_thread(unsigned thread, struct error *error) {
    run.waiting_since[thread] = END_OF_TIME;
    const struct operation *operation = fiber_start(thread, thread_body);
    for (; operation->kind != OP_OWN; operation = fiber_step(thread)) {
        if (operation->kind == OP_FAIL)
            return fail_as(error, ERROR_LOCK_FAILED, "%s", operation->message);
        if (operation->kind == OP_UNSUPPORTED)
            return fail_as(error, ERROR_UNSUPPORTED, "%s", operation->message);
    }
    return !run.set_up_failed;
}

static void place_locks(struct lock_set *set) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *memory = mmap((void *)LOCKS_ADDRESS, lock_set_bytes(set), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) out_of_memory();
    lock_set_place(set, memory);
}

bool workload_start(const struct workload *simulated_workload, struct trial *trial,
                    struct error *error) {
    workload = (struct timed_workload){.opens_at = END_OF_TIME, .closes_at = END_OF_TIME};
    run.trial = trial;
    run.error = error;
    run.loop = simulated_workload->simulate;
    run.waiting_since = pool_alloc(trial->threads, sizeof *run.waiting_since);
    workload.checks_exclusion = true;
    workload.can_be_preempted = scheduler_round() > 0 || trial_setting(trial, C_QUOTA) > 0;
    place_locks(&trial->locks);
    accesses_assume_used((uintptr_t)trial->locks.locks, (uintptr_t)trial->locks.selves);
    accesses_assume_used(DATA_ADDRESSES, KERNEL_ADDRESSES);
    if (!lock_set_init(&trial->locks, error)) return false;
    for (unsigned thread = 0; thread < trial->threads; thread++)
        if (!start_thread(thread, error)) return false;
    fiber_world.counts_pauses = true;
    return true;
}

struct traffic_layout workload_layout(void) {
    const struct lock_set *set = &run.trial->locks;
    return (struct traffic_layout){set, DATA_ADDRESSES,
                                   DATA_ADDRESSES + run.trial->data_lines * LINE_BYTES,
                                   timeline.caches.cores};
}

void workload_find_open_waits(const struct workload *simulated_workload) {
    if (!simulated_workload->find_open_waits) return;
    simulated_workload->find_open_waits(run.trial);
    for (unsigned thread = 0; thread < run.trial->threads; thread++) {
        uint64_t since_ns = run.trial->workers[thread].waiting_since;
        if (since_ns >= SIMULATED_START_NS) run.waiting_since[thread] = time_of(since_ns);
    }
}

void workload_stop(int64_t now) {
    workload.stops = true;
    for (unsigned thread = 0; thread < run.trial->threads; thread++) {
        const struct operation *operation = fiber_operation(thread);
        if (operation->kind == OP_SLEEP && operation->mask == SLEEP_WITHOUT_SLACK)
            scheduler_wake(&timeline.threads[thread], now);
    }
}

int64_t workload_waiting_since(unsigned thread) {
    return run.waiting_since[thread];
}
