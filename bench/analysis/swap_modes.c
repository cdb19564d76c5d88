/* Divides the runs halfway between the fewest CPUs and the most, and compares the two sides. */
#include "analysis/swap_modes.h"

#include "analysis/summary.h"

#include <math.h>

/* Each mode has at least two runs and this share of all. Their CPUs and their speeds each differ by
 * at least these factors. */
static const double LEAST_SHARE = 0.05, LEAST_CPU_RATIO = 1.3, LEAST_SPEED_RATIO = 1.15;

struct swap_modes swap_modes_of(struct group rows) {
    double fewest = NAN, most = NAN;
    for (size_t i = 0; i < rows.count; i++) {
        fewest = fmin(fewest, rows.at[i]->at[C_CPUS_USED].number);
        most = fmax(most, rows.at[i]->at[C_CPUS_USED].number);
    }
    struct group fewer = {0}, more = {0};
    for (size_t i = 0; i < rows.count; i++)
        group_add(rows.at[i]->at[C_CPUS_USED].number < (fewest + most) / 2 ? &fewer : &more,
                  rows.at[i]);
    double least_runs = fmax(2, LEAST_SHARE * (double)rows.count);
    if ((double)fewer.count < least_runs || (double)more.count < least_runs)
        return (struct swap_modes){false};
    struct swap_modes modes = {false,
                               fewer.count,
                               rows.count,
                               cell_median(fewer, C_CPUS_USED),
                               cell_median(more, C_CPUS_USED),
                               cell_median(fewer, C_OPS_PER_S) / cell_median(more, C_OPS_PER_S)};
    modes.are_found = modes.more_cpus > 1 && modes.more_cpus > LEAST_CPU_RATIO * modes.fewer_cpus &&
                      fabs(log(modes.speed_with_fewer)) > log(LEAST_SPEED_RATIO);
    return modes;
}
