/* Steps a fiber from one choice point to the next, and keeps a log of its writes. */
#include "verify/explore/probe.h"

#include "simulator/images.h"
#include "simulator/lasting_state.h"
#include "simulator/running.h"
#include "system/random.h"

enum { MOST_WRITES = 256, MOST_WRITTEN_BYTES = 16384, RECENT_ACCESSES = 8 };

struct probing probing;

static struct {
    struct probed probed;
    uint64_t accesses; /* The sum of the hashes of its plain accesses. */
    uint64_t recent[RECENT_ACCESSES];
    unsigned access_count, write_count;
    size_t written_bytes;
} move;
static struct logged_write {
    void *address;
    size_t size, offset;
} writes[MOST_WRITES];
static char overwritten[MOST_WRITTEN_BYTES];

bool difference_between(const uint64_t *from, const uint64_t *to, size_t count,
                        struct difference *difference) {
    difference->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (from[i] == to[i]) continue;
        if (difference->count == MOST_CHANGED_WORDS) return false;
        difference->at[difference->count++] = (struct change){i, to[i] - from[i]};
    }
    return true;
}

void difference_add(const struct difference *difference, uint64_t *words) {
    for (size_t i = 0; i < difference->count; i++)
        words[difference->at[i].word] += difference->at[i].by;
}

void difference_subtract(const struct difference *difference, uint64_t *words) {
    for (size_t i = 0; i < difference->count; i++)
        words[difference->at[i].word] -= difference->at[i].by;
}

size_t difference_bytes(const struct difference *difference) {
    return offsetof(struct difference, at) + difference->count * sizeof *difference->at;
}

static void add_deed(uint64_t word) {
    move.probed.deeds = hash_word(move.probed.deeds, word);
}

static void add_memory(const void *start, size_t bytes) {
    add_deed(hash_memory(HASH_START, start, bytes));
}

static void log_write(unsigned thread, void *address, size_t size) {
    if (fiber_stack_holds(thread, address)) return;
    move.probed.is_lost |=
        move.write_count == MOST_WRITES || size > MOST_WRITTEN_BYTES - move.written_bytes;
    if (move.probed.is_lost) return;
    writes[move.write_count++] = (struct logged_write){address, size, move.written_bytes};
    memcpy(overwritten + move.written_bytes, address, size);
    move.written_bytes += size;
}

static void put_back_writes(void) {
    for (const struct logged_write *write = writes; write < writes + move.write_count; write++)
        add_memory(write->address, write->size);
    while (move.write_count > 0) {
        const struct logged_write *write = &writes[--move.write_count];
        if (memcmp(write->address, overwritten + write->offset, write->size) == 0) continue;
        move.probed.has_effect = true;
        memcpy(write->address, overwritten + write->offset, write->size);
    }
}

/* The deeds so far tell between which fences it lies. */
static void note_access(unsigned thread, const struct operation *access) {
    if (fiber_stack_holds(thread, access->address) &&
        !(habits.shares_stacks && habits_of_word(access->address) & WORD_SHARED))
        return;
    uint64_t hash = hash_word(move.probed.deeds, (uintptr_t)access->address);
    hash = hash_word(hash, (uint64_t)access->size << 8 | access->kind);
    for (unsigned i = 0; i < move.access_count && i < RECENT_ACCESSES; i++)
        if (move.recent[i] == hash) return;
    move.recent[move.access_count++ % RECENT_ACCESSES] = hash;
    move.accesses += hash;
}

/* It counts as a step of the execution, so that the guard sees that the code gets somewhere. */
static void step(unsigned thread) {
    probing.has_spoiled |= fiber_operation(thread)->origin == ORIGIN_LIBRARY;
    move.probed.is_lost |= probing.steps_left == 0;
    if (move.probed.is_lost) return;
    probing.steps_left--;
    execution.steps++;
    probing.has_spoiled |= fiber_step(thread)->origin == ORIGIN_LIBRARY;
    move.probed.is_lost |= execution.ending != ENDING_NONE;
}

static bool ends_move(unsigned thread, const struct operation *operation) {
    switch (operation->kind) {
    case OP_READ:
    case OP_WRITE: return execution_is_racy(operation);
    case OP_LOAD: return !habits_pass_over(operation);
    case OP_JOIN: return !execution_can_step(thread);
    case OP_STORE:
    case OP_UPDATE:
    case OP_SWAP:
    case OP_CLOCK:
    case OP_WAIT:
    case OP_WAKE: return true;
    default: return false;
    }
}

/* Returns whether the move goes on past it. */
static bool note_effect(unsigned thread, const struct operation *operation, bool is_allowed) {
    enum operation_kind kind = operation->kind;
    move.probed.has_effect = true;
    move.probed.is_over = operation->has_returned || kind == OP_END || kind == OP_EXIT;
    move.probed.is_lost |= kind == OP_SPAWN || kind == OP_FAIL || kind == OP_UNSUPPORTED;
    probing.has_spoiled |= !operation->has_returned;
    add_deed(fiber_shape(thread));
    if (kind == OP_OWN) add_deed((uintptr_t)operation->message);
    if (kind == OP_END) fiber_visit_data(thread, add_memory);
    return is_allowed && !move.probed.is_over;
}

static struct probed finish_move(unsigned thread, uint64_t hidden_changes, bool allows_effects) {
    const struct fiber *fiber = fiber_numbered(thread);
    const struct operation *operation = &fiber->operation;
    while (!move.probed.is_lost && !ends_move(thread, operation)) {
        if (operation->kind <= OP_LOAD) note_access(thread, operation);
        if (operation->kind == OP_WRITE) log_write(thread, operation->address, operation->size);
        if (operation->kind == OP_FENCE) add_deed(hash_word(operation->pc, operation->order));
        if (operation->kind > OP_CLOCK && !note_effect(thread, operation, allows_effects)) break;
        step(thread);
    }
    if (fiber->hidden_changes != hidden_changes) {
        probing.has_spoiled = move.probed.has_effect = true;
        fiber_visit_data(thread, add_memory);
    }
    put_back_writes();
    add_deed(move.accesses);
    add_deed(fiber_shape(thread));
    fiber_wipe_dead_frames(thread);
    return move.probed;
}

static uint64_t begin_move(unsigned thread) {
    const struct operation *operation = fiber_operation(thread);
    memset(&move, 0, sizeof move);
    if (operation->kind == OP_SWAP && operation->expected_at)
        log_write(thread, operation->expected_at, operation->size);
    return fiber_numbered(thread)->hidden_changes;
}

struct probed probe_move(unsigned thread) {
    const struct operation *operation = fiber_operation(thread);
    uint64_t hidden_changes = begin_move(thread);
    if (operation->kind <= OP_SWAP && operation->kind != OP_READ && operation->kind != OP_LOAD)
        log_write(thread, operation->address, operation->size);
    if (operation->kind > OP_WAKE) note_effect(thread, operation, true);
    if (!move.probed.is_over) step(thread);
    return finish_move(thread, hidden_changes, true);
}

struct probed probe_pure_move(unsigned thread, memory_value value, bool fails) {
    struct operation *operation = fiber_operation(thread);
    void *address = operation->address;
    size_t size = operation->size;
    uint64_t hidden_changes = begin_move(thread);
    memory_value newest = operation->kind == OP_CLOCK ? value : memory_read(address, size);
    operation->fails = fails;
    if (newest != value) memory_write(address, size, value);
    step(thread);
    if (newest != value) memory_write(address, size, newest);
    return finish_move(thread, hidden_changes, false);
}
