/* Gathers the slots of the order table into sites, by their places in the debug information. */
#include "verify/weakest/sites.h"

#include "system/memory.h"

enum { SLOT_IS_NEW = -1, SLOT_IS_NO_SITE = -2 };

bool is_system_header(const char *path) {
    return strstr(path, "/include/c++/") || strncmp(path, "/usr/include/", 13) == 0 ||
           strncmp(path, "/usr/lib/", 9) == 0;
}

/* These pass their caller's order on. Other headers, as for std::shared_ptr, have their own. */
static bool is_part_of_std_atomic(const char *path) {
    return text_ends_with(path, "/atomic") || text_ends_with(path, "/atomic_base.h") ||
           strstr(path, "/__atomic/");
}

static struct site_place place_in(struct source_place frame, enum operation_kind kind) {
    return (struct site_place){source_at(frame.file), frame.line, frame.column, kind};
}

static bool is_spelled(struct site_place place, enum spelling spelling) {
    struct source_calls calls =
        calls_at(place.source->tokens, place.line, place.column, place.kind);
    return calls.count > 0 && calls.at[0].spelling == spelling;
}

/* The place is in the innermost function of the user's. If that is an inlined wrapper, which is
 * handed its order, it is in the caller that spells the order out. */
static bool find_place(const struct order_sites *sites, struct hook_call call,
                       struct site_place *place) {
    struct source_places frames = symbols_places(&sites->library, call.address);
    const struct source_place *frame = frames.at, *end = frames.at + frames.count;
    for (; frame < end && frame->file && is_system_header(source_at(frame->file)->path); frame++)
        if (!is_part_of_std_atomic(frame->file)) return false;
    if (frame == end || !frame->file) return false;
    *place = place_in(*frame, call.kind);
    if (!is_spelled(*place, SPELLED_ELSEWHERE)) return true;
    for (frame++; frame < end && frame->file; frame++) {
        if (!is_spelled(place_in(*frame, call.kind), SPELLED_OUT)) continue;
        *place = place_in(*frame, call.kind);
        break;
    }
    return true;
}

/* A compiler makes a relaxed store of atomic_init, which has no order to choose. */
static bool only_initialises(struct site_place place) {
    return place.kind == OP_STORE &&
           word_is(place.source->tokens, token_at(place.source->tokens, place.line, place.column),
                   "atomic_init");
}

bool places_are_same(struct site_place a, struct site_place b) {
    return a.source == b.source && a.line == b.line && a.column == b.column && a.kind == b.kind;
}

bool sites_have_place(const struct order_sites *sites, struct site_place place) {
    for (size_t i = 0; i < sites->count; i++)
        if (places_are_same(sites->at[i].place, place)) return true;
    return false;
}

static void add_compiled(struct order_sites *sites, struct site_place place) {
    for (size_t i = 0; i < sites->compiled.count; i++)
        if (places_are_same(sites->compiled.at[i], place)) return;
    if (!only_initialises(place)) ARRAY_ADD(&sites->compiled, place);
}

bool sites_open(struct order_sites *sites, const char *library, struct error *error) {
    *sites = (struct order_sites){0};
    if (!symbols_open(library, &sites->library, error)) return false;
    sites->calls = hook_calls_in(&sites->library);
    for (size_t i = 0; i < sites->calls.count; i++) {
        struct site_place place;
        if (find_place(sites, sites->calls.at[i], &place))
            add_compiled(sites, place);
        else
            sites->system_calls++;
    }
    for (size_t i = 0; i < ORDER_SLOTS; i++) sites->of_slot[i] = SLOT_IS_NEW;
    order_table = shared_alloc(sizeof *order_table);
    return true;
}

void sites_close(struct order_sites *sites) {
    symbols_close(&sites->library);
    shared_free(order_table, sizeof *order_table);
    order_table = NULL;
}

struct orders site_orders(const struct order_site *site, strength change) {
    if (!change) return site->written;
    struct orders orders = strength_orders(site_written(site) ^ change);
    if (!(change & ~ADDED_FENCES)) {
        orders.order = site->written.order;
        orders.failure_order = site->written.failure_order;
    }
    return orders;
}

void sites_apply(const struct order_sites *sites, const struct changes *changes) {
    for (size_t i = 0; i < ORDER_SLOTS; i++) {
        int index = sites->of_slot[i];
        if (index >= 0)
            order_table->slots[i].tried = site_orders(&sites->at[index], changes->at[index]);
    }
}

/* A model of the C library may make an access of its own, on behalf of a call that is no hook's. */
static int site_of(struct order_sites *sites, const struct order_slot *slot) {
    struct hook_call call = {slot->address, slot->kind};
    struct order_site site = {.written = slot->written};
    bool is_hook = false;
    for (size_t i = 0; i < sites->calls.count; i++)
        is_hook |= sites->calls.at[i].address == call.address;
    if (!is_hook || !find_place(sites, call, &site.place) || only_initialises(site.place))
        return SLOT_IS_NO_SITE;
    for (size_t i = 0; i < sites->count; i++)
        if (places_are_same(sites->at[i].place, site.place) &&
            memcmp(&sites->at[i].written, &site.written, sizeof site.written) == 0)
            return (int)i;
    ARRAY_ADD(sites, site);
    return (int)sites->count - 1;
}

bool sites_update(struct order_sites *sites, const struct changes *changes, bool *missed_changes,
                  struct error *error) {
    *missed_changes = false;
    for (size_t i = 0; i < ORDER_SLOTS; i++) {
        const struct order_slot *slot = &order_table->slots[i];
        if (!slot->address) continue;
        bool is_new = sites->of_slot[i] == SLOT_IS_NEW;
        if (is_new) sites->of_slot[i] = (int16_t)site_of(sites, slot);
        if (order_table->is_full || sites->count > MOST_SITES)
            return fail_as(error, ERROR_UNSUPPORTED,
                           "it runs over %d atomic operations of the source, or %d copies of them",
                           MOST_SITES, ORDER_SLOTS / 2);
        int index = sites->of_slot[i];
        if (index < 0) continue;
        sites->at[index].is_searched |= slot->is_searched;
        *missed_changes |= is_new && changes->at[index];
    }
    return true;
}

void sites_keep_cycles(struct order_sites *sites, bool are_all_known) {
    for (size_t i = 0; i < sites->count; i++) sites->at[i].is_on_cycle = !are_all_known;
    for (size_t i = 0; i < ORDER_SLOTS; i++)
        if (sites->of_slot[i] >= 0 && order_table->slots[i].is_on_cycle)
            sites->at[sites->of_slot[i]].is_on_cycle = true;
}

/* Acquiring and releasing keep a read before a later write, and seq_cst adds nothing to that. A
 * __sync builtin loses its fence with any change. */
bool site_loosens(const struct order_site *site, strength change) {
    strength lost = site_written(site) & change;
    return lost & (ACQUIRES | RELEASES | ACQUIRES << ON_FAILURE) ||
           (lost && site->written.order == ORDER_FULL);
}
