/* Sets a primitive up for each execution, starts its threads, and names its memory. */
#include "verify/explore/lock_subject.h"

#include "simulator/library.h"
#include "system/random.h"
#include "verify/explore/steps.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { MOST_SET_UP_STEPS = 50000000, SET_UP_STEP_NS = 1000 };
static const uintptr_t LOCKS_ADDRESS = 0x40000000;

static struct {
    struct lock_set set;
    struct staging staging;
    struct kinds kinds;
    char *memory;
    size_t mapped_bytes;
    unsigned numa_nodes[MAX_EXPLORED_THREADS];
    bool set_up_failed;
    struct error set_up_error;
} subject;

static void on_waiting(unsigned thread) {
    struct thread_call *call = &stage->calls[thread];
    if (stage->knows_order && call->function && !call->waits_since)
        call->waits_since = ++stage->events;
}

static struct needless_wait needless_wait(unsigned thread) {
    const struct thread_call *call = &stage->calls[thread];
    if (!call->function) return (struct needless_wait){.deadline_ns = NEVER};
    return (struct needless_wait){
        call->function, call->need_not_wait ? call->need_not_wait(call) : NULL, call->deadline_ns};
}

/* A thread's own step has the words for the trace, or says that the thread's body has returned. */
static void serve(unsigned thread, struct operation *own) {
    if (own->message) execution_note(thread, own->message);
    if (own->operand) execution.threads[thread].state = THREAD_ENDED;
}

static void run_thread(unsigned thread) {
    if (!lock_set_enter(&subject.set, thread, &subject.set_up_error)) subject.set_up_failed = true;
    fiber_perform(&(struct operation){.kind = OP_OWN});
    stage->scenario.body(thread);
    fiber_perform(&(struct operation){.kind = OP_OWN, .operand = true});
    lock_set_leave(&subject.set, thread);
}

/* A thread's set-up and tear-down run with no other thread in between, and outside the model. */
static void run_alone(unsigned thread, struct operation *operation) {
    execution.current = thread;
    for (unsigned steps = 0; operation->kind != OP_OWN && operation->kind != OP_END; steps++) {
        if (operation->kind == OP_FAIL) execution_end(ENDING_VIOLATION, operation->message);
        if (operation->kind == OP_UNSUPPORTED)
            execution_end(ENDING_UNSUPPORTED, operation->message);
        if (steps == MOST_SET_UP_STEPS)
            execution_end(ENDING_UNSUPPORTED, "a thread's set-up or tear-down waits for others");
        if (execution.ending) return;
        if (operation->kind == OP_WAIT) operation->result = WAIT_VALUE_DIFFERS;
        if (operation->kind == OP_CLOCK) fiber_world.now_ns += SET_UP_STEP_NS;
        fiber_step(thread);
    }
}

static void place_locks(void) {
    size_t bytes = lock_set_bytes(&subject.set);
    if (bytes > subject.mapped_bytes) {
        if (subject.memory) munmap(subject.memory, subject.mapped_bytes);
        subject.memory = map_near(LOCKS_ADDRESS, bytes);
        subject.mapped_bytes = bytes;
    }
    memset(subject.memory, 0, bytes);
    lock_set_place(&subject.set, subject.memory);
}

static void begin(void) {
    library_reset();
    place_locks();
    simulated_engine_begin(&subject.set, &subject.staging);
    for (size_t i = 0; i < subject.kinds.count; i++)
        if (subject.kinds.at[i]->reset) subject.kinds.at[i]->reset();
    subject.set_up_failed = !lock_set_init(&subject.set, &subject.set_up_error);
    for (unsigned thread = 0; thread < subject.set.threads; thread++) {
        if (subject.set_up_failed || execution.ending) break;
        run_alone(thread, fiber_start(thread, run_thread));
        execution_add_thread();
    }
    if (!subject.set_up_failed) return;
    bool is_unsupported = subject.set_up_error.kind == ERROR_UNSUPPORTED;
    execution_end(is_unsupported ? ENDING_UNSUPPORTED : ENDING_CRASH, subject.set_up_error.text);
}

static void finish(void) {
    if (staged.is_freed) return;
    for (unsigned thread = 0; subject.set.lock.thread_destroy && thread < subject.set.threads;
         thread++)
        run_alone(thread, fiber_step(thread));
    lock_set_destroy(&subject.set);
}

static const char *name_of(const void *address) {
    const struct lock_set *set = &subject.set;
    for (size_t word = 0; word < DATA_WORDS; word++)
        if (address == &stage->words[word]) return text("data[%zu]", word);
    for (size_t index = 0; index < set->count; index++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)lock_at(set, index);
        if (offset < set->lock_stride) return text("lock%s+%" PRIuPTR, index ? "2" : "", offset);
        for (unsigned node = 0; set->lock.numa_size && node < set->numa_node_count; node++) {
            offset = (uintptr_t)address - (uintptr_t)numa_block_at(set, node, index);
            if (offset < set->lock.numa_size)
                return text("numa%s[%u]+%" PRIuPTR, index ? "2" : "", node, offset);
        }
    }
    for (size_t index = 0; index < condition_count(set); index++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)condition_at(set, index);
        if (offset < set->condition_stride)
            return text("condition%s+%" PRIuPTR, index ? "2" : "", offset);
    }
    for (unsigned thread = 0; set->lock.thread_size && thread < set->threads; thread++)
        for (size_t index = 0; index < set->count; index++) {
            uintptr_t offset = (uintptr_t)address - (uintptr_t)self_at(set, thread, index);
            if (offset < set->lock.thread_size)
                return text("self%s[%u]+%" PRIuPTR, index ? "2" : "", thread, offset);
        }
    return NULL;
}

static bool owner_of(const void *address, unsigned *thread, size_t *offset) {
    const struct lock_set *set = &subject.set;
    for (*thread = 0; set->lock.thread_size && *thread < set->threads; ++*thread) {
        *offset = (uintptr_t)address - (uintptr_t)self_at(set, *thread, 0);
        if (*offset < set->lock.thread_size) return true;
    }
    return false;
}

static uint64_t digest(void) {
    return hash_memory(simulated_engine_digest(), subject.memory, lock_set_bytes(&subject.set));
}

const struct subject *lock_subject(const struct lb_lock *lock, const int64_t *params,
                                   struct staging staging) {
    static const struct subject functions = {begin,   finish,        serve,  on_waiting,
                                             name_of, needless_wait, digest, owner_of};
    if (subject.kinds.count == 0) subject.kinds = kinds_of(lock);
    subject.staging = staging;
    subject.set = scenario_locks(&staging.scenario, lock, params);
    subject.set.numa_nodes = fiber_world.numa_nodes = subject.numa_nodes;
    for (unsigned thread = 0; thread < subject.set.threads; thread++)
        subject.numa_nodes[thread] = thread % staging.numa_nodes;
    return &functions;
}
