/* Writes a profile's sites, locks and call stacks for other programs. */
#include "analysis/profile_locks.h"
#include "output/exports.h"
#include "output/profile_tables.h"

#include <inttypes.h>
#include <string.h>

static json_t *lock_json(const struct named_lock *lock) {
    return json_pack("{ss? ss ss sI}", "variable", lock->variable, "address",
                     text("0x%" PRIx64, lock->address), "program", lock->program, "pid",
                     (json_int_t)lock->process);
}

static json_t *stacks_json(struct site_waits waits) {
    json_t *stacks = json_array();
    for (const struct site_wait *wait = waits.at; wait < waits.at + waits.count; wait++)
        json_array_append_new(stacks,
                              json_pack("{so so so}", "wait_ns", json_figure(wait->wait_ns), "lock",
                                        wait->lock ? lock_json(wait->lock) : json_null(), "frames",
                                        json_words(wait->frames)));
    return stacks;
}

json_t *profile_sites_json(const struct profile *profile) {
    json_t *sites = json_array();
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++) {
        json_t *object = json_object();
        for (enum site_column column = 0; column < SITE_COLUMNS; column++) {
            if (column == S_WORST_LOCKS || column == S_FRAMES) continue; /* They are in `stacks`. */
            json_t *value = column == S_STACKS ? stacks_json(site_waits_of(site))
                            : holds_text(&site_columns[column])
                                ? json_pack("s?", site->at[column].text)
                                : json_figure(site->at[column].number);
            json_object_set_new(object, site_columns[column].name, value);
        }
        json_array_append_new(sites, object);
    }
    return sites;
}

json_t *profile_locks_json(const struct profile *profile) {
    json_t *all = json_array();
    struct lock_losses locks = profile_locks_of(profile);
    for (const struct lock_loss *loss = locks.at; loss < locks.at + locks.count; loss++) {
        struct words sites = {0};
        for (size_t i = 0; i < loss->sites.count; i++)
            words_add(&sites, profile->at[loss->sites.at[i] - 1].at[S_SITE].text);
        json_t *object = lock_json(loss->lock);
        json_object_update_new(object,
                               json_pack("{ss so ss so so}", "kind", loss->kind, "wait_ns",
                                         json_figure(loss->wait_ns), "sampled",
                                         loss->is_sampled ? "yes" : "no", "sites",
                                         json_words(sites), "stacks", stacks_json(loss->stacks)));
        json_array_append_new(all, object);
    }
    return all;
}

/* A semicolon would end the frame. A line that ends in two numbers compares two profiles, and one
 * that starts with '#' is a comment to some tools. */
static const char *folded_frame(const char *name) {
    char *frame = text("%s", text_printable(name));
    for (char *at = frame; (at = strchr(at, ';'));) *at = ':';
    char *space = strrchr(frame, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")]) *space = '_';
    if (*frame == '#') *frame = '_';
    return *frame ? frame : "?";
}

void write_folded_stacks(const struct profile *profile, FILE *out) {
    struct site_waits all = {0};
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++) {
        struct site_waits waits = site_waits_of(site);
        for (const struct site_wait *wait = waits.at; wait < waits.at + waits.count; wait++) {
            struct site_wait line = {wait->wait_ns};
            for (size_t i = 0; i < wait->frames.count; i++)
                words_add(&line.frames, folded_frame(wait->frames.at[i]));
            ARRAY_ADD(&all, line);
        }
    }
    all = site_waits_merged(all);
    for (size_t i = 0; i < all.count; i++)
        fprintf(out, "%s %.0f\n", words_join(all.at[i].frames, ";"), all.at[i].wait_ns);
}
