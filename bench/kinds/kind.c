/* Keeps the list of kinds, and finds those of a descriptor and their scenarios. */
#include "kinds/kind.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KINDS = 16 };
static const struct kind *registered[MAX_KINDS];
static size_t kind_count;

void kind_register(const struct kind *kind) {
    if (kind_count == MAX_KINDS) abort();
    size_t at = kind_count++;
    for (; at > 0 && kind->function_of; at--) registered[at] = registered[at - 1];
    registered[at] = kind;
}

static bool has_kind(const struct lb_lock *lock, const struct kind *kind) {
    return kind->declared == lock->kind && (!kind->is_offered || kind->is_offered(lock));
}

struct kinds kinds_of(const struct lb_lock *lock) {
    struct kinds kinds = {0};
    for (size_t i = 0; i < kind_count; i++)
        if (has_kind(lock, registered[i])) ARRAY_ADD(&kinds, registered[i]);
    return kinds;
}

bool is_of_kind(const struct lb_lock *lock, const char *name) {
    for (size_t i = 0; i < kind_count; i++)
        if (strcmp(registered[i]->name, name) == 0) return has_kind(lock, registered[i]);
    return false;
}

bool kinds_validate(const struct lb_lock *lock, struct error *error) {
    struct kinds kinds = kinds_of(lock);
    if (lock->kind == LB_LOCK && (lock->wait || lock->run_threads))
        return fail(error, "it is declared as a lock, but has a barrier's functions; end a barrier "
                           "with LOCKBENCH_BARRIER(...)");
    for (size_t i = 0; i < kinds.count; i++)
        if (kinds.at[i]->validate && !kinds.at[i]->validate(lock, error)) return false;
    return kinds.count > 0 ||
           fail(error, "its .kind is %u, which this version of lockbench does not know",
                lock->kind);
}

void scenarios_add(struct scenarios *list, const struct scenario *table, const struct lb_lock *lock,
                   enum purpose purpose) {
    for (; table->body; table++) {
        if (!(table->purposes & purpose) || (table->applies && !table->applies(lock))) continue;
        struct scenario scenario = *table;
        for (unsigned ways = table->ways ? table->ways : 1; ways; ways >>= 1, scenario.way++)
            if (ways & 1 && scenario_function(&scenario, lock)) ARRAY_ADD(list, scenario);
    }
}

struct scenarios scenarios_for(const struct lb_lock *lock, enum purpose purpose) {
    struct scenarios list = {0};
    struct kinds kinds = kinds_of(lock);
    for (size_t i = 0; i < kinds.count; i++)
        scenarios_add(&list, kinds.at[i]->scenarios, lock, purpose);
    return list;
}

const char *scenario_function(const struct scenario *scenario, const struct lb_lock *lock) {
    if (scenario->function) return scenario->function;
    struct kinds kinds = kinds_of(lock);
    return kinds.count ? kinds.at[0]->function_of(lock, scenario->way) : NULL;
}

uint64_t scenario_variants(const struct scenario *scenario, const struct lb_lock *lock,
                           unsigned all_turns) {
    return scenario->count_variants ? scenario->count_variants(lock, all_turns) : 1;
}

struct lock_set scenario_locks(const struct scenario *scenario, const struct lb_lock *lock,
                               const int64_t *params) {
    unsigned permits = scenario->permits ? scenario->permits : 1;
    return (struct lock_set){*lock, params, (unsigned)scenario->threads,
                             scenario->starts_empty ? 0 : permits,
                             scenario->instances ? scenario->instances : 1};
}
