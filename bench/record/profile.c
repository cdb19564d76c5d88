/* Builds the table of a profile's columns, and sorts and writes its sites. */
#include "record/profile.h"

#include "record/writer.h"

#include <stdlib.h>
#include <string.h>

const struct column_info site_columns[SITE_COLUMNS] = {
#define COLUMN(id, ...) [id] = {__VA_ARGS__},
#include "record/site_columns.def"
#undef COLUMN
};
const struct file_layout PROFILE_LAYOUT = {"profile", site_columns, SITE_COLUMNS, S_FORMAT,
                                           PROFILE_FORMAT};

struct site site_empty(void) {
    struct site site;
    for (size_t i = 0; i < SITE_COLUMNS; i++) site.at[i] = value_empty(&site_columns[i]);
    return site;
}

static const char NO_KIND[] = "none";

struct profile profile_without_sites(const struct site *totals) {
    struct profile profile = {0};
    ARRAY_ADD(&profile, *totals);
    union value *at = profile.at[0].at;
    at[S_SITE].text = "(no lock site)";
    at[S_KIND].text = NO_KIND;
    at[S_ACQUISITIONS].number = at[S_CONTENDED].number = at[S_WAIT].number = 0;
    return profile;
}

bool profile_has_sites(const struct profile *profile) {
    return profile->count > 0 && !same_name(profile->at[0].at[S_KIND].text, NO_KIND);
}

static int worst_first(const void *first, const void *second) {
    const union value *a = ((const struct site *)first)->at, *b = ((const struct site *)second)->at;
    enum site_column key = a[S_WAIT].number != b[S_WAIT].number ? S_WAIT : S_ACQUISITIONS;
    if (a[key].number != b[key].number) return a[key].number > b[key].number ? -1 : 1;
    return strcmp(a[S_SITE].text, b[S_SITE].text);
}

void profile_sort(struct profile *profile) {
    if (profile->count) qsort(profile->at, profile->count, sizeof *profile->at, worst_first);
}

void profile_write(const struct profile *profile, FILE *out) {
    fputs(header_line(&PROFILE_LAYOUT), out);
    for (size_t i = 0; i < profile->count; i++)
        put_csv_row(out, &PROFILE_LAYOUT, profile->at[i].at);
}
