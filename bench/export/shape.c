/* Looks in a source for what ties it to one copy of its code, one thread or one number of threads.
 * In doubt the answer is yes, which only costs a little speed or memory. */
#include "export/shape.h"

#include "export/items.h"

#include <string.h>

enum { THREADS_WITH_GUESTS = 64, THREADS_WITHOUT_GUESTS = 512 };

static bool is_constant_number(struct items items, struct tokens all, const struct item *variable) {
    for (size_t i = 0; i < all.count; i++)
        if (word_is(all, i, "&") && words_have(variable->names, word_at(all, i + 1))) return false;
    struct tokens tokens = variable->tokens;
    struct tokens declaration = tokens_part(tokens, 0, next_outside_brackets(tokens, 0, "="));
    return variable->declarators.count == 1 && mentions(items, declaration, "const") &&
           !mentions(items, declaration, "* [") && !mentions(items, tokens, "{ &");
}

static bool takes_address_of_function(struct items items, const struct item *item) {
    if (item->kind == ITEM_MACRO && text_starts_with(item->names.at[0], "LB_")) return false;
    for (size_t i = 0; i < item->tokens.count; i++) {
        const char *name = name_at(items, item->tokens, i);
        if (name && !word_is(item->tokens, i + 1, "(") &&
            only_item_named(items, ITEM_FUNCTION, name))
            return true;
    }
    return false;
}

/* Even a constant has state, if its address can be kept in a lock and compared. */
static bool has_state(struct items items, struct tokens all) {
    for (const struct item *item = items.at; item < items.at + items.count; item++)
        if (item->kind == ITEM_GENERATED || mentions(items, item->body, "static") ||
            (item->kind == ITEM_VARIABLE && !is_constant_number(items, all, item)) ||
            takes_address_of_function(items, item))
            return true;
    return false;
}

static bool has_word(struct tokens all, const char *choices) {
    return mentions((struct items){0}, all, choices);
}

static bool reads_member(struct tokens all, const char *choices) {
    for (size_t i = 0; i < all.count; i++)
        if (word_is(all, i, ". ->") && word_is(all, i + 1, choices)) return true;
    return false;
}

static bool knows_threads(struct tokens all) {
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].kind == TOKEN_STRING &&
            (strstr(all.at[i].text, "%fs") || strcasestr(all.at[i].text, "tpidr")))
            return true;
    return has_word(all, "_Thread_local thread_local __thread gettid SYS_gettid __NR_gettid "
                         "pthread_self thrd_current pthread_getspecific pthread_setspecific "
                         "tss_get tss_set __builtin_thread_pointer __rseq_offset");
}

/* Guests act as one thread in turn, so the source must not be able to tell them apart. A guest that
 * waits for a permit or a signal would also shut out the guest that is to give it. */
static bool can_have_guests(const struct lb_lock *lock, const struct shape *shape) {
    return !shape->has_state && !shape->knows_threads && shape->seating == OWN_SEATS &&
           !lock->release_n && !lock->condition_wait && !lock->read_begin;
}

bool shape_of(const struct lock_entry *entry, const char *measured, const char *source,
              unsigned threads, struct shape *shape, struct error *error) {
    const struct lb_lock *lock = &entry->lock;
    struct tokens all = tokens_of(source);
    *shape = (struct shape){.is_barrier = lock->kind == LB_BARRIER,
                            .has_state = has_state(items_of(source), all),
                            .knows_threads = knows_threads(all),
                            .knows_numa = reads_member(all, "numa_node numa_node_count")};
    if (shape->is_barrier && threads)
        return fail(error, "--threads does not apply to a barrier, whose init gets that number");
    if (shape->is_barrier)
        return !shape->knows_threads || fail(error, "it keeps state in its threads, so a second "
                                                    "barrier or a new thread would break it");
    /* The built-in locks that have no room for each thread use its index only as a seed. */
    bool has_limit =
        lock->size_per_thread ||
        reads_member(tokens_of(measured), entry->library ? "threads thread_index" : "threads");
    if (threads && !has_limit)
        return fail(error, "--threads does not apply, since it takes any number of threads");
    if (lock->thread_size || lock->thread_init || lock->thread_destroy || has_limit)
        shape->seating = lock->one_self_per_thread ? SHARED_SEATS : OWN_SEATS;
    shape->has_guests = has_limit && can_have_guests(lock, shape);
    if (has_limit && !threads)
        threads = shape->has_guests ? THREADS_WITH_GUESTS : THREADS_WITHOUT_GUESTS;
    shape->threads = threads;
    shape->is_in_place = shape->seating == NO_SEATS && !shape->has_state && lock->size > 0 &&
                         !lock->numa_size && (lock->condition_size || !lock->condition_wait) &&
                         !has_word(all, "alignas _Alignas aligned __aligned__");
    return true;
}

struct words shape_macros(const struct shape *shape, const struct lb_lock *lock) {
    struct words macros = {0};
    if (shape->seating == OWN_SEATS) words_add(&macros, "LB_OWN_SEATS");
    if (shape->seating == SHARED_SEATS) words_add(&macros, "LB_SHARED_SEATS");
    if (shape->has_state) words_add(&macros, "LB_HAS_STATE");
    if (shape->knows_threads) words_add(&macros, "LB_KNOWS_THREADS");
    if (shape->knows_numa) words_add(&macros, "LB_KNOWS_NUMA");
    if (lock->numa_size) words_add(&macros, "LB_HAS_NUMA_MEMORY");
    if (shape->threads)
        words_add(&macros, shape->has_guests ? "LB_HAS_GUESTS" : "LB_STOPS_PAST_LIMIT");
    return macros;
}
