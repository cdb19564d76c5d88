/* Finds the levels of a machine as the steps in the latency from a CPU to its ever farther fellows.
 */
#include "predict/from_latencies.h"

#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>

/* Within one cache, latencies rise far more gently than this from one core to the next. */
static const double LEAST_STEP = 1.4;
/* The hardware threads of a core are at most so many, and this close. */
static const double MOST_WITHIN_CORE_NS = 16;
enum { MOST_THREADS_PER_CORE = 4 };
/* A few groups of cores are taken for sockets if they are larger or slower than any chiplet. */
enum { MOST_SOCKETS = 8, MOST_CORES_PER_CHIPLET = 8 };
static const double MOST_WITHIN_CHIPLET_NS = 28;

/* These are what the fitted machines typically have. Two are shares of a transfer. */
static const double EXTRA_READER_SHARE = 0.4, KEEP_SHARE = 0.3;
static const double TYPICAL_NS[COSTS] = {[COST_ATOMIC] = 6,
                                         [COST_PAUSE] = 12,
                                         [COST_SYSTEM_CALL] = 250,
                                         [COST_WAKE_CALL] = 600,
                                         [COST_WAKE_UP] = 3000};

/* A CPU is in a group of `size` CPUs, whose members that are in no smaller one are `ns` away. */
struct level {
    unsigned size;
    double ns;
};

struct levels {
    ARRAY_OF(struct level);
};

/* Returns the latency to a CPU's nearest fellow, its second nearest, and so on. Each is the lower
 * quartile over all CPUs. Disturbed timings then do not count, and nor does a socket whose caches
 * all seem far apart because the timed line has its home in the other. */
static double *typical_distances(const struct latency_matrix *matrix) {
    size_t cpus = matrix->cpus, others = cpus - 1;
    double *sorted = pool_alloc(cpus * others, sizeof *sorted);
    double *typical = pool_alloc(others, sizeof *typical),
           *of_rank = pool_alloc(cpus, sizeof *of_rank);
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        for (size_t i = 0; i < others; i++)
            sorted[cpu * others + i] = latency_between(matrix, cpu, i + (i >= cpu));
        sort_values(&sorted[cpu * others], others);
    }
    for (size_t rank = 0; rank < others; rank++) {
        for (size_t cpu = 0; cpu < cpus; cpu++) of_rank[cpu] = sorted[cpu * others + rank];
        sort_values(of_rank, cpus);
        typical[rank] = of_rank[cpus / 4];
    }
    return typical;
}

/* Returns the share of the CPUs that have about as many fellows within this latency as a level of
 * this size says. */
static double share_that_agrees(const struct latency_matrix *matrix, unsigned size,
                                double within_ns) {
    double agreeing = 0;
    for (unsigned cpu = 0; cpu < matrix->cpus; cpu++) {
        unsigned near = 1;
        for (unsigned other = 0; other < matrix->cpus; other++)
            near += other != cpu && latency_between(matrix, cpu, other) < within_ns;
        agreeing += fabs((double)near - size) <= 0.2 * size;
    }
    return agreeing / matrix->cpus;
}

static double median_between(const struct latency_matrix *matrix, double from_ns, double to_ns) {
    size_t pairs = (size_t)matrix->cpus * (matrix->cpus - 1) / 2, count = 0;
    double *found = pool_alloc(pairs, sizeof *found);
    for (size_t i = 0; i < pairs; i++)
        if (matrix->ns[i] >= from_ns && matrix->ns[i] < to_ns) found[count++] = matrix->ns[i];
    sort_values(found, count);
    return median_of_sorted(found, count);
}

static bool find_levels(const struct latency_matrix *matrix, struct levels *levels,
                        struct error *error) {
    const double *ns = typical_distances(matrix);
    double inner_step_ns = 0;
    for (unsigned size = 2, inner = 1; size <= matrix->cpus; size++) {
        bool is_last = size == matrix->cpus;
        if (!is_last && ns[size - 1] < LEAST_STEP * ns[size - 2]) continue;
        double step_ns = is_last ? INFINITY : sqrt(ns[size - 1] * ns[size - 2]);
        double least_share = inner > MOST_THREADS_PER_CORE ? 0.4 : 0.8;
        if (size % inner != 0 || matrix->cpus % size != 0 ||
            share_that_agrees(matrix, size, step_ns) < least_share)
            return fail(error,
                        "its %u CPUs do not fall into equal groups, as when there are two kinds of "
                        "core; time one kind, with core-to-core-latency --cores",
                        matrix->cpus);
        ARRAY_ADD(levels, (struct level){size, median_between(matrix, inner_step_ns, step_ns)});
        inner = size;
        inner_step_ns = step_ns;
    }
    return true;
}

/* The levels are those above a core, and their sizes count cores. */
static void set_shape(struct levels levels, struct machine_model *model, struct words *remarks) {
    struct level cache = levels.at[0], all = levels.at[levels.count - 1];
    struct level node = levels.count > 2 ? levels.at[levels.count - 2] : all;
    if (levels.count == 2) {
        bool are_sockets =
            all.size / cache.size <= MOST_SOCKETS &&
            (cache.size > MOST_CORES_PER_CHIPLET || cache.ns > MOST_WITHIN_CHIPLET_NS);
        if (are_sockets) node = cache;
        words_add(remarks,
                  text("latencies do not tell caches from NUMA nodes, and the %u groups of "
                       "%u cores are taken for %s",
                       all.size / cache.size, cache.size, are_sockets ? "nodes" : "caches"));
    }
    if (levels.count > 3)
        words_add(remarks, "a machine has three distances, so those in between are taken as one");
    model->shape[SHAPE_CORES_PER_CACHE] = cache.size;
    model->shape[SHAPE_CACHES_PER_NODE] = node.size / cache.size;
    model->shape[SHAPE_NODES] = all.size / node.size;
    model->cost_ns[COST_TRANSFER] = cache.ns;
    model->cost_ns[COST_TRANSFER_ACROSS_CACHES] = node.ns;
    model->cost_ns[COST_TRANSFER_ACROSS_NODES] = all.ns;
}

bool machine_from_latencies(const struct latency_matrix *matrix, struct machine_model *model,
                            struct words *remarks, struct error *error) {
    struct levels levels = {0};
    if (!find_levels(matrix, &levels, error)) return false;
    struct level first = levels.count ? levels.at[0] : (struct level){0};
    bool is_core =
        levels.count && first.size <= MOST_THREADS_PER_CORE && first.ns < MOST_WITHIN_CORE_NS;
    unsigned threads = is_core ? first.size : 1;
    levels = (struct levels){levels.at + is_core, levels.count - is_core};
    if (levels.count == 0) return fail(error, "its CPUs are all the hardware threads of one core");
    for (size_t i = 0; i < levels.count; i++) levels.at[i].size /= threads;
    for (enum cost cost = 0; cost < COSTS; cost++) model->cost_ns[cost] = TYPICAL_NS[cost];
    model->shape[SHAPE_THREADS_PER_CORE] = threads;
    set_shape(levels, model, remarks);
    model->cost_ns[COST_EXTRA_READER] = EXTRA_READER_SHARE * model->cost_ns[COST_TRANSFER];
    model->cost_ns[COST_KEEP] = KEEP_SHARE * model->cost_ns[COST_TRANSFER];
    model->summary = text("%u CPUs, from their core-to-core latencies", matrix->cpus);
    model->assumed = "atomic, extra_reader, keep, pause, system_call, wake_call, wake_up";
    return machine_model_complete(model, error);
}
