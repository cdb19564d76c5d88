/* Copies a fiber's stack out and back. */
#include "simulator/images.h"

#include "simulator/running.h"
#include "system/memory.h"
#include "system/random.h"

enum { WIPED_BYTES = 512 };

/* AddressSanitizer must keep locals on the fiber's own stack, and let all of that be copied. */
void __asan_unpoison_memory_region(const volatile void *address, size_t size) __attribute__((weak));
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "detect_stack_use_after_return=0";
}

uint64_t *fiber_words(unsigned thread, size_t *count) {
    const struct fiber *fiber = fiber_numbered(thread);
    const char *lowest = fiber->deepest - WIPED_BYTES;
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(lowest, (size_t)(fiber->stack_top - lowest));
    *count = (size_t)(fiber->stack_top - (const char *)fiber->stack_pointer) / sizeof(uint64_t);
    return fiber->stack_pointer;
}

void fiber_wipe_dead_frames(unsigned thread) {
    size_t count = 0;
    memset((char *)fiber_words(thread, &count) - WIPED_BYTES, 0, WIPED_BYTES);
}

void fiber_save(unsigned thread, struct fiber_image *image) {
    const struct fiber *fiber = fiber_numbered(thread);
    const uint64_t *words = fiber_words(thread, &image->count);
    if (image->count >= image->capacity) {
        pool_free(image->words);
        image->capacity = 2 * image->count + 1;
        image->words = pool_alloc(image->capacity, sizeof *words);
    }
    memcpy(image->words, words, image->count * sizeof *words);
    image->operation = fiber->operation;
    image->hidden_changes = fiber->hidden_changes;
    image->errno_value = fiber->data->errno_value;
}

void fiber_restore(unsigned thread, const struct fiber_image *image) {
    struct fiber *fiber = fiber_numbered(thread);
    fiber->stack_pointer = fiber->stack_top - image->count * sizeof *image->words;
    fiber_wipe_dead_frames(thread);
    memcpy(fiber->stack_pointer, image->words, image->count * sizeof *image->words);
    fiber->operation = image->operation;
    fiber->hidden_changes = image->hidden_changes;
    fiber->data->errno_value = image->errno_value;
}

/* Of a deadline, it only counts whether there is one. */
uint64_t fiber_shape(unsigned thread) {
    const struct fiber *fiber = fiber_numbered(thread);
    const struct operation *operation = &fiber->operation;
    const uint8_t small[8] = {operation->kind,
                              operation->update,
                              operation->order,
                              operation->failure_order,
                              operation->is_weak,
                              operation->is_shared,
                              operation->is_interruptible,
                              operation->kind == OP_WAIT && operation->deadline_ns == NEVER};
    const uint64_t parts[] = {operation->pc,
                              (uintptr_t)operation->address,
                              (uint64_t)operation->operand,
                              (uint64_t)(operation->operand >> 64),
                              (uint64_t)operation->expected,
                              (uint64_t)(operation->expected >> 64),
                              (uint64_t)operation->size << 32 | operation->mask,
                              (uint64_t)memory_read(small, sizeof small),
                              (uintptr_t)fiber->stack_pointer,
                              fiber->hidden_changes << 16 ^ (uint64_t)fiber->data->errno_value};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) hash = hash_word(hash, parts[i]);
    return hash;
}
