/* Checks exclusion, the order between critical sections, FIFO claims and the count of permits. */
#include "verify/explore/lock_subject.h"

#include "simulator/library.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { MOST_LOCKS = 2, MOST_SET_UP_STEPS = 50000000, SET_UP_STEP_NS = 1000 };
static const uintptr_t LOCKS_ADDRESS = 0x40000000;

/* What a thread asks for with OP_OWN. The lock's index or the number of permits is in `size`, and
 * the way in `mask`. */
enum request { IS_READY, ENTERS, LEAVES, GIVES_PERMITS, TOOK_PERMIT, IS_DONE };

static struct {
    struct lock_set set;
    const struct scenario *scenario;
    void (*on_begin)(void);
    void (*body)(unsigned thread);
    char *memory;
    size_t mapped_bytes;
    unsigned numa_nodes[MAX_EXPLORED_THREADS];
    struct error set_up_error;
} subject;

static struct usage {
    struct {
        unsigned writers, readers; /* Inside now. */
        /* The tick at which each thread last left as a writer, and as a reader. */
        struct vector_clock writer_left, reader_left;
    } locks[MOST_LOCKS];
    unsigned permits_given, permits_taken;
    struct access first_giving;
    uint64_t arrivals;
    bool is_freed, set_up_failed;
} usage;

/* The times are counts of `arrivals`, and zero unless the thread is in a plain acquire. */
static struct caller {
    uint64_t asked_at, waiting_since;
    size_t index;
    bool is_acquiring; /* In any way, and then the next two are set. */
    enum way way;
    uint64_t deadline_ns;
} callers[MAX_EXPLORED_THREADS];

const struct lock_set *subject_locks(void) {
    return &subject.set;
}

static void ask(enum request request, struct lock_use use) {
    fiber_perform(&(struct operation){
        .kind = OP_OWN, .operand = request, .size = (uint32_t)use.index, .mask = use.way});
}

static void note_return(unsigned thread) {
    execution.progress++;
    execution.threads[thread].wrote = false;
}

static bool call_acquire(struct lock_use use, uint64_t deadline_ns, enum request on_success) {
    callers[use.thread] =
        (struct caller){.asked_at = use.way == WAY_PLAIN ? ++usage.arrivals : 0,
                        .index = use.index,
                        .is_acquiring = true,
                        .way = use.way,
                        .deadline_ns = use.way == WAY_TIMED ? deadline_ns : NEVER};
    bool acquired = lock_acquire(use, deadline_ns);
    callers[use.thread].waiting_since = 0;
    callers[use.thread].is_acquiring = false;
    note_return(use.thread);
    if (acquired) ask(on_success, use);
    return acquired;
}

bool subject_acquire(struct lock_use use, uint64_t deadline_ns) {
    return call_acquire(use, deadline_ns, ENTERS);
}

void subject_release(struct lock_use use) {
    ask(LEAVES, use);
    lock_release(use);
    note_return(use.thread);
}

void subject_give_permits(unsigned thread, unsigned permits) {
    const struct lock_set *set = &subject.set;
    ask(GIVES_PERMITS, (struct lock_use){.index = permits});
    set->lock.release_n(lock_at(set, 0), self_at(set, thread, 0), permits);
    note_return(thread);
}

bool subject_take_permit(struct lock_use use, uint64_t deadline_ns) {
    return call_acquire(use, deadline_ns, TOOK_PERMIT);
}

static void free_bytes(void *address, size_t size) {
    fiber_perform(&(struct operation){
        .kind = OP_FREE, .origin = ORIGIN_PLAIN, .address = address, .size = (uint32_t)size});
}

void subject_free(void) {
    const struct lock_set *set = &subject.set;
    usage.is_freed = true;
    lock_set_destroy(set);
    free_bytes(lock_at(set, 0), lock_size(&set->lock, set->threads));
    for (unsigned node = 0; set->lock.numa_size && node < set->numa_node_count; node++)
        free_bytes(numa_block_at(set, node, 0), set->lock.numa_size);
}

bool subject_was_freed(void) {
    return usage.is_freed;
}

static void on_waiting(unsigned thread) {
    struct caller *caller = &callers[thread];
    if (caller->asked_at && !caller->waiting_since) caller->waiting_since = ++usage.arrivals;
}

static bool is_wanted_by_a_writer(size_t index) {
    for (unsigned thread = 0; thread < subject.set.threads; thread++)
        if (callers[thread].is_acquiring && callers[thread].index == index &&
            !way_is_shared(callers[thread].way))
            return true;
    return false;
}

/* A reader may rightly wait behind a writer that is itself waiting. */
static const char *reason_to_enter(const struct caller *caller) {
    unsigned writers = usage.locks[caller->index].writers;
    if (usage.locks[caller->index].readers > 0)
        return way_is_shared(caller->way) && !is_wanted_by_a_writer(caller->index)
                   ? "only readers are inside and no writer waits"
                   : NULL;
    if (writers + usage.permits_taken >= subject.set.permits + usage.permits_given) return NULL;
    if (subject.set.permits == 1) return "the lock is free";
    return way_is_shared(caller->way) ? NULL : "a permit is free";
}

static struct needless_wait needless_wait(unsigned thread) {
    const struct caller *caller = &callers[thread];
    if (!caller->is_acquiring) return (struct needless_wait){.deadline_ns = NEVER};
    return (struct needless_wait){way_function(caller->way), reason_to_enter(caller),
                                  caller->deadline_ns};
}

/* A thread that was waiting before this one had even asked must not be waiting still. */
static void check_fifo(unsigned thread) {
    const struct caller *caller = &callers[thread];
    if (!subject.set.lock.fifo || !subject.scenario->checks_fifo || subject.set.permits != 1)
        return;
    for (unsigned other = 0; other < subject.set.threads; other++)
        if (callers[other].waiting_since && callers[other].waiting_since < caller->asked_at &&
            callers[other].index == caller->index)
            execution_end(ENDING_VIOLATION, text("false FIFO claim: thread %u overtook thread %u, "
                                                 "which was waiting before it came",
                                                 thread, other));
}

/* If the thread has read nothing that follows from the other's leaving, it could just as well have
 * entered while the other was inside. */
static void check_comes_after(unsigned thread, struct access earlier) {
    const struct graph_thread *state = &graph.threads[thread];
    if (earlier.thread == thread || state->happens_before.at[earlier.thread] >= earlier.tick)
        return;
    if (state->depends_on.at[earlier.thread] >= earlier.tick)
        execution_end_in_race(ENDING_RACE, (struct race){earlier, {.thread = (uint8_t)thread}});
    else
        execution_end(
            ENDING_VIOLATION,
            text("broken exclusion: thread %u gets in without having seen thread %u leave", thread,
                 earlier.thread));
}

static void enter(unsigned thread, size_t index, bool is_shared) {
    static const char *const words[2][2] = {
        {"ENTERS the critical section", "ENTERS the critical section as a reader"},
        {"ENTERS lock2's critical section", "ENTERS lock2's critical section as a reader"}};
    __typeof__(*usage.locks) *lock = &usage.locks[index];
    execution_note(thread, words[index][is_shared]);
    lock->readers += is_shared;
    lock->writers += !is_shared;
    if (lock->writers && lock->readers)
        execution_end(ENDING_VIOLATION,
                      "broken exclusion: a writer and a reader are inside at once");
    if (lock->writers > subject.set.permits)
        execution_end(ENDING_VIOLATION,
                      text("broken exclusion: %u threads are inside at once", lock->writers));
    check_fifo(thread);
    if (execution.memory == MEMORY_UNTRACKED || subject.set.permits != 1) return;
    for (unsigned other = 0; other < subject.set.threads; other++) {
        struct access left = {.thread = (uint8_t)other, .tick = lock->writer_left.at[other]};
        if (!is_shared && lock->reader_left.at[other] > left.tick)
            left.tick = lock->reader_left.at[other];
        check_comes_after(thread, left);
    }
}

static void leave(unsigned thread, size_t index, bool is_shared) {
    __typeof__(*usage.locks) *lock = &usage.locks[index];
    execution_note(thread,
                   index ? "leaves lock2's critical section" : "leaves the critical section");
    lock->readers -= is_shared;
    lock->writers -= !is_shared;
    if (execution.memory == MEMORY_UNTRACKED) return;
    struct vector_clock *left = is_shared ? &lock->reader_left : &lock->writer_left;
    left->at[thread] = graph_plain_access(thread);
}

static void take_permit(unsigned thread) {
    execution_note(thread, "TAKES a permit");
    if (++usage.permits_taken > usage.permits_given)
        execution_end(ENDING_VIOLATION, "more permits were acquired than released");
    check_comes_after(thread, usage.first_giving);
}

static void serve(unsigned thread, struct operation *own) {
    switch ((enum request)own->operand) {
    case IS_READY: break;
    case ENTERS: enter(thread, own->size, way_is_shared(own->mask)); break;
    case LEAVES: leave(thread, own->size, way_is_shared(own->mask)); break;
    case TOOK_PERMIT: take_permit(thread); break;
    case GIVES_PERMITS:
        execution_note(thread, "begins to release permits");
        usage.permits_given += own->size;
        if (!usage.first_giving.tick)
            usage.first_giving =
                (struct access){.thread = (uint8_t)thread, .tick = graph_plain_access(thread)};
        break;
    case IS_DONE: execution.threads[thread].state = THREAD_ENDED; break;
    }
    callers[thread].asked_at = 0;
}

static void run_thread(unsigned thread) {
    if (!lock_set_enter(&subject.set, thread, &subject.set_up_error)) usage.set_up_failed = true;
    ask(IS_READY, (struct lock_use){0});
    subject.body(thread);
    ask(IS_DONE, (struct lock_use){0});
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
    usage = (struct usage){0};
    memset(callers, 0, subject.set.threads * sizeof *callers);
    subject.on_begin();
    usage.set_up_failed = !lock_set_init(&subject.set, &subject.set_up_error);
    for (unsigned thread = 0; thread < subject.set.threads; thread++) {
        if (usage.set_up_failed || execution.ending) break;
        run_alone(thread, fiber_start(thread, run_thread));
        execution_add_thread();
    }
    if (!usage.set_up_failed) return;
    bool is_unsupported = subject.set_up_error.kind == ERROR_UNSUPPORTED;
    execution_end(is_unsupported ? ENDING_UNSUPPORTED : ENDING_CRASH, subject.set_up_error.text);
}

static void finish(void) {
    if (usage.is_freed) return;
    for (unsigned thread = 0; subject.set.lock.thread_destroy && thread < subject.set.threads;
         thread++)
        run_alone(thread, fiber_step(thread));
    lock_set_destroy(&subject.set);
}

static const char *name_of(const void *address) {
    const struct lock_set *set = &subject.set;
    for (size_t index = 0; index < set->count; index++) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)lock_at(set, index);
        if (offset < set->lock_stride) return text("lock%s+%" PRIuPTR, index ? "2" : "", offset);
        for (unsigned node = 0; set->lock.numa_size && node < set->numa_node_count; node++) {
            offset = (uintptr_t)address - (uintptr_t)numa_block_at(set, node, index);
            if (offset < set->lock.numa_size)
                return text("numa%s[%u]+%" PRIuPTR, index ? "2" : "", node, offset);
        }
    }
    for (unsigned thread = 0; set->lock.thread_size && thread < set->threads; thread++)
        for (size_t index = 0; index < set->count; index++) {
            uintptr_t offset = (uintptr_t)address - (uintptr_t)self_at(set, thread, index);
            if (offset < set->lock.thread_size)
                return text("self%s[%u]+%" PRIuPTR, index ? "2" : "", thread, offset);
        }
    return NULL;
}

const struct subject *lock_subject(const struct lb_lock *lock, const int64_t *params,
                                   const struct scenario *scenario, void (*on_begin)(void),
                                   void (*body)(unsigned thread)) {
    static const struct subject functions = {begin,      finish,  serve,
                                             on_waiting, name_of, needless_wait};
    subject.set = (struct lock_set){.lock = *lock,
                                    .params = params,
                                    .threads = scenario->threads,
                                    .permits = scenario->permits,
                                    .count = scenario->shape == SHAPE_TWO_LOCKS ? 2 : 1,
                                    .numa_nodes = subject.numa_nodes};
    for (unsigned thread = 0; thread < scenario->threads; thread++)
        subject.numa_nodes[thread] = thread % scenario->numa_nodes;
    fiber_world.numa_nodes = subject.numa_nodes;
    subject.scenario = scenario;
    subject.on_begin = on_begin;
    subject.body = body;
    return &functions;
}
