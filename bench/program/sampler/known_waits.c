/* A library without symbols still names the functions that it exports, which is usually enough. */
#include "program/sampler/known_waits.h"

#include <gnu/lib-names.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>

enum { INNERMOST_FRAMES = 4 };

static bool is_inside(const struct stay *stay, const char *part_of_name) {
    for (size_t i = 0; i < stay->stack->depth && i < INNERMOST_FRAMES; i++) {
        struct address_in_file frame = stay->stack->frames[i];
        const char *name = frame.file ? code_file_function(frame.file, frame.address)->name : NULL;
        if (name && strstr(name, part_of_name)) return true;
    }
    return false;
}

static bool is_glibcs_own(const struct stay *stay) {
    if (stay->stack->depth == 0) return false;
    struct address_in_file frame = stay->stack->frames[0];
    if (!frame.file || !text_ends_with(frame.file->path, "/" LIBC_SO)) return false;
    const char *name = code_file_function(frame.file, frame.address)->name;
    return !name || strcmp(name, "syscall") != 0;
}

bool stay_is_in_lock(const struct stay *stay) {
    static const char *const functions[] = {
        "__lll_lock_wait",       "__lll_clocklock",      "pthread_mutex_",
        "pthread_rwlock_",       "pthread_barrier_wait", "lock_contended" /* Rust */,
        "read_contended",        "write_contended",      "take_gil" /* Python */,
        "ObjectMonitor::EnterI", "gomp_mutex_lock_slow", "pthread_cond_signal",
        "pthread_cond_broadcast"};
    const struct futex_wait *futex = &stay->futex;
    if (futex->inherits_priority) return true;
    if (is_glibcs_own(stay) && !futex->has_bit_set && futex->expected == 2) return true;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (is_inside(stay, functions[i])) return true;
    return false;
}

/* glibc does not export the function in which a semaphore waits. */
static enum lock_kind kind_of(const struct stay *stay) {
    if (is_inside(stay, "pthread_barrier_wait")) return LOCK_BARRIER;
    if (is_inside(stay, "pthread_rwlock_")) return LOCK_RWLOCK;
    if (is_inside(stay, "pthread_mutex_")) return LOCK_MUTEX;
    if (is_inside(stay, "pthread_cond_signal") || is_inside(stay, "pthread_cond_broadcast"))
        return LOCK_FUTEX;
    if (is_inside(stay, "pthread_cond_"))
        return stay->futex.has_bit_set ? LOCK_CONDITION : LOCK_MUTEX;
    bool is_semaphore = is_glibcs_own(stay) && stay->futex.has_bit_set && stay->futex.expected == 0;
    return is_semaphore || is_inside(stay, "__new_sem_wait") ? LOCK_SEMAPHORE : LOCK_FUTEX;
}

/* Some locks sleep on one of two words that lie side by side. */
static uint64_t offset_in_lock(enum lock_kind kind, uint64_t word) {
    if (kind == LOCK_CONDITION) return offsetof(pthread_cond_t, __data.__g_signals) + word % 8;
    if (kind == LOCK_RWLOCK) return offsetof(pthread_rwlock_t, __data.__wrphase_futex) + word % 8;
    return 0;
}

static struct file_address by_path(struct address_in_file place) {
    return (struct file_address){place.file ? place.file->path : NULL, place.address};
}

struct sampled_wait stay_as_wait(const struct stay *stay, double wait_ns) {
    struct sampled_wait wait = {kind_of(stay), .thread = stay->thread->id, .wait_ns = wait_ns};
    uint64_t offset = offset_in_lock(wait.kind, stay->futex.word);
    wait.lock = (struct lock_place){stay->thread->process->space.process, stay->program,
                                    stay->futex.word - offset, by_path(stay->variable)};
    wait.lock.variable.address -= offset;
    for (size_t i = 0; i < stay->stack->depth; i++)
        ARRAY_ADD(&wait.stack, by_path(stay->stack->frames[i]));
    return wait;
}
