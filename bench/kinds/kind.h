/* A kind of primitive says what its calls are, what threads do with them, and what must hold
 * meanwhile. Each is a folder here, which registers itself with KIND(...).
 *
 * A descriptor declares one kind. Further kinds may extend that one, as a reader-writer lock
 * extends a lock, and a primitive is of each whose functions it has. */
#pragma once
#include "kinds/scenario.h"
#include "system/text.h"
#include "threads/lock_set.h"

struct kind {
    const char *name;  /* It reads well after "is not a". */
    uint32_t declared; /* This is the descriptor's `kind`. */
    /* Only a kind that extends another has this. */
    bool (*is_offered)(const struct lb_lock *lock);
    /* It may be NULL. It refuses a descriptor whose functions do not go together. */
    bool (*validate)(const struct lb_lock *lock, struct error *error);
    /* Both may be NULL. Contenders of this kind suit and imply the workload of this name. The
     * second says why they suit no other, as in "it has no acquire". */
    const char *workload, *why_no_other;
    const struct scenario *scenarios; /* An entry without a body ends the list. */
    unsigned more_schedules; /* `explore` samples this many more by default, for those scenarios. */
    void (*reset)(
        void); /* It may be NULL. It makes the invariant's state that of a new primitive. */

    /* ThreadSanitizer runs the scenario of this name, which these files define. They may use only
     * the stage and the C library. An extension may leave both out. */
    const char *sanitized_scenario, *sanitized_sources[4];
    /* It may be NULL. It returns a sentence on what an exhaustive search means, and adds
     * what the search leaves out. */
    const char *(*describe_search)(const struct lb_lock *lock, struct words *left_out);

    /* Both may be NULL, for the words that suit a lock. They name what `explore` counts the steps
     * of, and say what a race under ThreadSanitizer means. */
    const char *counted_call, *race_means;

    /* A declared kind names the function of each way, or returns NULL for one that is missing. */
    const char *(*function_of)(const struct lb_lock *lock, unsigned way);
};

void kind_register(const struct kind *kind);
#define KIND(...)                                                                                  \
    __attribute__((constructor)) static void register_kind(void) {                                 \
        static const struct kind kind = {__VA_ARGS__};                                             \
        kind_register(&kind);                                                                      \
    }                                                                                              \
    struct kind

struct kinds {
    ARRAY_OF(const struct kind *);
};
struct scenarios {
    ARRAY_OF(struct scenario);
};

/* The declared kind comes first. */
struct kinds kinds_of(const struct lb_lock *lock);
bool is_of_kind(const struct lb_lock *lock, const char *name);
/* Fails for a descriptor of an unknown kind, and for one that a kind refuses. */
bool kinds_validate(const struct lb_lock *lock, struct error *error);

/* Returns the scenarios of all its kinds that are for this primitive and this purpose. */
struct scenarios scenarios_for(const struct lb_lock *lock, enum purpose purpose);
void scenarios_add(struct scenarios *list, const struct scenario *table, const struct lb_lock *lock,
                   enum purpose purpose);
/* Returns the member of the descriptor that the scenario's way calls, such as "try_acquire". */
const char *scenario_function(const struct scenario *scenario, const struct lb_lock *lock);
uint64_t scenario_variants(const struct scenario *scenario, const struct lb_lock *lock,
                           unsigned all_turns);
/* Returns the set that the scenario needs, not yet placed in memory. */
struct lock_set scenario_locks(const struct scenario *scenario, const struct lb_lock *lock,
                               const int64_t *params);
