/* Starts and steps fibers, and carries out their atomic operations on real memory. */
#include "simulator/fibers.h"

#include "simulator/lasting_state.h"
#include "simulator/library.h"
#include "simulator/running.h"
#include "simulator/switch.h"
#include "system/random.h"

#include <stdio.h>
#include <stdlib.h>

/* AddressSanitizer, if it is linked in, must forget the frames of a fiber that was abandoned. */
void __asan_unpoison_memory_region(const volatile void *address, size_t size) __attribute__((weak));

/* On real threads a lock has a stack of this size too. */
enum { LOCK_STACK_BYTES = 256 << 10, SCRUBBED_MARGIN = 512 };

static struct fiber fibers[MAX_FIBERS + 1];
static struct fiber *const outside = &fibers[MAX_FIBERS];
static void *driver_stack_pointer;
static struct {
    const void *image;
    size_t image_size, size;
} thread_locals;

struct fiber_world fiber_world;
struct fiber *running = &fibers[MAX_FIBERS];
uintptr_t running_caller;

static memory_value updated(const struct operation *operation, memory_value old) {
    switch (operation->update) {
    case UPDATE_ADD: return old + operation->operand;
    case UPDATE_SUB: return old - operation->operand;
    case UPDATE_AND: return old & operation->operand;
    case UPDATE_OR: return old | operation->operand;
    case UPDATE_XOR: return old ^ operation->operand;
    case UPDATE_NAND: return ~(old & operation->operand);
    default: return operation->operand;
    }
}

/* With `expected_at` it returns whether it swapped, and otherwise what it found. */
static uint64_t compare_and_swap(struct fiber *fiber, memory_value old) {
    const struct operation *operation = &fiber->operation;
    bool swaps = old == operation->expected && !operation->fails;
    if (swaps) memory_write(operation->address, operation->size, operation->operand);
    if (!operation->expected_at) return (uint64_t)old;
    if (old != operation->expected) {
        memory_write(operation->expected_at, operation->size, old);
        if (!fiber_stack_holds(fiber->number, operation->expected_at)) fiber->hidden_changes++;
    }
    return swaps;
}

/* Plain, volatile and assembly accesses are made by the library's own next instruction. What an
 * atomic access found is also left in `operand`, since 16 bytes do not fit in the result. */
static inline uint64_t carry_out(struct fiber *fiber) {
    struct operation *operation = &fiber->operation;
    if (operation->kind < OP_LOAD || operation->kind > OP_SWAP || operation->origin >= ORIGIN_PLAIN)
        return operation->result;
    memory_value old = memory_read(operation->address, operation->size);
    uint64_t result = (uint64_t)old;
    if (operation->kind == OP_SWAP)
        result = compare_and_swap(fiber, old);
    else if (operation->kind != OP_LOAD)
        memory_write(operation->address, operation->size, updated(operation, old));
    operation->operand = old;
    return result;
}

/* No other thread can run now, so a wait returns at once and time passes with every operation. */
__attribute__((noinline)) static uint64_t perform_outside(void) {
    struct operation *operation = &outside->operation;
    if (operation->kind == OP_FAIL || operation->kind == OP_UNSUPPORTED) {
        fprintf(stderr, "%s\n", operation->message);
        abort();
    }
    if (operation->kind == OP_CLOCK) fiber_world.now_ns += 1000;
    if (operation->kind == OP_WAIT) operation->result = WAIT_VALUE_DIFFERS;
    return carry_out(outside);
}

const struct operation *fiber_outside_failure(void) {
    enum operation_kind kind = outside->operation.kind;
    return kind == OP_FAIL || kind == OP_UNSUPPORTED ? &outside->operation : NULL;
}

uint64_t fiber_stop(void) {
    struct fiber *fiber = running;
    fiber->operation.pc = running_caller - 1;
    if (fiber->operation.kind != OP_READ && fiber->operation.kind != OP_PAUSE) fiber->pauses = 0;
    if (fiber == outside) return perform_outside();
    return switch_stack(&fiber->stack_pointer, driver_stack_pointer, 0);
}

uint64_t fiber_perform(const struct operation *operation) {
    running->operation = *operation;
    running_caller = operation->pc + 1;
    return fiber_stop();
}

void fiber_fail(enum operation_kind kind, const char *message) {
    PERFORM(.kind = (uint8_t)kind, .message = message);
    abort();
}

struct operation *fiber_step(unsigned thread) {
    struct fiber *fiber = &fibers[thread];
    uint64_t result = carry_out(fiber);
    running = fiber;
    running_caller = fiber->operation.pc + 1;
    switch_stack_cleanly(&driver_stack_pointer, fiber->stack_pointer, result);
    running = outside;
    if ((const char *)fiber->stack_pointer < fiber->deepest) fiber->deepest = fiber->stack_pointer;
    return &fiber->operation;
}

struct operation *fiber_operation(unsigned thread) {
    return &fibers[thread].operation;
}

struct fiber *fiber_numbered(unsigned thread) {
    return &fibers[thread];
}

/* The fiber is left as if it had stopped at the top of its stack. */
static void stop_after_overflow(const char *why) {
    void *abandoned = NULL;
    running->operation =
        (struct operation){.kind = OP_UNSUPPORTED, .message = why, .pc = running_caller - 1};
    running->stack_pointer = running->stack_top;
    switch_stack(&abandoned, driver_stack_pointer, 0);
}

static void reset_thread_locals(const struct fiber *fiber) {
    if (thread_locals.size == 0) return;
    memset(fiber->thread_locals, 0, thread_locals.size);
    memcpy(fiber->thread_locals, thread_locals.image, thread_locals.image_size);
}

/* What an earlier run left on the stack is wiped, so that it cannot make two runs differ. */
static struct fiber *reset_fiber(unsigned thread, size_t stack_bytes) {
    struct fiber *fiber = &fibers[thread];
    fiber->number = thread;
    stack_provide(fiber, stack_bytes, stop_after_overflow);
    size_t used = (size_t)(fiber->stack_top - fiber->deepest) + SCRUBBED_MARGIN;
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(fiber->stack_top - used, used);
    memset(fiber->stack_top - used, 0, used);
    *fiber->data = (struct thread_data){.random = random_stream(fiber_world.seed, thread)};
    reset_thread_locals(fiber);
    fiber->pauses = fiber->hidden_changes = 0;
    fiber->operation = (struct operation){.kind = OP_OWN};
    return fiber;
}

void fibers_set_thread_locals(const void *image, size_t image_size, size_t size) {
    thread_locals.image = image;
    thread_locals.image_size = image_size;
    thread_locals.size = size;
    reset_thread_locals(outside);
}

void fibers_reset_outside(void) {
    running = reset_fiber(MAX_FIBERS, 0);
}

static void enter_fiber(void) {
    running->body(running->number);
    fiber_perform(&(struct operation){.kind = OP_END});
    abort();
}

static struct operation *launch(struct fiber *fiber, void (*body)(unsigned thread)) {
    fiber->body = body;
    fiber->stack_pointer = stack_prepare(fiber->stack_top, enter_fiber);
    return fiber_step(fiber->number);
}

struct operation *fiber_start(unsigned thread, void (*body)(unsigned thread)) {
    size_t stack_bytes = body == library_run_main ? stack_main_bytes() : LOCK_STACK_BYTES;
    return launch(reset_fiber(thread, stack_bytes), body);
}

struct operation *fiber_start_spawned(unsigned thread, const struct operation *spawn) {
    const struct spawn *request = spawn->address;
    size_t stack_bytes = request->stack_bytes ? request->stack_bytes : stack_default_bytes();
    struct fiber *fiber = reset_fiber(thread, stack_bytes);
    fiber->data->start = request->start;
    fiber->data->argument = request->argument;
    return launch(fiber, request->body);
}

__attribute__((no_sanitize("address"))) uint64_t
fiber_fingerprint_through(unsigned thread, uint64_t (*view)(uint64_t word)) {
    const struct fiber *fiber = &fibers[thread];
    const struct operation *operation = &fiber->operation;
    uint64_t hash = hash_word(HASH_START, (uintptr_t)operation->address);
    hash = hash_word(hash, fiber->hidden_changes);
    hash = hash_word(hash, (uint64_t)operation->operand);
    hash = hash_word(hash, (uint64_t)(operation->operand >> 64));
    hash = hash_word(hash, (uint64_t)operation->expected);
    hash = hash_word(hash, (uint64_t)(operation->expected >> 64));
    hash = hash_word(hash, operation->pc);
    for (const uint64_t *at = fiber->stack_pointer; (const char *)at < fiber->stack_top; at++)
        hash = hash_word(hash, view ? view(*at) : *at);
    return hash;
}

uint64_t fiber_fingerprint(unsigned thread) {
    return fiber_fingerprint_through(thread, NULL);
}

void fiber_visit_data(unsigned thread, state_visitor *visit) {
    visit(fibers[thread].data, sizeof(struct thread_data));
    visit(fibers[thread].thread_locals, thread_locals.size);
}

bool fiber_stack_holds(unsigned thread, const void *address) {
    const struct fiber *fiber = &fibers[thread];
    return (uintptr_t)address >= (uintptr_t)fiber->stack_pointer &&
           (uintptr_t)address < (uintptr_t)fiber->stack_top && fiber != outside;
}

const char *fiber_region_of(const void *address, unsigned *thread, size_t *offset) {
    if (!fiber_owning(address, thread)) return heap_owning(address, thread, offset) ? "heap" : NULL;
    const struct fiber *fiber = &fibers[*thread];
    *offset = (uintptr_t)address - (uintptr_t)fiber->thread_locals;
    if (*offset < THREAD_LOCAL_BYTES) return "thread_local";
    *offset = (uintptr_t)address % 4096;
    return "stack";
}
