/* Follows the unwind tables. They may ask for a register that /proc does not show: the frame
 * pointer, or AArch64's return address. The stack is then searched for a frame record, which is a
 * saved frame pointer below a return address, from which the tables lead to the thread's start. */
#include "program/sampler/unwind.h"

#include <string.h>

enum { WINDOW_BYTES = 4096, SEARCHED_BYTES = 2048, WORD = 8 };

struct walk {
    struct address_space *space;
    struct unwound_stack *stack;
    uint64_t window_start;
    size_t window_size;
    char window[WINDOW_BYTES];
};

/* A register that is not known is 0. */
struct registers {
    uint64_t program_counter, stack_pointer, frame_pointer;
};

enum outcome { STEPPED, COMPLETE, LOST, NEEDS_REGISTER };

/* Memory that cannot be read gives 0. */
static uint64_t word_at(struct walk *walk, uint64_t address) {
    uint64_t word = 0;
    if (walk->window_size < WORD || address - walk->window_start > walk->window_size - WORD) {
        walk->window_start = address;
        walk->window_size = address_space_read(walk->space, address, walk->window, WINDOW_BYTES);
    }
    if (walk->window_size >= WORD)
        memcpy(&word, walk->window + (address - walk->window_start), WORD);
    return word;
}

/* AArch64 may sign a return address in its upper bits. */
static uint64_t return_address_at(struct walk *walk, uint64_t address) {
    return word_at(walk, address) & ((UINT64_C(1) << 48) - 1);
}

/* Without the stack pointer, the frame pointer tells where the function saved the one before. */
static uint64_t frame_base(const struct frame_rule *rule, struct registers now) {
    bool is_by_stack = rule->base == BASE_FROM_STACK_POINTER;
    uint64_t from = is_by_stack ? now.stack_pointer : now.frame_pointer;
    if (from) return from + (uint64_t)rule->base_offset;
    if (!now.frame_pointer || !rule->saves_frame_pointer) return 0;
    return now.frame_pointer - (uint64_t)rule->frame_pointer_offset;
}

/* Records the frame, and moves on to its caller. */
static enum outcome step(struct walk *walk, struct registers *now) {
    if (!address_space_is_code(walk->space, now->program_counter - 1)) return LOST;
    struct address_in_file frame = address_space_code(walk->space, now->program_counter - 1);
    walk->stack->frames[walk->stack->depth++] = frame;
    if (!frame.file) return LOST;
    const struct frame_rule *rule = code_file_rule(frame.file, frame.address);
    /* A function that has only made a system call has a caller, whatever its tables leave out. */
    bool is_outermost = rule->is_outermost && walk->stack->depth > 1;
    if (is_outermost || walk->stack->depth == DEEPEST_STACK) return COMPLETE;
    if (rule->base == BASE_UNKNOWN) return LOST;
    uint64_t base = frame_base(rule, *now);
    if (!base || !rule->saves_return) return NEEDS_REGISTER;
    if (base <= now->stack_pointer) return LOST;
    if (rule->saves_frame_pointer)
        now->frame_pointer = word_at(walk, base + (uint64_t)rule->frame_pointer_offset);
    now->program_counter = return_address_at(walk, base + (uint64_t)rule->return_offset);
    now->stack_pointer = base;
    return STEPPED;
}

static enum outcome follow(struct walk *walk, struct registers *now) {
    enum outcome outcome = STEPPED;
    while (outcome == STEPPED) outcome = step(walk, now);
    return outcome;
}

/* Earlier calls leave their records behind in variables that have not been set. On x86-64 most of
 * those give themselves away: the instruction before the return address calls another function. */
static bool calls_another(struct walk *walk, uint64_t return_address,
                          struct address_in_file callee) {
#ifdef __x86_64__
    enum { DIRECT_CALL = 0xe8 };
    struct __attribute__((packed)) {
        uint8_t operation;
        int32_t distance;
    } call = {0};
    struct address_in_file caller = address_space_code(walk->space, return_address);
    address_space_read(walk->space, return_address - sizeof call, &call, sizeof call);
    if (call.operation != DIRECT_CALL || caller.file != callee.file) return false;
    const struct function *function = code_file_function(callee.file, callee.address);
    return function->name && caller.address + (uint64_t)(int64_t)call.distance != function->start;
#else
    return false;
#endif
}

static void search_for_caller(struct walk *walk, uint64_t stack_pointer) {
    size_t depth = walk->stack->depth;
    struct address_in_file last = walk->stack->frames[depth - 1];
    const struct frame_rule *rule = code_file_rule(last.file, last.address);
    for (uint64_t record = stack_pointer; record < stack_pointer + SEARCHED_BYTES; record += WORD) {
        struct registers guess = {.frame_pointer = word_at(walk, record)};
        guess.program_counter = return_address_at(walk, record + WORD);
        if (rule->saves_return) guess.stack_pointer = record + (uint64_t)rule->base_offset;
        if (address_space_is_code(walk->space, guess.program_counter) &&
            !calls_another(walk, guess.program_counter, last) && follow(walk, &guess) == COMPLETE)
            return;
        walk->stack->depth = depth;
    }
}

void unwind_thread(struct address_space *space, uint64_t stack_pointer, uint64_t program_counter,
                   struct unwound_stack *stack) {
    struct walk walk = {space, stack};
    struct registers now = {program_counter, stack_pointer};
    stack->depth = 0;
    address_space_update(space, program_counter);
    if (follow(&walk, &now) == NEEDS_REGISTER) search_for_caller(&walk, now.stack_pointer);
}
