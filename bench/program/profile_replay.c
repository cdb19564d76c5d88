/* Picks a site from a profile file, and reads its distributions. */
#include "program/profile_replay.h"

#include "program/profile_sites.h"
#include "record/reader.h"
#include "record/site_waits.h"
#include "system/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool find_site(const struct profile *profile, const char *name, const struct site **found,
                      struct error *error) {
    if (!name[strspn(name, "0123456789")]) {
        size_t number = strtoul(name, NULL, 10);
        if (number < 1 || number > profile->count)
            return fail(error, "there is no site %s; it has %s", name,
                        text_counted(profile->count, "site"));
        *found = &profile->at[number - 1];
        return true;
    }
    struct words all = {0}, matching = {0};
    for (size_t i = 0; i < profile->count; i++) {
        const char *own = profile->at[i].at[S_SITE].text;
        words_add(&all, text("%zu: %s", i + 1, own));
        if (!strstr(own, name)) continue;
        *found = &profile->at[i];
        if (strcmp(own, name) == 0) return true;
        words_add(&matching, all.at[i]);
    }
    if (matching.count == 0)
        return fail(error, "no site has '%s' in its name; there are %s", name,
                    words_in_prose(all, 5));
    if (matching.count > 1)
        return fail(error, "'%s' fits several sites, so give the number of one: %s", name,
                    words_in_prose(matching, 5));
    return true;
}

static bool read_quantiles(const struct site *site, enum site_column column,
                           double lengths[LENGTH_FACTORS], struct error *error) {
    const char *rest = site->at[column].text, *name = site_columns[column].name;
    if (!rest)
        return fail(error, "column %s is empty: no thread %s", name,
                    column == S_GAP_QUANTILES ? "came back to the lock" : "released the lock");
    double quantiles[SITE_QUANTILES];
    size_t count = 0;
    for (; count < SITE_QUANTILES && *rest >= '0' && *rest <= '9'; count++) {
        char *end = NULL;
        quantiles[count] = (double)strtoull(rest, &end, 10);
        if (count > 0 && quantiles[count] < quantiles[count - 1]) break;
        rest = end + strspn(end, " ");
    }
    if (count < SITE_QUANTILES || *rest)
        return fail(error, "column %s is not %d whole numbers in rising order", name,
                    SITE_QUANTILES);
    for (size_t i = 0; i < LENGTH_FACTORS; i++)
        lengths[i] = quantiles[i * SITE_QUANTILES / LENGTH_FACTORS];
    return true;
}

bool profile_site_load(const char *path, const char *site_name, struct site *site,
                       struct error *error) {
    struct results file = {0};
    bool is_read = results_read(&file, path, error);
    if (!file.is_profile && (is_read || strstr(error->text, "result file")))
        return fail(error, "%s is not a profile; 'lockbench profile -- COMMAND' writes one", path);
    if (!is_read) return false;
    const struct site *found = &file.profile.at[0];
    if (site_name && !find_site(&file.profile, site_name, &found, error))
        return fail_in(error, "%s", path);
    *site = *found;
    return true;
}

struct call_stacks site_call_paths(const struct site *site) {
    struct call_stacks stacks = {0};
    if (!site->at[S_CALL_PATHS].text) return stacks;
    struct words paths = words_split(site->at[S_CALL_PATHS].text, '|');
    for (size_t i = 0; i < paths.count; i++) {
        struct call_stack stack = {0};
        struct words frames = words_split(paths.at[i], ';');
        for (size_t j = 0; j < frames.count; j++) {
            const char *frame = frames.at[j], *plus = strrchr(frame, '+');
            if (!plus) break;
            ARRAY_ADD(&stack, (struct file_address){text("%.*s", (int)(plus - frame), frame),
                                                    strtoull(plus + 1, NULL, 16)});
        }
        if (stack.count == frames.count) ARRAY_ADD(&stacks, stack);
    }
    return stacks;
}

/* A replay repeats holds and gaps, which only a lock that the library followed has. */
static bool check_replayable(const struct site *site, struct error *error) {
    const char *kind = site->at[S_KIND].text;
    if (site_is_sampled(site))
        return fail(error, "its waits were sampled from outside, which shows no holds or gaps");
    for (enum lock_kind known = 0; known < LOCK_KINDS; known++)
        if (same_name(kind, lock_kind_names[known]) && !is_held_and_released(known))
            return fail(error,
                        "it waits on a %s, whose holds and gaps cannot be seen; --site picks "
                        "another",
                        lock_kind_names[known]);
    return true;
}

bool lock_profile_load(const char *path, const char *site_name, struct lock_profile *loaded,
                       struct error *error) {
    struct site chosen = {0};
    const struct site *site = &chosen;
    if (!profile_site_load(path, site_name, &chosen, error)) return false;
    loaded->site = site->at[S_SITE].text;
    if (!check_replayable(site, error) ||
        !read_quantiles(site, S_HOLD_QUANTILES, loaded->hold_ns, error) ||
        !read_quantiles(site, S_GAP_QUANTILES, loaded->gap_ns, error))
        return fail_in(error, "%s: %s cannot be replayed", path, loaded->site);
    if (isnan(site->at[S_READ_SHARE].number) || isnan(site->at[S_EFFECTIVE_LOCKS].number))
        return fail(error, "%s: %s cannot be replayed without its read_share and effective_locks",
                    path, loaded->site);
    loaded->read_share = site->at[S_READ_SHARE].number;
    loaded->lock_count = fmax(1, site->at[S_EFFECTIVE_LOCKS].number);
    uint64_t hash = hash_bytes(HASH_START, loaded->hold_ns, sizeof loaded->hold_ns);
    hash = hash_bytes(hash, loaded->gap_ns, sizeof loaded->gap_ns);
    const char *shares = text("%.4f %.0f", loaded->read_share, loaded->lock_count);
    loaded->hash = text("fnv-%016" PRIx64, hash_bytes(hash, shares, strlen(shares)));
    return true;
}
