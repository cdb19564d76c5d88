/* Orders the threads' first accesses, and compares executions whose threads have changed places. */
#include "verify/explore/symmetry.h"

#include "simulator/running.h"
#include "system/random.h"
#include "verify/explore/moves.h"

enum { MOST_STEPS = 1 << 16 };

/* The steps of the execution in which each thread has its own place. */
static uint64_t steps[MOST_STEPS];
static size_t step_count, steps_seen;
static bool differs;

static bool is_access(enum operation_kind kind) {
    return (kind >= OP_STORE && kind <= OP_SWAP) || kind == OP_WAIT || kind == OP_WAKE;
}

static bool reads_word(const struct operation *operation) {
    return operation->kind == OP_UPDATE || operation->kind == OP_SWAP;
}

bool symmetry_holds_back(unsigned thread) {
    if (habits.symmetry != SYMMETRY_ASSUMED || path.threads[thread].has_begun) return false;
    unsigned place = execution_place_of(thread);
    if (place == 0 || !is_access(execution.threads[thread].operation->kind)) return false;
    unsigned earlier = execution_thread_at(place - 1);
    return !path.threads[earlier].has_begun && !path.threads[earlier].stop &&
           execution.threads[earlier].state != THREAD_ENDED;
}

/* If only read-modify-writes change a word, each leads to the next. A later thread's first access
 * then reads this write or a newer one, as if the thread had seen it. */
static void show_to_later_threads(const struct choice_point *point, struct event *source) {
    if (!source->older || point->word != point->address || source->location->size != point->size ||
        (uintptr_t)point->word % 8 + point->size > 8 ||
        habits_of_word(point->word) & (WORD_WRITTEN | WORD_OVERWRITTEN))
        return;
    habits_add_to_word(point->word, WORD_CHAINED);
    for (unsigned place = execution_place_of(point->thread) + 1; place < execution.thread_count;
         place++) {
        unsigned later = execution_thread_at(place);
        const struct operation *operation = execution.threads[later].operation;
        if (path.threads[later].has_begun || !reads_word(operation) ||
            operation->address != point->address)
            continue;
        if (graph.threads[later].happens_before.at[later] == 0) graph_order_after(later, later);
        if (source->seen_by.at[later] == INT32_MAX)
            source->seen_by.at[later] = graph.threads[later].happens_before.at[later];
    }
}

/* A thread that spins may do so for ever, and must hold nobody back. */
void symmetry_note_choice(const struct choice_point *point, struct event *source) {
    struct searched_thread *searched = &path.threads[point->thread];
    if (habits.symmetry != SYMMETRY_ASSUMED || searched->has_begun) return;
    searched->has_begun = is_postponed(point) && point->has_futile_value;
    if (!is_access(point->kind)) return;
    searched->has_begun |=
        !is_postponed(point) || execution.threads[point->thread].operation->retries;
    if (source && point->kind != OP_STORE && point->kind != OP_WAIT)
        show_to_later_threads(point, source);
}

/* An address in a thread's own memory counts by that thread's place. */
static uint64_t by_place(uint64_t word) {
    const char *address = (const char *)word; // NOLINT(performance-no-int-to-ptr)
    unsigned owner = 0, region = 0;
    size_t offset = 0;
    if (fiber_owning(address, &owner)) {
        const struct fiber *fiber = fiber_numbered(owner);
        region = address < fiber->stack_top ? 1 : 2;
        offset = word - (region == 1 ? (uintptr_t)fiber->stack_top : (uintptr_t)fiber->data);
    } else if (heap_owning(address, &owner, &offset)) {
        region = 3;
    } else if (execution.subject->owner_of &&
               execution.subject->owner_of(address, &owner, &offset)) {
        region = 4;
    }
    if (!region || owner >= execution.thread_count) return word;
    return hash_word(hash_word(region, execution_place_of(owner)), offset);
}

static uint64_t with_value(uint64_t hash, memory_value value) {
    return hash_word(hash_word(hash, by_place((uint64_t)value)), by_place((uint64_t)(value >> 64)));
}

/* What a plain write stores shows when it is read. */
static uint64_t hash_of_step(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    uint64_t hash = hash_word(operation->pc, operation->kind + 256U * execution_place_of(thread));
    hash = hash_word(hash, operation->order + 256U * operation->failure_order);
    hash = hash_word(hash_word(hash, by_place((uintptr_t)operation->address)), operation->size);
    hash = with_value(with_value(hash, operation->operand), operation->expected);
    if (operation->kind != OP_READ || fiber_stack_holds(thread, operation->address)) return hash;
    for (size_t at = 0, size = operation->size; at < size; at += sizeof(memory_value))
        hash = with_value(
            hash, memory_read((const char *)operation->address + at,
                              size - at < sizeof(memory_value) ? size - at : sizeof(memory_value)));
    return hash;
}

static void record_step(unsigned thread) {
    differs |= step_count == MOST_STEPS;
    if (!differs && execution.threads[thread].operation->kind != OP_PAUSE)
        steps[step_count++] = hash_of_step(thread);
}

static void compare_step(unsigned thread) {
    if (execution.threads[thread].operation->kind == OP_PAUSE) return;
    differs |= steps_seen == step_count || steps[steps_seen++] != hash_of_step(thread);
    if (differs) execution_end(ENDING_RESTART, NULL);
}

static bool is_alike_in_all_places(const struct move *move) {
    unsigned threads = execution.thread_count;
    step_count = 0;
    differs = false;
    if (!moves_replay(move, record_step, true)) differs = true;
    for (unsigned turn = 1; turn < (threads > 2 ? 2 * threads : threads) && !differs; turn++) {
        execution.first_thread = turn % threads;
        execution.goes_backwards = turn >= threads;
        steps_seen = 0;
        if (!moves_replay(move, compare_step, true) || steps_seen != step_count) differs = true;
    }
    execution.first_thread = 0;
    execution.goes_backwards = false;
    return !differs;
}

void symmetry_check(void) {
    if (habits.symmetry != SYMMETRY_ASSUMED) return;
    for (const struct local_state *state = moves_first_state(); state; state = state->next)
        for (struct move *move = state->moves; move; move = move->next) {
            move->is_alike = move->is_alike || is_alike_in_all_places(move);
            if (execution.ending) return;
            if (move->is_alike) continue;
            habits.symmetry = SYMMETRY_REFUTED;
            execution_end(ENDING_RESTART, NULL);
            return;
        }
}
