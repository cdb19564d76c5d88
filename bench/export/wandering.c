/* Looks for pointers that one use of a lock leaves between pieces of memory with different lives.
 */
#include "export/wandering.h"

#include "contenders/plugin.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "threads/lock_set.h"

#include <link.h>
#include <string.h>

struct span {
    const char *start;
    size_t size;
};

struct look {
    const struct contender *contender;
    unsigned threads;
    struct span thread_locals;
    bool lock_keeps_thread, thread_keeps_lock;
};

static bool points_into(struct span from, struct span to) {
    for (size_t at = 0; at + sizeof(uintptr_t) <= from.size; at += sizeof(uintptr_t)) {
        uintptr_t word = 0;
        memcpy(&word, from.start + at, sizeof word);
        if (word - (uintptr_t)to.start < to.size) return true;
    }
    return false;
}

static int find_thread_locals(struct dl_phdr_info *module, size_t size, void *argument) {
    struct look *look = argument;
    if (strcmp(module->dlpi_name, look->contender->entry->library) != 0) return 0;
    for (size_t i = 0; module->dlpi_tls_data && i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            look->thread_locals =
                (struct span){module->dlpi_tls_data, module->dlpi_phdr[i].p_memsz};
    return 1;
}

static void do_nothing(void *argument) {}

/* A set-up that fails is left for the trial of the header to report. */
static void use_once(void *argument) {
    struct look *look = argument;
    struct lock_set set = {.params = look->contender->params, look->threads, 1, 1};
    struct error error;
    if (!lock_entry_load(look->contender->entry, &set.lock, &error)) return;
    lock_set_place(&set, shared_alloc(lock_set_bytes(&set)));
    if (!lock_set_init(&set, &error) || !lock_set_enter(&set, 0, &error)) return;
    void *lock = lock_at(&set, 0), *self = self_at(&set, 0, 0);
    if (set.lock.execute) {
        set.lock.execute(lock, self, do_nothing, NULL);
    } else {
        set.lock.acquire(lock, self);
        set.lock.release(lock, self);
    }
    dl_iterate_phdr(find_thread_locals, look);
    struct span of_lock = {lock, lock_size(&set.lock, set.threads)};
    struct span shared_node = {self, set.lock.one_self_per_thread ? set.lock.thread_size : 0};
    look->lock_keeps_thread = points_into(of_lock, look->thread_locals);
    look->thread_keeps_lock =
        points_into(look->thread_locals, of_lock) || points_into(shared_node, of_lock);
}

bool check_nodes_stay_valid(const struct contender *contender, const struct shape *shape,
                            struct error *error) {
    if (!contender->entry->library || !(shape->knows_threads || shape->seating == SHARED_SEATS))
        return true;
    struct look *shared = shared_alloc(sizeof *shared);
    struct child_end end;
    *shared = (struct look){contender, shape->threads ? shape->threads : 1};
    bool ran = child_run(use_once, shared, 60 * SECOND, &end, error);
    struct look look = *shared;
    shared_free(shared, sizeof *shared);
    if (!ran) return false;
    if (!end.returned) return fail(error, "one use of it failed: %s", child_end_in_words(&end));
    if (look.lock_keeps_thread)
        return fail(error, "a free lock still points to a thread-local variable, which ends with "
                           "its thread; keep the node in `self`");
    return !look.thread_keeps_lock ||
           fail(error, "a thread still points into a lock that it has released, which may then be "
                       "destroyed; give each lock its own `self`");
}
