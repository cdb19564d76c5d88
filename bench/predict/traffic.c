/* Follows, for each line and core, the bytes through which other cores have communicated. */
#include "predict/traffic.h"

#include "simulator/library.h"
#include "system/memory.h"
#include "system/random.h"

enum { INDEX_SIZE = 2 * MOST_TRAFFIC_SITES };

struct core_view {
    uint64_t seen;  /* No other core has written these bytes since this one used them. */
    uint64_t alone; /* No other core has used these bytes since this one wrote them. */
    bool has_new_transfer;
    struct traffic_site *suspect; /* This site's transfer has served no purpose so far. */
};

struct line_traffic {
    const struct traffic_site *last_writer, *last_fetcher;
    struct core_view cores[];
};

struct traffic *recorded_traffic;
static struct traffic_layout layout;
static struct traffic_site *site_index[INDEX_SIZE];

void traffic_record(struct traffic *traffic, struct traffic_layout new_layout) {
    recorded_traffic = traffic;
    layout = new_layout;
}

static struct traffic_site site_at(uintptr_t address) {
    const struct lock_set *set = layout.locks;
    uintptr_t in_locks = address - (uintptr_t)set->locks;
    uintptr_t in_selves = address - (uintptr_t)set->selves;
    if (address >= KERNEL_ADDRESSES) return (struct traffic_site){REGION_KERNEL};
    if (in_locks < set->count * set->lock_stride)
        return (struct traffic_site){REGION_LOCK, in_locks % set->lock_stride};
    uintptr_t in_conditions = address - (uintptr_t)set->conditions;
    if (in_conditions < condition_count(set) * set->condition_stride)
        return (struct traffic_site){REGION_CONDITION, in_conditions % set->condition_stride};
    if (set->self_stride && in_selves < set->threads * set->thread_stride)
        return (struct traffic_site){REGION_SELF,
                                     in_selves % set->thread_stride % set->self_stride};
    uintptr_t in_nodes = address - (uintptr_t)set->numa_memory;
    if (set->numa_block_stride && in_nodes < set->numa_node_count * set->numa_node_stride)
        return (struct traffic_site){REGION_NODE,
                                     in_nodes % set->numa_node_stride % set->numa_block_stride};
    if (address >= layout.data_from)
        return (struct traffic_site){address < layout.data_to ? REGION_DATA : REGION_CALL};
    uint64_t in_library = 0;
    if (library_file_address(address, &in_library))
        return (struct traffic_site){REGION_STATIC, in_library};
    return (struct traffic_site){REGION_OTHER, address % LINE_BYTES};
}

/* Returns NULL when there is no room for another site. */
static struct traffic_site *find_site(uintptr_t address, bool writes, uintptr_t pc) {
    struct traffic_site wanted = site_at(address);
    if (pc && !library_file_address(pc, &wanted.pc)) wanted.pc = 0;
    wanted.writes = writes;
    size_t slot = mix_bits(wanted.offset << 32 ^ wanted.pc) % INDEX_SIZE;
    for (; site_index[slot]; slot = (slot + 1) % INDEX_SIZE) {
        struct traffic_site *site = site_index[slot];
        if (site->region == wanted.region && site->offset == wanted.offset &&
            site->pc == wanted.pc && site->writes == writes)
            return site;
    }
    if (recorded_traffic->site_count == MOST_TRAFFIC_SITES) return NULL;
    wanted.disturbed_by = recorded_traffic->site_count;
    site_index[slot] = &recorded_traffic->sites[recorded_traffic->site_count++];
    *site_index[slot] = wanted;
    return site_index[slot];
}

void traffic_note_transfer(struct cache_line *line, unsigned core) {
    if (!line->traffic)
        line->traffic =
            pool_alloc(1, sizeof *line->traffic + layout.cores * sizeof(struct core_view));
    line->traffic->cores[core].has_new_transfer = true;
}

static uint64_t bytes_of(uintptr_t address, size_t size) {
    uint64_t bytes = size >= LINE_BYTES ? ~UINT64_C(0) : (UINT64_C(1) << size) - 1;
    return bytes << address % LINE_BYTES;
}

static void charge_transfer(struct line_traffic *traffic, struct core_view *view,
                            struct traffic_site *site, bool communicates) {
    const struct traffic_site *cause = site->writes ? traffic->last_fetcher : traffic->last_writer;
    site->transfers++;
    traffic->last_fetcher = site;
    if (communicates || !cause) return;
    site->false_transfers++;
    if (cause->offset != site->offset)
        site->disturbed_by = (unsigned)(cause - recorded_traffic->sites);
    view->suspect = site;
}

void traffic_note_access(struct cache_line *line, unsigned core, uintptr_t address, size_t size,
                         bool writes, uintptr_t pc) {
    struct line_traffic *traffic = line->traffic;
    if (!traffic) return;
    struct core_view *view = &traffic->cores[core];
    uint64_t bytes = bytes_of(address, size);
    bool communicates = bytes & ~(writes ? view->alone : view->seen);
    struct traffic_site *site = NULL;
    if (writes || view->has_new_transfer) site = find_site(address, writes, pc);
    if (view->has_new_transfer) {
        view->has_new_transfer = false;
        view->suspect = NULL;
        if (site) charge_transfer(traffic, view, site, communicates);
    } else if (communicates && view->suspect) {
        view->suspect->false_transfers--;
        view->suspect = NULL;
    }
    for (unsigned other = 0; other < layout.cores; other++) {
        if (other == core) continue;
        traffic->cores[other].alone &= ~bytes;
        if (writes) traffic->cores[other].seen &= ~bytes;
    }
    view->seen |= bytes;
    if (writes) {
        view->alone |= bytes;
        traffic->last_writer = site;
    }
}
