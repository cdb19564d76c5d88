/* Expands a request into cells, and puts the trials of each pass in a random order. */
#include "sweep/plan.h"

#include "analysis/ideal.h"
#include "sweep/windows.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void values_add(struct values *values, union value value) {
    ARRAY_ADD(values, value);
}

/* Reading the topology is slow, and a plan has few placements. */
static bool find_placement(struct cell *cell, struct cpu_list cpus, struct error *error) {
    const char *name = cell->row.at[C_PLACEMENT].text;
    if (cell->placement && strcmp(cell->placement->name, name) == 0) return true;
    struct placement *placement = pool_alloc(1, sizeof *placement);
    cell->placement = placement;
    if (!placement_resolve(name, cpus, placement, error)) return fail_in(error, "--placement");
    return true;
}

/* A load is a share of the cell's ideal rate. A burst applies only where there is a rate. */
static bool complete_arrivals(struct row *row, struct error *error) {
    if (row_has(row, C_LOAD) && !row_has(row, C_RATE)) {
        double rate = row->at[C_LOAD].number * ideal_rate(row);
        if (isnan(rate))
            return fail(error,
                        "--rate=%s is a share of the ideal rate, and there is none with --roles or "
                        "without any section and think time; give a rate such as 50k",
                        row_show(row, C_LOAD));
        row->at[C_RATE].number = strtod(text("%.4g", rate), NULL);
        if (!check_range(row->at[C_RATE].number, columns[C_RATE].range, error))
            return fail_in(error, "--rate=%s", row_show(row, C_LOAD));
    }
    if (row_has(row, C_RATE) && !row_has(row, C_BURST)) row->at[C_BURST].number = 1;
    return true;
}

bool cell_complete(struct cell *cell, struct cpu_list cpus, struct error *error) {
    const struct contender *contender = cell->contender;
    struct row *row = &cell->row;
    if (!find_placement(cell, cpus, error)) return false;
    row->at[C_PLACEMENT].text = cell->placement->name;
    row->at[C_CPUS].number = (double)cell->placement->order.count;
    row->at[C_WORKLOAD].text = cell->workload->name;
    row->at[C_LOCK].text = contender->label;
    row->at[C_CONTENDER].text = contender->spelling;
    row->at[C_SOURCE_HASH].text = contender->entry->hash;
    lock_entry_describe(contender->entry, row);
    row->at[C_COMPILER].text = contender->entry->compiler;
    if (!complete_arrivals(row, error)) return false;
    if (!cell->workload->validate) return true;
    return cell->workload->validate(row, error);
}

static void choose_settings(const struct request *request, size_t number, struct row *row) {
    for (enum column column = COLUMNS; column-- > 0;) {
        struct values values = request->settings[column];
        if (values.count == 0) continue;
        row->at[column] = values.at[number % values.count];
        number /= values.count;
    }
}

bool plan_make(const struct request *request, struct plan *plan, struct error *error) {
    struct contenders contenders = request->contenders;
    double count = (double)contenders.count;
    for (enum column column = 0; column < COLUMNS; column++)
        count *= fmax(1, (double)request->settings[column].count);
    if (count > (double)MAX_CELLS)
        return fail(error, "the plan has %.0f cells, and the limit is %d; sweep fewer values",
                    count, MAX_CELLS);
    *plan = (struct plan){pool_alloc((size_t)count, sizeof(struct cell)), (size_t)count};
    struct cell cell = {.workload = request->workload, .profile = request->profile};
    for (size_t i = 0; i < plan->count; i++) {
        cell.contender = &contenders.at[i % contenders.count];
        cell.row = row_empty();
        choose_settings(request, i / contenders.count, &cell.row);
        if (!cell_complete(&cell, request->cpus, error)) return false;
        double window =
            isnan(request->window_ns)
                ? default_window_ns(&cell, request->least_window_ns, request->times_waits)
                : request->window_ns;
        cell_set_windows(&cell, window, request->times_waits ? window : 0);
        plan->cells[i] = cell;
    }
    return true;
}

const char *plan_hash(struct plan plan) {
    uint64_t sum = 0;
    for (const struct cell *cell = plan.cells; cell < plan.cells + plan.count; cell++) {
        uint64_t hash = HASH_START;
        for (enum column column = 0; column < FILE_COLUMNS; column++) {
            const union value *value = &cell->row.at[column];
            if (!(columns[column].kind & (OF_CONTENDER | OF_SETTING | OF_DERIVED)) ||
                !row_has(&cell->row, column))
                continue;
            hash = hash_bytes(hash, columns[column].name, strlen(columns[column].name));
            hash = column_is_text(column) ? hash_bytes(hash, value->text, strlen(value->text))
                                          : hash_bytes(hash, &value->number, sizeof value->number);
        }
        sum += mix_bits(hash);
    }
    return text("fnv-%016" PRIx64, sum);
}
