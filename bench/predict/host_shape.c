/* Groups the usable CPUs into cores, last-level caches and NUMA nodes. */
#include "predict/host_shape.h"

#include "system/memory.h"

#include <hwloc.h>

/* `parts` says what the CPU belongs to at each level of the shape. */
struct host_cpu {
    unsigned number;
    const void *parts[SHAPES];
};

struct host_cpus {
    ARRAY_OF(struct host_cpu);
};

/* Where a socket has several NUMA nodes, or a node several sockets, the smaller of the two counts.
 */
static const void *node_of(hwloc_obj_t pu) {
    hwloc_obj_t node = pu;
    while (node->parent && node->memory_arity == 0 && node->type != HWLOC_OBJ_PACKAGE)
        node = node->parent;
    return node;
}

static struct host_cpu describe_cpu(hwloc_topology_t topology, hwloc_obj_t pu) {
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_L3CACHE, pu);
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, pu);
    return (struct host_cpu){pu->os_index, {node_of(pu), cache, core ? core : pu, pu}};
}

/* Splits CPUs in hwloc's order into their parts at this level, and goes on into each.
 * Every level of the shape becomes the least that was found there. */
static void split(struct host_cpus cpus, enum shape level, struct host_shape *host) {
    struct cpu_list *longest[SHAPES] = {&host->nodes, &host->same_node, &host->same_cache, NULL};
    struct cpu_list firsts = {0};
    for (size_t from = 0, to = 0; from < cpus.count; from = to) {
        while (to < cpus.count && cpus.at[to].parts[level] == cpus.at[from].parts[level]) to++;
        cpu_list_add(&firsts, cpus.at[from].number);
        if (level + 1 < SHAPES)
            split((struct host_cpus){cpus.at + from, to - from}, level + 1, host);
    }
    if (longest[level] && firsts.count > longest[level]->count) *longest[level] = firsts;
    if (host->shape[level] && host->shape[level] != firsts.count) host->is_uneven = true;
    if (!host->shape[level] || firsts.count < host->shape[level])
        host->shape[level] = (unsigned)firsts.count;
}

bool host_shape_read(struct cpu_list usable, struct host_shape *host, struct error *error) {
    hwloc_topology_t topology = NULL;
    struct host_cpus cpus = {0};
    if (hwloc_topology_init(&topology) != 0) out_of_memory();
    if (hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        return fail(error, "hwloc cannot read the topology");
    }
    for (hwloc_obj_t pu = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); pu;
         pu = pu->next_cousin)
        if (cpu_list_has(usable, pu->os_index)) ARRAY_ADD(&cpus, describe_cpu(topology, pu));
    *host = (struct host_shape){0};
    split(cpus, SHAPE_NODES, host);
    hwloc_topology_destroy(topology);
    if (cpus.count == 0) return fail(error, "hwloc knows none of the usable CPUs");
    return true;
}
