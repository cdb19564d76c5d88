/* Names each site and its orders, says what fails below them, and marks the risky ones. */
#include "verify/weakest/findings.h"

#include "verify/explore/names.h"
#include "verify/weakest/patch.h"

#include <stdlib.h>

static struct site_name name_of(const struct tries *tries, struct site_place place) {
    static const char *const operations[] = {[OP_LOAD] = "load",
                                             [OP_STORE] = "store",
                                             [OP_UPDATE] = "update",
                                             [OP_SWAP] = "cas",
                                             [OP_FENCE] = "fence"};
    return (struct site_name){source_shown(tries, place.source), operations[place.kind], place.line,
                              place.column};
}

static const char *order_name(enum order order) {
    return name_of_order(order == ORDER_FULL ? ORDER_SEQ_CST : order, ORIGIN_ATOMIC);
}

static struct order_names names_of(const struct order_site *site, strength change) {
    struct orders orders = site_orders(site, change);
    bool is_gone = site->place.kind == OP_FENCE && orders.order == ORDER_RELAXED && change;
    return (struct order_names){
        is_gone ? "none" : order_name(orders.order),
        site->place.kind == OP_SWAP ? order_name(orders.failure_order) : NULL,
        orders.fence_before == ORDER_RELAXED ? NULL : order_name(orders.fence_before),
        orders.fence_after == ORDER_RELAXED ? NULL : order_name(orders.fence_after)};
}

static void add_weaker(const struct tries *tries, struct changes changes, size_t index,
                       struct judged_site *judged) {
    strength change = changes.at[index], bits = site_strength(&tries->sites, &changes, index);
    for (strength bit = 1U << 15; bit; bit /= 2) {
        changes.at[index] = change ^ bit;
        const char *why = strength_can_lose(bits, bit) ? known_failure(tries, &changes) : NULL;
        if (why)
            ARRAY_ADD(&judged->weaker,
                      (struct weaker_try){names_of(&tries->sites.at[index], change ^ bit), why});
    }
}

static const char *edit_or_leave(const struct tries *tries, size_t index, strength change,
                                 struct edits *edits) {
    const struct contender *contender = tries->request.contender;
    const char *main_source = contender ? contender->entry->source : tries->request.program;
    bool is_users = !contender || contender->entry->library;
    if (is_users && source_is_built_in(tries, tries->sites.at[index].place.source))
        return "its file is a part of lockbench";
    return edit_site(&tries->sites, index, change, is_cpp_path(main_source), edits);
}

/* Both kinds of site start with their name. */
static int compare_names(const void *left, const void *right) {
    const struct site_name *a = left, *b = right;
    if (strcmp(a->file, b->file) != 0) return strcmp(a->file, b->file);
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return strcmp(a->operation, b->operation);
}

static void add_unreached(const struct tries *tries, struct weakest_report *report) {
    const struct order_sites *sites = &tries->sites;
    for (size_t i = 0; i < sites->compiled.count; i++)
        if (!sites_have_place(sites, sites->compiled.at[i]))
            ARRAY_ADD(&report->unjudged,
                      (struct unjudged_site){name_of(tries, sites->compiled.at[i])});
}

struct edits report_sites(const struct tries *tries, const struct changes *changes,
                          struct weakest_report *report) {
    struct edits edits = {0};
    for (size_t i = 0; i < tries->sites.count; i++) {
        const struct order_site *site = &tries->sites.at[i];
        strength change = changes->at[i];
        struct judged_site judged = {name_of(tries, site->place), names_of(site, 0),
                                     names_of(site, change), change != 0,
                                     site->is_on_cycle && site_loosens(site, change)};
        if (!site->is_searched && !change) {
            ARRAY_ADD(&report->unjudged, (struct unjudged_site){judged.name, true});
            continue;
        }
        if (change || report->verdict != WEAKEST_TOO_WEAK) add_weaker(tries, *changes, i, &judged);
        if (change && !judged.rests_on_load_buffering) {
            judged.by_hand = edit_or_leave(tries, i, change, &edits);
            report->patched_sites += !judged.by_hand;
        }
        ARRAY_ADD(&report->sites, judged);
    }
    add_unreached(tries, report);
    if (report->sites.count > 0)
        qsort(report->sites.at, report->sites.count, sizeof *report->sites.at, compare_names);
    if (report->unjudged.count > 0)
        qsort(report->unjudged.at, report->unjudged.count, sizeof *report->unjudged.at,
              compare_names);
    return edits;
}
