/* Keeps the list of workloads, and gives them the memory that a trial shares with the driver. */
#include "workloads/workload.h"

#include "system/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORKLOADS = 32 };
static const struct workload *workloads[MAX_WORKLOADS];
static size_t workload_count;

void workload_register(const struct workload *workload) {
    if (workload_count == MAX_WORKLOADS) abort();
    size_t at = workload_count++;
    for (; at > 0 && strcmp(workloads[at - 1]->name, workload->name) > 0; at--)
        workloads[at] = workloads[at - 1];
    workloads[at] = workload;
}

struct words workload_names(void) {
    struct words names = {0};
    for (size_t i = 0; i < workload_count; i++) words_add(&names, workloads[i]->name);
    return names;
}

bool workload_find(const char *name, const struct workload **workload, struct error *error) {
    for (size_t i = 0; i < workload_count; i++) {
        if (!same_name(workloads[i]->name, name)) continue;
        *workload = workloads[i];
        return true;
    }
    return fail(error, "unknown workload '%s': there are %s%s", name,
                words_in_prose(workload_names(), MAX_WORKLOADS),
                suggest_name(name, workload_names()));
}

const struct workload_setting *workload_setting(const struct workload *workload,
                                                enum column column) {
    for (const struct workload_setting *setting = workload->settings; setting->column; setting++)
        if (setting->column == column) return setting;
    return NULL;
}

/* Regions start at different offsets in their pages: a load waits for an earlier store whose
 * address has the same low 12 bits. */
void *trial_alloc(struct trial *trial, size_t count, size_t size) {
    if (trial->region_count == MAX_REGIONS) abort();
    size_t offset = trial->region_count * 5 * CLEARANCE, bytes = offset + count * size + CLEARANCE;
    char *memory = shared_alloc(bytes);
    trial->regions[trial->region_count++] = (struct region){memory, bytes};
    return memory + offset;
}

bool trial_use_locks(struct trial *trial, size_t count, struct error *error) {
    trial->locks.count = count;
    size_t bytes = lock_set_bytes(&trial->locks);
    if (bytes > (size_t)2 << 30)
        return fail_as(error, ERROR_UNSUPPORTED, "these locks and threads would take over 2 GiB");
    lock_set_place(&trial->locks, trial_alloc(trial, bytes, 1));
    return true;
}

void trial_draw_arrivals(struct trial *trial, unsigned threads, unsigned batch) {
    if (!row_has(trial->cell, C_RATE)) return;
    struct arrivals *arrivals = &trial->arrivals;
    double rate = trial_setting(trial, C_RATE), burst = trial_setting(trial, C_BURST);
    *arrivals = (struct arrivals){.burst = (uint64_t)burst, .threads = threads, .batch = batch};
    arrivals->count = arrivals_per_period(rate, burst, trial_setting(trial, C_WINDOW));
    arrivals->offsets_ns = trial_alloc(trial, arrivals->count, sizeof *arrivals->offsets_ns);
    arrivals_draw(arrivals, rate, trial->seed);
}

void trial_free(struct trial *trial) {
    for (size_t i = 0; i < trial->region_count; i++)
        shared_free(trial->regions[i].memory, trial->regions[i].bytes);
    trial->region_count = 0;
}

double trial_setting(const struct trial *trial, enum column column) {
    return trial->cell->at[column].number;
}

struct workload_estimate estimate_by_think_time(const struct row *cell) {
    double think = cell->at[C_THINK].number;
    return (struct workload_estimate){think, think, .finishing_ns = think, .locks = 1};
}

uint64_t trial_steps(const struct trial *trial, double ns) {
    return (uint64_t)llround(ns / trial_setting(trial, C_WORK_STEP));
}
