/* Sorts the waits of all sites by their locks. */
#include "analysis/profile_locks.h"

#include <stdlib.h>

struct wait_at_site {
    struct site_wait wait;
    size_t site;
};

struct waits_at_sites {
    ARRAY_OF(struct wait_at_site);
};

static int by_lock_and_site(const void *first, const void *second) {
    const struct wait_at_site *a = first, *b = second;
    int order = compare_locks(a->wait.lock, b->wait.lock);
    return order ? order : (a->site > b->site) - (a->site < b->site);
}

static int worst_first(const void *first, const void *second) {
    const struct lock_loss *a = first, *b = second;
    if (a->wait_ns != b->wait_ns) return a->wait_ns > b->wait_ns ? -1 : 1;
    return compare_locks(a->lock, b->lock);
}

struct lock_losses profile_locks_of(const struct profile *profile) {
    struct waits_at_sites all = {0};
    struct lock_losses locks = {0};
    for (size_t site = 0; site < profile->count; site++) {
        struct site_waits waits = site_waits_of(&profile->at[site]);
        for (size_t i = 0; i < waits.count; i++)
            if (waits.at[i].lock) ARRAY_ADD(&all, (struct wait_at_site){waits.at[i], site});
    }
    if (all.count == 0) return locks;
    qsort(all.at, all.count, sizeof *all.at, by_lock_and_site);
    for (const struct wait_at_site *one = all.at; one < all.at + all.count; one++) {
        const struct site *site = &profile->at[one->site];
        bool is_new = one == all.at || compare_locks(one->wait.lock, one[-1].wait.lock) != 0;
        if (is_new) ARRAY_ADD(&locks, (struct lock_loss){one->wait.lock, site->at[S_KIND].text});
        struct lock_loss *loss = &locks.at[locks.count - 1];
        if (is_new || one->site != one[-1].site) ARRAY_ADD(&loss->sites, one->site + 1);
        if (site_is_sampled(site)) loss->is_sampled = true;
        loss->wait_ns += one->wait.wait_ns;
        ARRAY_ADD(&loss->stacks, one->wait);
    }
    for (size_t i = 0; i < locks.count; i++)
        locks.at[i].stacks = site_waits_merged(locks.at[i].stacks);
    if (locks.count) qsort(locks.at, locks.count, sizeof *locks.at, worst_first);
    return locks;
}
