/* Compares the simulated throughput of `choose`'s finalists. */
#include "analysis/large_machine.h"

#include "analysis/interface.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

/* Simulated throughput is commonly off by this factor. */
static const double LEAST_LEAD = 1.3;
/* A lock collapses when it is so many times slower than the reference, or than the fastest. */
static const double BELOW_REFERENCE = 2, BELOW_FASTEST = 10;

/* A window without operations stands for half of one, as it does in a contest. */
static double rate_of(const struct row *row) {
    return fmax(row->at[C_OPS_PER_S].number, 0.5e9 / row->at[C_ELAPSED].number);
}

/* Returns the lock's largest lag behind any other, or behind `only` that contender. A lock that
 * needs another interface is no measure for one that can take a mutex's place. */
static struct lag largest_lag(struct group variant, const char *label, const char *only) {
    struct group trials = group_where(variant, C_LOCK, (union value){.text = label});
    struct lag largest = {trials.at[0], trials.at[0], 1};
    for (size_t i = 0; i < trials.count; i++) {
        const struct row *own = trials.at[i];
        struct group rivals = group_where(variant, C_CONDITION, own->at[C_CONDITION]);
        for (size_t j = 0; j < rivals.count; j++) {
            struct lag lag = {own, rivals.at[j], rate_of(rivals.at[j]) / rate_of(own)};
            if (lag.factor > largest.factor && (!only || row_says(lag.faster, C_CONTENDER, only)) &&
                (needs_other_interface(own) || !needs_other_interface(lag.faster)))
                largest = lag;
        }
    }
    return largest;
}

static const char *variant_name(const struct large_machine *large, size_t variant) {
    return large->variants.at[variant].at[0]->at[C_VARIED_COSTS].text;
}

static void judge(const struct large_machine *large, const char *reference,
                  struct simulated_finalist *lock) {
    lock->shortfalls = pool_alloc(large->variants.count, sizeof *lock->shortfalls);
    for (size_t i = 0; i < large->variants.count; i++) {
        struct lag behind_fastest = largest_lag(large->variants.at[i], lock->label, NULL),
                   behind_reference = largest_lag(large->variants.at[i], lock->label, reference);
        double depth =
            fmax(behind_fastest.factor / BELOW_FASTEST, behind_reference.factor / BELOW_REFERENCE);
        lock->shortfalls[i] = behind_fastest;
        if (i == 0 && depth >= 1)
            lock->collapse =
                behind_reference.factor >= BELOW_REFERENCE ? behind_reference : behind_fastest;
        if (lock->collapse.own && depth < LEAST_LEAD / BELOW_REFERENCE)
            lock->spared_by = variant_name(large, i);
    }
}

static struct group with_a_score(struct group rows) {
    return group_where(rows, C_STATUS, (union value){.text = status_names[STATUS_OK]});
}

struct large_machine large_machine_of(struct group rows, const char *reference) {
    static const struct keys TRIAL = {{C_VARIED_COSTS, C_CONDITION}, 2};
    struct large_machine large = {0};
    struct group scored = with_a_score(rows), complete = {0};
    struct groups locks = group_by(scored, keys_just(C_LOCK));
    size_t trials = group_by(scored, TRIAL).count;
    for (const struct group *lock = locks.at; lock < locks.at + locks.count; lock++) {
        if (group_by(*lock, TRIAL).count < trials) continue;
        ARRAY_ADD(&large, (struct simulated_finalist){lock->at[0]->at[C_LOCK].text});
        for (size_t i = 0; i < lock->count; i++) group_add(&complete, lock->at[i]);
    }
    if (large.count < 2) return (struct large_machine){0};
    large.variants = group_by(complete, keys_just(C_VARIED_COSTS));
    for (size_t i = 0; i < large.count; i++) judge(&large, reference, &large.at[i]);
    return large;
}

const struct simulated_finalist *large_machine_find(const struct large_machine *large,
                                                    const char *label) {
    for (size_t i = 0; i < large->count; i++)
        if (strcmp(large->at[i].label, label) == 0) return &large->at[i];
    return NULL;
}

struct simulated_lead large_machine_lead(const struct large_machine *large, const char *ahead,
                                         const char *behind) {
    const struct simulated_finalist *first = large_machine_find(large, ahead),
                                    *second = large_machine_find(large, behind);
    if (!first || !second ||
        second->shortfalls[0].factor < LEAST_LEAD * first->shortfalls[0].factor)
        return (struct simulated_lead){0};
    for (size_t i = 1; i < large->variants.count; i++)
        if (second->shortfalls[i].factor <= first->shortfalls[i].factor)
            return (struct simulated_lead){.undone_by = variant_name(large, i)};
    return (struct simulated_lead){.holds = true};
}
