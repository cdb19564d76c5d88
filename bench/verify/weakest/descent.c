/* Takes away one bit of ordering at a time. Quick tries pick the steps, and a whole check judges
 * where they end. If that fails, halving finds the step that is to blame. */
#include "verify/weakest/descent.h"

enum aim { AIM_WEAKEST, AIM_REPAIR };

struct steps {
    ARRAY_OF(struct descent_step {
        size_t site;
        strength bit;
    });
};

/* Where only one of two sites can be weakened, the first in this list is, which saves the most. */
static const struct round {
    strength bits;
    bool is_for_fences;
} rounds[] = {
    {ADDED_FENCES},
    {ORDER_BITS, .is_for_fences = true},
    {IS_SEQ_CST << ON_FAILURE | IS_SEQ_CST},
    {ACQUIRES << ON_FAILURE},
    {ACQUIRES | RELEASES},
};

static bool may_lose(const struct order_sites *sites, const struct changes *changes,
                     struct descent_step step, enum aim aim) {
    if (aim == AIM_WEAKEST ? !sites->at[step.site].is_searched
                           : !(changes->at[step.site] & step.bit))
        return false;
    return strength_can_lose(site_strength(sites, changes, step.site), step.bit);
}

static void descend_at(struct tries *tries, struct changes *changes, size_t site, strength bits,
                       enum aim aim, struct steps *steps) {
    for (strength bit = 1U << 15; bit; bit /= 2) {
        struct descent_step step = {site, bit};
        if (!(bits & bit) || !may_lose(&tries->sites, changes, step, aim)) continue;
        changes->at[site] ^= bit;
        if (try_quickly(tries, changes))
            ARRAY_ADD(steps, step);
        else
            changes->at[site] ^= bit;
    }
}

static struct steps descend_quickly(struct tries *tries, struct changes *changes, enum aim aim) {
    struct steps steps = {0};
    for (const struct round *round = rounds; round < rounds + sizeof rounds / sizeof *rounds;
         round++)
        for (size_t site = 0; site < tries->sites.count; site++)
            if (!round->is_for_fences || tries->sites.at[site].place.kind == OP_FENCE)
                descend_at(tries, changes, site, round->bits, aim, &steps);
    return steps;
}

static struct changes after_steps(struct changes changes, struct steps steps, size_t count) {
    for (size_t i = 0; i < count; i++) changes.at[steps.at[i].site] ^= steps.at[i].bit;
    return changes;
}

/* `changes` has passed a whole check, before and after. The step that was to blame is then a known
 * failure, so the next pass goes another way. */
static void descend(struct tries *tries, struct changes *changes, enum aim aim) {
    while (!tries_have_stopped(tries)) {
        struct changes start = *changes, end = start;
        struct steps steps = descend_quickly(tries, &end, aim);
        if (steps.count == 0) return;
        size_t passes = 0, fails = steps.count + 1;
        for (size_t count = steps.count; fails - passes > 1; count = (passes + fails) / 2) {
            end = after_steps(start, steps, count);
            *(try_in_full(tries, &end) ? &passes : &fails) = count;
        }
        *changes = after_steps(start, steps, passes);
    }
}

void find_weakest(struct tries *tries, struct changes *changes) {
    *changes = (struct changes){0};
    descend(tries, changes, AIM_WEAKEST);
}

/* `fences` is zero for the site's own order, or else the bits of the fences to add. */
static strength raised(const struct order_site *site, strength fences) {
    if (fences) return site->place.kind == OP_FENCE ? 0 : fences;
    return strength_at_most(site->place.kind) & ~site_written(site);
}

static int cost_of(const struct tries *tries, const struct changes *changes) {
    int cost = 0;
    for (size_t i = 0; i < tries->sites.count; i++) cost += __builtin_popcount(changes->at[i]);
    return cost;
}

/* Finds the cheapest change of a single site that passes a quick try. */
static bool pick_one_site(struct tries *tries, strength fences, struct changes *best) {
    bool found = false;
    for (size_t site = 0; site < tries->sites.count; site++) {
        struct changes changes = {0};
        changes.at[site] = raised(&tries->sites.at[site], fences);
        if (!try_quickly(tries, &changes)) continue;
        descend_quickly(tries, &changes, AIM_REPAIR);
        if (found && cost_of(tries, &changes) >= cost_of(tries, best)) continue;
        *best = changes;
        found = true;
    }
    return found;
}

/* Quick tries may be blind to the failure, and then any site would seem to mend it. */
static bool repair_one_site(struct tries *tries, strength fences, struct changes *changes) {
    enum { MOST_GUESSES = 3 };
    for (unsigned guess = 0; guess < MOST_GUESSES && pick_one_site(tries, fences, changes); guess++)
        if (!tries_have_stopped(tries) && (try_in_full(tries, changes) || tries->unjudged))
            return true;
    return false;
}

/* A failure may have kept some sites from being reached, so they are raised as they turn up. */
static bool passes_at_most(struct tries *tries, strength fences, struct changes *changes,
                           bool (*try_changes)(struct tries *, const struct changes *)) {
    *changes = (struct changes){0};
    for (size_t known = 0; known < tries->sites.count;) {
        for (; known < tries->sites.count; known++)
            changes->at[known] =
                raised(&tries->sites.at[known], 0) | raised(&tries->sites.at[known], fences);
        if (try_changes(tries, changes)) return true;
    }
    return false;
}

static bool repair_with(struct tries *tries, strength fences, struct changes *changes) {
    if (!passes_at_most(tries, fences, changes, try_quickly)) return false;
    if (!repair_one_site(tries, fences, changes) &&
        (tries_have_stopped(tries) || !passes_at_most(tries, fences, changes, try_in_full)))
        return false;
    descend(tries, changes, AIM_REPAIR);
    return true;
}

bool find_repair(struct tries *tries, struct changes *changes) {
    return repair_with(tries, 0, changes) ||
           (!tries_have_stopped(tries) && repair_with(tries, ADDED_FENCES, changes));
}
