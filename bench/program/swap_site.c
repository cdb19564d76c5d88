/* Checks that a profile's site can be swapped, and copies its call paths. */
#include "program/swap_site.h"

#include "program/profile_replay.h"
#include "system/symbols.h"

#include <stdlib.h>
#include <string.h>

static bool says(const struct site *site, enum site_column column, const char *word) {
    return site->at[column].text && same_name(site->at[column].text, word);
}

static bool check_kind(const struct site *site, struct error *error) {
    if (!says(site, S_KIND, "mutex") && !says(site, S_KIND, "rwlock"))
        return fail(error,
                    "its kind is %s, and swap replaces only pthread mutexes and reader-writer "
                    "locks; choose another with --site",
                    site->at[S_KIND].text);
    if (says(site, S_KIND, "mutex") && says(site, S_SWAPPABLE, "no"))
        return fail(error, "its mutexes are not ordinary ones, so they cannot be swapped");
    if (!site->at[S_MODULE].text || !site->at[S_OFFSET].text)
        return fail(error, "the profile does not say where its code is");
    return true;
}

static bool is_place_of(const struct site *site, struct source_place place) {
    if (site->at[S_FILE].text) return place.line == site->at[S_LINE].number;
    const char *function = site->at[S_FUNCTION].text;
    return !function ||
           (place.function && strncmp(place.function, function, strlen(function)) == 0);
}

/* In another build, the same offset may be another site's. A file that has moved cannot be checked.
 */
static bool check_unchanged(const struct site *site, struct file_address own, struct error *error) {
    struct symbols symbols;
    struct error unreadable;
    if (!symbols_open(own.module, &symbols, &unreadable)) return true;
    struct source_places places = symbols_places(&symbols, own.address);
    bool is_there = false;
    for (size_t i = 0; i < places.count; i++) is_there |= is_place_of(site, places.at[i]);
    symbols_close(&symbols);
    return is_there ||
           fail(error, "%s has changed since it was profiled; profile it again", own.module);
}

static bool add_path(struct swap_site *loaded, struct call_stack stack, struct error *error) {
    if (loaded->path_count == MOST_SITE_PATHS || stack.count > MOST_PATH_CALLS)
        return fail(error, "swap follows up to %d call paths of %d calls, and it has more",
                    MOST_SITE_PATHS, MOST_PATH_CALLS);
    struct site_path *path = &loaded->paths[loaded->path_count++];
    path->depth = (unsigned)stack.count;
    for (size_t i = 0; i < stack.count; i++) {
        snprintf(path->calls[i].module, sizeof path->calls[i].module, "%s",
                 stack.at[i].module ? basename(stack.at[i].module) : "");
        path->calls[i].offset = stack.at[i].address;
    }
    return true;
}

/* An older profile has no paths, so its site is found only if that calls the lock directly. */
static bool copy_paths(const struct site *site, struct swap_site *loaded, struct error *error) {
    struct file_address own = {site->at[S_MODULE].text,
                               strtoull(site->at[S_OFFSET].text, NULL, 16)};
    if (!check_unchanged(site, own, error)) return false;
    struct call_stacks paths = site_call_paths(site);
    if (paths.count == 0) return add_path(loaded, (struct call_stack){&own, 1}, error);
    for (size_t i = 0; i < paths.count; i++)
        if (!add_path(loaded, paths.at[i], error)) return false;
    return true;
}

bool swap_site_load(const char *path, const char *name, struct swap_site *loaded,
                    struct error *error) {
    struct site site;
    if (!profile_site_load(path, name, &site, error)) return false;
    loaded->name = site.at[S_SITE].text;
    loaded->is_rwlock = says(&site, S_KIND, "rwlock");
    if (check_kind(&site, error) && copy_paths(&site, loaded, error)) return true;
    return fail_in(error, "%s: %s", path, loaded->name);
}
