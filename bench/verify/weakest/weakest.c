/* Checks the code as it stands, weakens or repairs it, and then checks the patch. */
#include "verify/weakest/weakest.h"

#include "system/memory.h"
#include "verify/weakest/descent.h"
#include "verify/weakest/findings.h"

/* A thread's set-up is outside the model, so no search sees a release that only publishes it. */
static bool may_hide_set_up(const struct tries *tries, const struct changes *changes) {
    const struct contender *contender = tries->request.contender;
    if (!contender || contender->entry->lock.kind == LB_BARRIER ||
        (!contender->entry->lock.thread_size && !contender->entry->lock.thread_init))
        return false;
    for (size_t i = 0; i < tries->sites.count; i++)
        if (site_written(&tries->sites.at[i]) & changes->at[i] & RELEASES) return true;
    return false;
}

static void add_limits(const struct tries *tries, const struct changes *changes,
                       struct weakest_report *report) {
    const struct exploration *passed = &tries->last_pass;
    for (const struct explored_part *part = passed->parts.at;
         part < passed->parts.at + passed->parts.count; part++)
        if (part->coverage == COVERS_ALL) words_add(&report->searched, part->what);
    if (tries->request.program)
        words_add(&report->notes, "A program is held only to its assertions, and to having no "
                                  "race, hang or crash.");
    if (may_hide_set_up(tries, changes))
        words_add(&report->notes,
                  "Every thread's set-up is taken to come before the first use. If a thread may "
                  "set up its node later, keep the release that publishes it.");
    if (tries->sites.system_calls > 0)
        words_add(&report->notes, "Operations inside system headers keep their orders.");
}

static bool has_changes(const struct changes *changes) {
    return memcmp(changes, &(struct changes){0}, sizeof *changes) != 0;
}

static void mark_load_buffering(struct tries *tries, const struct changes *changes,
                                struct weakest_report *report) {
    bool loosens = false;
    for (size_t i = 0; i < tries->sites.count; i++)
        loosens |= site_loosens(&tries->sites.at[i], changes->at[i]);
    if (loosens && !look_for_cycles(tries, changes))
        words_add(&report->notes,
                  "The search for load buffering did not finish, so each change that could let it "
                  "in is marked. A larger --budget may clear them.");
}

static enum weakest_verdict find_changes(struct tries *tries, struct changes *changes,
                                         struct weakest_report *report) {
    *changes = (struct changes){0};
    if (try_in_full(tries, changes)) {
        find_weakest(tries, changes);
        if (!tries_have_stopped(tries)) mark_load_buffering(tries, changes, report);
        if (known_failure(tries, changes)) tries->unjudged = known_failure(tries, changes);
        if (tries_have_stopped(tries)) return WEAKEST_UNFINISHED;
        return has_changes(changes) ? WEAKEST_CAN_BE_WEAKER : WEAKEST_ALREADY;
    }
    if (tries_have_stopped(tries)) return WEAKEST_UNFINISHED;
    report->failure = tries->failures.at[0].why;
    report->repeat_flags = tries->failures.at[0].repeat_flags;
    return find_repair(tries, changes) ? WEAKEST_TOO_WEAK : WEAKEST_BROKEN;
}

/* Half a repair would still fail, so it gets no patch. */
static bool add_patch(struct tries *tries, struct edits edits, struct weakest_report *report,
                      struct patch *patch, struct error *error) {
    const char *doubt = NULL;
    for (size_t i = 0; i < report->sites.count; i++)
        if (report->verdict == WEAKEST_TOO_WEAK && report->sites.at[i].by_hand)
            report->doubt = "A patch could not hold the whole repair.";
    if (!report->doubt && !patch_make(tries, edits, patch, &doubt, error)) return false;
    if (doubt) report->doubt = text("The patched source did not pass: %s", text_printable(doubt));
    if (doubt && report->verdict != WEAKEST_TOO_WEAK) {
        *report = (struct weakest_report){report->name, WEAKEST_UNFINISHED, .doubt = report->doubt};
    }
    if (report->doubt) patch->diff = NULL;
    return true;
}

static bool judge(struct tries *tries, bool wants_patch, struct weakest_report *report,
                  struct patch *patch, struct error *error) {
    struct changes changes;
    report->verdict = find_changes(tries, &changes, report);
    report->doubt = tries->unjudged;
    if (tries->has_error) *error = tries->error;
    if (tries->has_error || report->verdict > WEAKEST_TOO_WEAK) return !tries->has_error;
    struct edits edits = report_sites(tries, &changes, report);
    if (report->sites.count == 0)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "no search reached an atomic operation or a fence of its own");
    if (report->doubt) return true;
    add_limits(tries, &changes, report);
    return !wants_patch || add_patch(tries, edits, report, patch, error);
}

bool weakest_orders(const struct weakest_request *request, struct weakest_report *report,
                    struct patch *patch, struct error *error) {
    const struct explore_request *explore = &request->explore;
    const char *name = explore->contender ? explore->contender->label : explore->program;
    struct tries *tries = pool_alloc(1, sizeof *tries);
    tries->request = *explore;
    tries->deadline_ns = explore->deadline_ns;
    tries->search_ns = request->search_ns;
    *report = (struct weakest_report){name};
    *patch = (struct patch){0};
    if (tries_open(tries, error)) {
        bool ok = judge(tries, request->wants_patch, report, patch, error);
        tries_close(tries);
        if (ok) return true;
    }
    *report = (struct weakest_report){name, WEAKEST_REFUSED, .doubt = text("%s", error->text)};
    return error->kind == ERROR_UNSUPPORTED;
}
