/* Works out a machine's costs from timings, by what the cost model would predict for each. */
#include "predict/host.h"

#include "predict/probes.h"
#include "system/work.h"

#include <math.h>

enum { MOST_READERS = 8 };
static const double LEAST_NS = 0.1, HIT_NS = 0.5;
/* This is about what the built-in machines have. */
static const double EXTRA_READER_PER_TRANSFER = 0.4;

static struct cpu_list first_of(struct cpu_list cpus, size_t most) {
    return (struct cpu_list){cpus.at, cpus.count < most ? cpus.count : most};
}

/* Returns cores that are as close as any. */
static struct cpu_list nearest_cores(const struct host_shape *host) {
    if (host->same_cache.count > 1) return host->same_cache;
    return host->same_node.count > 1 ? host->same_node : host->nodes;
}

static bool measure_one_core(struct cpu_list cores, double *cost_ns, struct error *error) {
    if (!probe_run(PROBE_ATOMIC, first_of(cores, 1), &cost_ns[COST_ATOMIC], error) ||
        !probe_run(PROBE_YIELD, first_of(cores, 1), &cost_ns[COST_SYSTEM_CALL], error))
        return false;
    cost_ns[COST_ATOMIC] -= HIT_NS;
    cost_ns[COST_PAUSE] = pause_calibrate();
    return true;
}

static bool measure_sharing(struct cpu_list cores, double *cost_ns, struct error *error) {
    struct cpu_list twice = {(unsigned[]){cores.at[0], cores.at[0]}, 2};
    if (!probe_run(PROBE_SWITCH, twice, &cost_ns[COST_CONTEXT_SWITCH], error) ||
        !probe_run(PROBE_SLICE, twice, &cost_ns[COST_TIME_SLICE], error))
        return false;
    cost_ns[COST_CONTEXT_SWITCH] -= cost_ns[COST_SYSTEM_CALL];
    cost_ns[COST_TIME_SLICE] = fmax(LEAST_TIME_SLICE_NS, cost_ns[COST_TIME_SLICE]);
    return true;
}

static bool measure_waking(struct cpu_list cores, double *cost_ns, struct error *error) {
    double in_call = 0, until_running = 0;
    if (!probe_run(PROBE_WAKE_CALL, first_of(cores, 2), &in_call, error) ||
        !probe_run(PROBE_WAKE_UP, first_of(cores, 2), &until_running, error))
        return false;
    cost_ns[COST_WAKE_CALL] = in_call - cost_ns[COST_SYSTEM_CALL];
    cost_ns[COST_WAKE_UP] = until_running - in_call;
    return true;
}

/* In a hand-over the writer fetches the line, keeps it for a while, and then the reader fetches it.
 * From far away, the reader's request has come two thirds of its way by then. */
static bool measure_transfer(struct cpu_list cores, double *cost_ns, enum cost cost,
                             struct error *error) {
    double hand_over = 0;
    if (!probe_run(PROBE_HAND_OVER, first_of(cores, 2), &hand_over, error)) return false;
    if (cost == COST_TRANSFER) cost_ns[COST_KEEP] = fmin(cost_ns[COST_KEEP], hand_over / 3);
    double both_ways = hand_over - cost_ns[COST_KEEP], near = cost_ns[COST_TRANSFER];
    if (cost == COST_TRANSFER)
        cost_ns[cost] = both_ways / 2;
    else
        cost_ns[cost] = fmax(near, fmin(both_ways - near, 0.75 * both_ways));
    return true;
}

/* A core gets one add in when the line arrives, and more for as long as it keeps the line. */
static bool measure_keep(struct cpu_list cores, double *cost_ns, struct error *error) {
    double run_length = 0;
    if (!probe_run(PROBE_RUN_LENGTH, first_of(cores, 2), &run_length, error)) return false;
    cost_ns[COST_KEEP] = (run_length - 0.5) * (cost_ns[COST_ATOMIC] + HIT_NS);
    return true;
}

/* Of the cores that only watch a hand-over, half are served before the one that it is meant for. */
static bool measure_readers(struct cpu_list cores, struct machine_model *model,
                            struct words *remarks, struct error *error) {
    double *cost_ns = model->cost_ns;
    struct cpu_list all = first_of(cores, MOST_READERS + 2);
    double watched = 0, alone = 2 * cost_ns[COST_TRANSFER] + cost_ns[COST_KEEP];
    model->assumed = all.count < 3 ? "extra_reader" : "none";
    if (all.count < 3) {
        cost_ns[COST_EXTRA_READER] = EXTRA_READER_PER_TRANSFER * cost_ns[COST_TRANSFER];
        words_add(remarks, text("extra_reader takes three cores to measure, so it is assumed to be "
                                "%g times transfer",
                                EXTRA_READER_PER_TRANSFER));
        return true;
    }
    if (!probe_run(PROBE_HAND_OVER, all, &watched, error)) return false;
    cost_ns[COST_EXTRA_READER] = 2 * (watched - alone) / (double)(all.count - 2);
    return true;
}

static bool measure_costs(const struct host_shape *host, struct machine_model *model,
                          struct words *remarks, struct error *error) {
    double *cost_ns = model->cost_ns;
    struct cpu_list cores = nearest_cores(host);
    if (!measure_one_core(cores, cost_ns, error) || !measure_waking(cores, cost_ns, error) ||
        !measure_sharing(cores, cost_ns, error) || !measure_keep(cores, cost_ns, error) ||
        !measure_transfer(cores, cost_ns, COST_TRANSFER, error) ||
        !measure_readers(cores, model, remarks, error))
        return false;
    if (host->same_node.count > 1 &&
        !measure_transfer(host->same_node, cost_ns, COST_TRANSFER_ACROSS_CACHES, error))
        return false;
    if (host->nodes.count < 2) return true;
    return measure_transfer(host->nodes, cost_ns, COST_TRANSFER_ACROSS_NODES, error);
}

bool host_measure(struct cpu_list usable, struct machine_model *model, struct words *remarks,
                  struct error *error) {
    struct host_shape host;
    if (!host_shape_read(usable, &host, error)) return false;
    if (nearest_cores(&host).count < 2)
        return fail(error,
                    "timing a cache line's transfer takes two cores, and only one is usable");
    for (enum shape shape = 0; shape < SHAPES; shape++) model->shape[shape] = host.shape[shape];
    if (machine_model_cpus(model) > MAX_SIMULATED_CPUS)
        return fail(error, "at most %d CPUs can be simulated; choose some with taskset",
                    MAX_SIMULATED_CPUS);
    if (host.is_uneven)
        words_add(remarks,
                  text("the %zu usable CPUs are not spread evenly, so the shape has only %u",
                       usable.count, machine_model_cpus(model)));
    if (!measure_costs(&host, model, remarks, error)) return false;
    for (enum cost cost = 0; cost < COSTS; cost++)
        model->cost_ns[cost] = fmax(LEAST_NS, model->cost_ns[cost]);
    return true;
}
