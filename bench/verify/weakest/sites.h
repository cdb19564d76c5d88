/* A site is an atomic operation or a fence of the source, with all of its compiled copies. */
#pragma once
#include "verify/weakest/hook_calls.h"
#include "verify/weakest/source.h"
#include "verify/weakest/spelling.h"
#include "verify/weakest/strength.h"

enum { MOST_SITES = 512 };

struct site_place {
    const struct source *source;
    unsigned line, column;
    enum operation_kind kind;
};

struct order_site {
    struct site_place place;
    struct orders written;
    bool is_searched; /* Otherwise only sampled schedules have reached it. */
    bool is_on_cycle; /* See load_buffering.h. */
};

/* For each site, the bits in which it differs from the source. Zero is the code as it stands. */
struct changes {
    strength at[MOST_SITES];
};

struct order_sites {
    ARRAY_OF(struct order_site); /* They are added as they are reached. */
    struct {
        ARRAY_OF(struct site_place);
    } compiled;          /* Each place once, whether it was reached or not. */
    size_t system_calls; /* So many operations belong to system headers, and are no sites. */

    struct symbols library;
    struct hook_calls calls;
    int16_t of_slot[ORDER_SLOTS];
};

/* There is an order table from the first of these calls to the second. */
bool sites_open(struct order_sites *sites, const char *library, struct error *error);
void sites_close(struct order_sites *sites);

/* Sets the orders of the next runs. */
void sites_apply(const struct order_sites *sites, const struct changes *changes);
/* Takes in what the runs since then have reached. `missed_changes` says that they met a new copy of
 * a changed site, which ran unchanged. It fails with ERROR_UNSUPPORTED for too many sites. */
bool sites_update(struct order_sites *sites, const struct changes *changes, bool *missed_changes,
                  struct error *error);
void sites_keep_cycles(struct order_sites *sites, bool are_all_known);

bool is_system_header(const char *path);
bool places_are_same(struct site_place a, struct site_place b);
bool sites_have_place(const struct order_sites *sites, struct site_place place);

static inline strength site_written(const struct order_site *site) {
    return strength_of(site->place.kind, site->written);
}

static inline strength site_strength(const struct order_sites *sites, const struct changes *changes,
                                     size_t index) {
    return site_written(&sites->at[index]) ^ changes->at[index];
}

/* The site's orders after this change. */
struct orders site_orders(const struct order_site *site, strength change);
/* Whether the change may let a write pass an earlier read. */
bool site_loosens(const struct order_site *site, strength change);
