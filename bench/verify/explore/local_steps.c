/* Steps through plain accesses, fences, pauses, sleeps and the subject's own steps. */
#include "verify/explore/local_steps.h"

#include "simulator/images.h"
#include "verify/explore/choices.h"

enum { FIRST_LOOP_CHECK = 1024, FIRST_CHECK_AMID_SCANS = 65536, MOST_COMPARED_WRITES = 8 };

/* What was there before each plain write. A compiler may announce a write some steps before it
 * makes it, so they are compared only at the end. */
struct overwritten {
    struct {
        const void *address;
        uint32_t size;
        memory_value value;
    } at[MOST_COMPARED_WRITES];
    unsigned count;
};

/* Returns false if it is more than can be compared. */
static bool note_write(struct overwritten *writes, const struct operation *write) {
    if (writes->count == MOST_COMPARED_WRITES || write->size > sizeof(memory_value)) return false;
    writes->at[writes->count].address = write->address;
    writes->at[writes->count].size = write->size;
    writes->at[writes->count++].value = memory_read(write->address, write->size);
    return true;
}

static bool changed_any(const struct overwritten *writes) {
    for (unsigned i = 0; i < writes->count; i++)
        if (memory_read(writes->at[i].address, writes->at[i].size) != writes->at[i].value)
            return true;
    return false;
}

/* An endless loop is found as Brent's algorithm finds a cycle. */
static enum stop check_loop(unsigned thread, uint32_t steps, uint64_t *remembered) {
    uint64_t fingerprint = path_fingerprint(thread);
    if (fingerprint == *remembered) return STOP_ENDLESS;
    if ((steps & (steps - 1)) == 0) *remembered = fingerprint;
    if (steps < MOST_LOCAL_STEPS) return STOP_NONE;
    path.search->cut_pc = execution.threads[thread].operation->pc;
    return STOP_CUT;
}

/* A load that is passed over orders no more than a plain read does. */
static void take_step(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    if (operation->has_returned) fiber_wipe_dead_frames(thread);
    coarse_clock_prepare(&path.threads[thread].clock, thread, 0);
    if (operation->kind != OP_LOAD) {
        execution_step(thread, (struct decision){0});
        return;
    }
    execution.current = thread;
    graph_plain_access(thread);
    execution_resume(thread);
}

struct local_outcome run_local_steps(unsigned thread) {
    struct searched_thread *searched = &path.threads[thread];
    const struct operation *operation = execution.threads[thread].operation;
    struct local_outcome outcome = {0};
    struct overwritten writes;
    writes.count = 0;
    uint64_t remembered = 0;
    uint32_t first_check = habits.has_scans ? FIRST_CHECK_AMID_SCANS : FIRST_LOOP_CHECK;
    for (uint32_t steps = 0; !execution.ending && !is_choice_point(thread); steps++) {
        if (!execution_can_step(thread)) break;
        if (steps >= first_check) searched->stop = check_loop(thread, steps, &remembered);
        if (searched->stop) break;
        enum operation_kind kind = operation->kind;
        bool touches_memory = kind <= OP_WRITE && !fiber_stack_holds(thread, operation->address);
        if (kind > OP_CLOCK || (kind == OP_WRITE && touches_memory)) {
            outcome.had_effect |= kind != OP_WRITE || !note_write(&writes, operation);
            remembered = 0;
        }
        outcome.left_call |= kind == OP_OWN;
        outcome.touched_memory |= touches_memory;
        take_step(thread);
    }
    outcome.had_effect = outcome.had_effect || changed_any(&writes);
    fiber_wipe_dead_frames(thread);
    return outcome;
}
