/* Lays out a set of locks in memory, and runs the set-up and tear-down of the lock on it. */
#include "threads/lock_set.h"

#include "threads/numa.h"

#include <errno.h>
#include <string.h>

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static size_t with_clearance(size_t size) {
    return round_up(size, CLEARANCE) + CLEARANCE;
}

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t lock_size(const struct lb_lock *lock, unsigned threads) {
    return lock->size + threads * lock->size_per_thread;
}

static unsigned count_numa_nodes(const struct lock_set *set) {
    static atomic_uint of_this_machine;
    if (!set->numa_nodes) {
        if (!of_this_machine) of_this_machine = numa_node_count();
        return of_this_machine;
    }
    unsigned count = 1;
    for (unsigned thread = 0; thread < set->threads; thread++)
        if (set->numa_nodes[thread] >= count) count = set->numa_nodes[thread] + 1;
    return count;
}

/* One page more than the nodes need leaves room to start them on a page boundary. */
static size_t numa_bytes(struct lock_set *set) {
    set->numa_node_count = count_numa_nodes(set);
    if (!set->lock.numa_size) return 0;
    set->numa_block_stride = with_clearance(set->lock.numa_size);
    set->numa_node_stride = round_up(set->count * set->numa_block_stride, page_bytes());
    return page_bytes() + set->numa_node_count * set->numa_node_stride;
}

static size_t selves_per_thread(const struct lock_set *set) {
    return set->lock.one_self_per_thread && set->count > 1 ? 1 : set->count;
}

size_t lock_set_bytes(struct lock_set *set) {
    size_t size = lock_size(&set->lock, set->threads);
    set->lock_stride = with_clearance(size ? size : 1);
    set->self_stride = set->lock.thread_size ? with_clearance(set->lock.thread_size) : 0;
    set->self_step = set->lock.one_self_per_thread ? 0 : set->self_stride;
    set->thread_stride = selves_per_thread(set) * set->self_stride + CLEARANCE;
    set->condition_stride = with_clearance(set->lock.condition_size);
    return CLEARANCE + set->count * set->lock_stride +
           condition_count(set) * set->condition_stride + set->threads * set->thread_stride +
           numa_bytes(set);
}

void lock_set_place(struct lock_set *set, void *memory) {
    set->locks = (char *)memory + CLEARANCE;
    set->conditions = set->locks + set->count * set->lock_stride;
    set->selves = set->conditions + condition_count(set) * set->condition_stride;
    set->numa_memory = NULL;
    if (!set->lock.numa_size) return;
    char *end = set->selves + set->threads * set->thread_stride;
    set->numa_memory = end + (round_up((uintptr_t)end, page_bytes()) - (uintptr_t)end);
    for (unsigned node = 0; !set->numa_nodes && node < set->numa_node_count; node++)
        numa_prefer_node(numa_block_at(set, node, 0), set->numa_node_stride, node);
}

static struct lb_context context_of(const struct lock_set *set, unsigned thread, size_t index) {
    return (struct lb_context){
        .size = sizeof(struct lb_context),
        .threads = set->threads,
        .thread_index = thread,
        .numa_node =
            set->numa_nodes ? set->numa_nodes[thread] : numa_current_node(set->numa_node_count),
        .permits = set->permits,
        .params = set->params,
        .numa_node_count = set->numa_node_count,
        .numa_memory = set->numa_memory ? numa_block_at(set, 0, index) : NULL,
        .numa_stride = set->numa_node_stride};
}

/* A self that serves all locks is set up and torn down without any one of them. */
static void *lock_for_self(const struct lock_set *set, size_t index, struct lb_context *context) {
    if (!set->lock.one_self_per_thread) return lock_at(set, index);
    context->numa_memory = NULL;
    return NULL;
}

bool check_set_up(int result, struct error *error) {
    if (result == 0) return true;
    if (result == ENOTSUP)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "the lock does not support this machine or these parameters");
    return fail_as(error, ERROR_LOCK_FAILED, "its set-up failed: %s", strerror(result));
}

bool lock_set_init(const struct lock_set *set, struct error *error) {
    int result = 0;
    for (size_t i = 0; set->lock.init && !result && i < set->count; i++) {
        struct lb_context context = context_of(set, 0, i);
        result = set->lock.init(lock_at(set, i), &context);
    }
    for (size_t i = 0; set->lock.condition_init && !result && i < condition_count(set); i++) {
        struct lb_context context = context_of(set, 0, 0);
        result = set->lock.condition_init(condition_at(set, i), &context);
    }
    return check_set_up(result, error);
}

bool lock_set_enter(const struct lock_set *set, unsigned thread, struct error *error) {
    int result = 0;
    for (size_t i = 0; set->lock.thread_init && !result && i < selves_per_thread(set); i++) {
        struct lb_context context = context_of(set, thread, i);
        void *lock = lock_for_self(set, i, &context);
        result = set->lock.thread_init(lock, self_at(set, thread, i), &context);
    }
    return check_set_up(result, error);
}

void lock_set_leave(const struct lock_set *set, unsigned thread) {
    for (size_t i = 0; set->lock.thread_destroy && i < selves_per_thread(set); i++) {
        struct lb_context context = context_of(set, thread, i);
        void *lock = lock_for_self(set, i, &context);
        set->lock.thread_destroy(lock, self_at(set, thread, i), &context);
    }
}

void lock_set_destroy(const struct lock_set *set) {
    for (size_t i = 0; set->lock.condition_destroy && i < condition_count(set); i++) {
        struct lb_context context = context_of(set, 0, 0);
        set->lock.condition_destroy(condition_at(set, i), &context);
    }
    for (size_t i = 0; set->lock.destroy && i < set->count; i++) {
        struct lb_context context = context_of(set, 0, i);
        set->lock.destroy(lock_at(set, i), &context);
    }
}
