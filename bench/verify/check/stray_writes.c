/* Surrounds a set of locks with a pattern, and later looks whether the pattern is intact. */
#include "verify/check/stray_writes.h"

#include "system/memory.h"
#include "system/text.h"

#include <string.h>

static void fill_declared_bytes(const struct lock_set *set, int byte) {
    for (size_t i = 0; i < set->count; i++) {
        memset(lock_at(set, i), byte, lock_size(&set->lock, set->threads));
        for (unsigned thread = 0; thread < set->threads; thread++)
            memset(self_at(set, thread, i), byte, set->lock.thread_size);
        for (unsigned node = 0; set->numa_memory && node < set->numa_node_count; node++)
            memset(numa_block_at(set, node, i), byte, set->lock.numa_size);
    }
    for (size_t i = 0; i < condition_count(set); i++)
        memset(condition_at(set, i), byte, set->lock.condition_size);
}

struct guarded_locks guarded_locks_place(struct lock_set *locks, bool pattern_is_zero) {
    size_t bytes = lock_set_bytes(locks);
    int pattern = pattern_is_zero ? 0 : 0xa5;
    unsigned char *memory = memset(shared_alloc(bytes), pattern, bytes);
    lock_set_place(locks, memory);
    fill_declared_bytes(locks, 0);
    return (struct guarded_locks){*locks, memory, bytes, pattern};
}

void guarded_locks_free(const struct guarded_locks *guarded) {
    shared_free(guarded->memory, guarded->bytes);
}

bool check_no_stray_write(const struct guarded_locks *guarded, struct error *error) {
    const struct lock_set *set = &guarded->layout;
    fill_declared_bytes(set, guarded->pattern);
    for (const unsigned char *at = guarded->memory; at < guarded->memory + guarded->bytes; at++) {
        if (*at == guarded->pattern) continue;
        if (set->numa_memory && (const char *)at >= set->numa_memory)
            return fail_as(
                error, ERROR_LOCK_FAILED,
                "it writes outside its NUMA memory, which it declared as %s (.numa_size)",
                text_counted(set->lock.numa_size, "byte"));
        if ((const char *)at >= set->selves)
            return fail_as(error, ERROR_LOCK_FAILED,
                           "it writes outside self, which it declared as %s (.thread_size)",
                           text_counted(set->lock.thread_size, "byte"));
        if ((const char *)at >= set->conditions)
            return fail_as(
                error, ERROR_LOCK_FAILED,
                "it writes outside a condition variable, which it declared as %s (.condition_size)",
                text_counted(set->lock.condition_size, "byte"));
        return fail_as(error, ERROR_LOCK_FAILED,
                       "it writes outside the lock, which it declared as %s (.size)",
                       text_counted(lock_size(&set->lock, set->threads), "byte"));
    }
    return true;
}
