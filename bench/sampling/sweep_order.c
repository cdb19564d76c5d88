/* Each pass of a sweep goes over its thread counts from coarse to fine. */
#include "sampling/sweep_order.h"

#include "analysis/neighbours.h"
#include "system/random.h"

#include <math.h>

enum { PASSES_WITHOUT_NEIGHBOURS = 3, LEVELS = 13 };

/* Doublings have level 0, the counts halfway between them 1, and so on. */
static unsigned level_of(struct groups counts, size_t index) {
    const struct row *row = counts.at[index].at[0];
    unsigned threads = (unsigned)row->at[C_THREADS].number;
    if (index == 0 || index + 1 == counts.count || threads == row->at[C_CPUS].number) return 0;
    return (unsigned)(ilogb(threads) - __builtin_ctz(threads));
}

static bool lacks_neighbours(struct groups counts, size_t index) {
    size_t alike = 0;
    for (size_t i = index < FEW_NEIGHBOURS ? 0 : index - FEW_NEIGHBOURS;
         i < counts.count && i <= index + FEW_NEIGHBOURS; i++)
        alike +=
            i != index && crowding_of(counts.at[i].at[0]) == crowding_of(counts.at[index].at[0]);
    return alike < FEW_NEIGHBOURS;
}

struct listing {
    struct planned_trials trials;
    struct keys keys;
    struct groups done;
};

/* Each of the rows is the first member of its cell. */
static void add_trials(struct listing *listing, struct group rows, unsigned pass) {
    for (size_t i = 0; i < rows.count; i++) {
        struct row row = *rows.at[i];
        row.at[C_REP].number = pass;
        if (!groups_find(listing->done, listing->keys, &row))
            ARRAY_ADD(&listing->trials,
                      (struct planned_trial){(const struct cell *)rows.at[i], pass});
    }
}

static void add_further_passes(struct listing *listing, struct groups counts) {
    for (unsigned pass = 2; pass <= PASSES_WITHOUT_NEIGHBOURS; pass++)
        for (size_t i = 0; i < counts.count; i++)
            if (lacks_neighbours(counts, i)) add_trials(listing, counts.at[i], pass);
}

struct planned_trials sweep_trials(struct plan plan, unsigned passes, bool must_rank,
                                   struct group done) {
    struct listing listing = {.keys = keys_without(keys_of(OF_SETTING | OF_CONTENDER), C_RUN)};
    struct group rows = {0};
    listing.keys.at[listing.keys.count++] = C_REP;
    listing.done = group_by(done, listing.keys);
    for (size_t i = 0; i < plan.count; i++) group_add(&rows, &plan.cells[i].row);
    struct groups counts = group_by(rows, keys_just(C_THREADS));
    for (unsigned pass = 1; pass <= passes; pass++)
        for (unsigned level = 0; level < LEVELS; level++) {
            for (size_t i = 0; i < counts.count; i++)
                if (level_of(counts, i) == level) add_trials(&listing, counts.at[i], pass);
            if (must_rank && passes == 1 && level == 0) add_further_passes(&listing, counts);
        }
    return listing.trials;
}

bool run_sweep(struct runner *runner, struct planned_trials trials, uint32_t seed,
               struct error *error) {
    for (size_t first = 0, end = 0; first < trials.count; first = end) {
        unsigned pass = trials.at[first].rep;
        double threads = trials.at[first].cell->row.at[C_THREADS].number;
        uint64_t random = random_stream(random_stream(seed, pass), (uint64_t)threads);
        while (end < trials.count && trials.at[end].rep == pass &&
               trials.at[end].cell->row.at[C_THREADS].number == threads)
            end++;
        if (!run_shuffled(runner, (struct planned_trials){trials.at + first, end - first}, &random,
                          INFINITY, error))
            return false;
    }
    return true;
}
