/* Runs the untouched program and each contender that is still in, pass by pass. */
#include "sampling/swap_passes.h"

#include "analysis/summary.h"
#include "system/memory.h"

#include <math.h>

static bool has_failed(struct group rows) {
    return rows.count && row_status(cell_worst(rows)) != STATUS_OK;
}

bool run_swap_passes(struct runner *runner, struct plan plan, unsigned passes, uint64_t seed,
                     struct error *error) {
    struct group *rows = pool_alloc(plan.count, sizeof *rows);
    for (unsigned rep = 1; rep <= passes; rep++) {
        struct planned_trials trials = {0};
        for (size_t i = 0; i < plan.count; i++)
            if (!has_failed(rows[i]))
                ARRAY_ADD(&trials, (struct planned_trial){&plan.cells[i], rep, &rows[i]});
        if (trials.count < 2) break;
        runner->doing = text("pass %u of %u", rep, passes);
        if (!run_shuffled(runner, trials, &seed, INFINITY, error)) return false;
        for (size_t i = 0; i < plan.count; i++)
            if (!plan.cells[i].contender && has_failed(rows[i]))
                return fail(error,
                            "the untouched program did not do as in its warm-up, so locks cannot "
                            "be compared: %s",
                            cell_worst(rows[i])->at[C_NOTES].text);
    }
    return true;
}
