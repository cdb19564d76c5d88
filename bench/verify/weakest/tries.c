/* Hands each try to the explorer, with an exploration of its own. */
#include "verify/weakest/tries.h"

#include "verify/explore/parts.h"

enum { QUICK_SCHEDULES = 500, QUICK_STEPS = 300000 };

static bool open_sites(struct tries *tries, struct error *error) {
    if (tries->explorer.library.has_assembly)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "it has inline assembly that touches or fences memory, in an unknown order");
    return sites_open(&tries->sites, tries->explorer.library.path, error);
}

bool tries_open(struct tries *tries, struct error *error) {
    tries->explorer = (struct explorer){&tries->request, &tries->last_pass};
    if (!explorer_open(&tries->explorer, error)) return false;
    if (open_sites(tries, error)) return true;
    explorer_close(&tries->explorer);
    return false;
}

void tries_close(struct tries *tries) {
    if (order_table) sites_close(&tries->sites);
    explorer_close(&tries->explorer);
}

bool tries_rebuild(struct tries *tries, struct error *error) {
    sites_close(&tries->sites);
    tries->failures.count = 0;
    tries->explorer.build_dir.flags = tries->request.cflags;
    return explorer_build(&tries->explorer, error) && open_sites(tries, error);
}

bool tries_have_stopped(const struct tries *tries) {
    return tries->unjudged || tries->has_error;
}

const char *known_failure(const struct tries *tries, const struct changes *changes) {
    const struct order_sites *sites = &tries->sites;
    for (size_t i = 0; i < tries->failures.count; i++) {
        const struct failed_try *failure = &tries->failures.at[i];
        size_t site = 0;
        while (site < sites->count && !(site_strength(sites, changes, site) &
                                        ~site_strength(sites, &failure->changes, site)))
            site++;
        if (site == sites->count) return failure->why;
    }
    return NULL;
}

static bool sample_briefly(struct tries *tries, struct error *error) {
    struct task task = {TASK_SHORT, 1, QUICK_SCHEDULES, .most_steps = QUICK_STEPS};
    struct task_result result;
    if (!explorer_run(&tries->explorer, task, &result, error)) return false;
    if (result.is_out_of_time)
        explorer_add_late(&tries->explorer, "sampled schedules", "the budget ended");
    else
        explorer_add_part(&tries->explorer, "sampled schedules", &result, "", NULL);
    return true;
}

/* A search for one clock is a pass for `explore`, but no ground for advice. */
static bool search(struct tries *tries, struct error *error) {
    if (!tries->deadline_ns)
        tries->request.deadline_ns = tries->request.now_ns() + tries->search_ns;
    if (!explore_exhaustively(&tries->explorer, error)) return false;
    struct explored_parts parts = tries->explorer.exploration->parts;
    for (size_t i = 0; i < parts.count; i++)
        if (parts.at[i].coverage == COVERS_ONE_CLOCK)
            explorer_add_incomplete(&tries->explorer, parts.at[i].what,
                                    "it reads the clock, and only one course of time was searched");
    return true;
}

static bool check_in_full(struct tries *tries, struct error *error) {
    return explore_sampled(&tries->explorer, error) &&
           (tries->explorer.exploration->verdict != EXPLORED_OK || search(tries, error));
}

static const char *first_doubt(const struct exploration *exploration) {
    const struct explored_part *part = exploration->parts.at;
    while (part->verdict != exploration->verdict) part++;
    return text("%s: %s", part->what, part->words);
}

/* A copy of a site is only known once it has run, so a try that met a new one is made again. */
static bool try_once(struct tries *tries, const struct changes *changes,
                     bool (*run)(struct tries *tries, struct error *error),
                     struct exploration *exploration) {
    if (tries_have_stopped(tries) || known_failure(tries, changes)) return false;
    tries->explorer.exploration = exploration;
    for (bool missed_changes = true; missed_changes && !tries->has_error;) {
        *exploration = (struct exploration){0};
        tries->request.deadline_ns = tries->deadline_ns;
        sites_apply(&tries->sites, changes);
        tries->has_error = !run(tries, &tries->error) ||
                           !sites_update(&tries->sites, changes, &missed_changes, &tries->error);
    }
    tries->explorer.exploration = &tries->last_pass;
    if (tries->has_error) return false;
    if (exploration->verdict == EXPLORED_FAILED)
        ARRAY_ADD(&tries->failures,
                  (struct failed_try){*changes, exploration->reason, exploration->repeat_flags});
    else if (exploration->verdict != EXPLORED_OK)
        tries->unjudged = first_doubt(exploration);
    return exploration->verdict == EXPLORED_OK;
}

bool try_quickly(struct tries *tries, const struct changes *changes) {
    struct exploration exploration;
    return try_once(tries, changes, sample_briefly, &exploration);
}

bool try_in_full(struct tries *tries, const struct changes *changes) {
    struct exploration exploration;
    if (!try_once(tries, changes, check_in_full, &exploration)) return false;
    tries->last_pass = exploration;
    return true;
}

bool look_for_cycles(struct tries *tries, const struct changes *changes) {
    struct exploration exploration;
    order_table->looks_for_cycles = true;
    bool is_finished = try_once(tries, changes, search, &exploration);
    order_table->looks_for_cycles = false;
    tries->unjudged = NULL;
    sites_keep_cycles(&tries->sites, is_finished);
    return is_finished;
}
