/* Groups the recorded accesses by cache line, and names their offsets and source lines. */
#include "predict/moving_lines.h"

#include "predict/simulation.h"
#include "system/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 3, MOST_ACCESSES = 3 };
/* A line or an access with a smaller share of the transfers is not worth naming. */
static const double LEAST_SHARE = 0.05;
/* False sharing is pointed out from this many transfers per operation and this share of a line's.
 */
static const double LEAST_FALSE_PER_OP = 0.25, LEAST_FALSE_SHARE = 0.3;

/* A tally counts the transfers of everything that has one name: a line, or an access within a
 * line. */
struct tally {
    const char *name;
    uint64_t transfers, false_transfers;
    const struct traffic_site *worst; /* This site has the most false transfers. */
};

struct tallies {
    ARRAY_OF(struct tally);
};

static void tally_add(struct tallies *tallies, const char *name, const struct traffic_site *site) {
    size_t i = 0;
    while (i < tallies->count && strcmp(tallies->at[i].name, name) != 0) i++;
    if (i == tallies->count) ARRAY_ADD(tallies, (struct tally){name, .worst = site});
    struct tally *tally = &tallies->at[i];
    tally->transfers += site->transfers;
    tally->false_transfers += site->false_transfers;
    if (site->false_transfers > tally->worst->false_transfers) tally->worst = site;
}

static int by_transfers(const void *a, const void *b) {
    const struct tally *first = a, *second = b;
    if (first->transfers != second->transfers) return first->transfers > second->transfers ? -1 : 1;
    return strcmp(first->name, second->name);
}

static void sort_tallies(struct tallies tallies) {
    if (tallies.count) qsort(tallies.at, tallies.count, sizeof *tallies.at, by_transfers);
}

static const char *variable_name(const struct traffic_site *site, const struct symbols *symbols,
                                 uint64_t *offset) {
    const char *name = symbols_name(symbols, site->offset, offset);
    return name ? text_printable(name) : "a static variable";
}

/* The lines of a static array count as one, and so do those of the protected data. */
static const char *line_name(const struct traffic_site *site, const struct symbols *symbols) {
    uint64_t start = site->offset - site->offset % LINE_BYTES, offset = 0;
    switch (site->region) {
    case REGION_LOCK: return text("lock+%" PRIu64, start);
    case REGION_SELF: return text("self+%" PRIu64, start);
    case REGION_CONDITION: return text("condition+%" PRIu64, start);
    case REGION_NODE: return text("node+%" PRIu64, start);
    case REGION_DATA: return "the protected data";
    case REGION_CALL: return "a section's argument and result";
    case REGION_STATIC: return variable_name(site, symbols, &offset);
    case REGION_KERNEL: return "the kernel's futex queue";
    default: return "the heap or a stack";
    }
}

static const char *field_name(const struct traffic_site *site, const struct symbols *symbols) {
    uint64_t offset = 0;
    if (site->region == REGION_LOCK) return text("lock+%" PRIu64, site->offset);
    if (site->region == REGION_SELF) return text("self+%" PRIu64, site->offset);
    if (site->region == REGION_CONDITION) return text("condition+%" PRIu64, site->offset);
    if (site->region == REGION_NODE) return text("node+%" PRIu64, site->offset);
    if (site->region == REGION_OTHER) return text("byte %" PRIu64, site->offset);
    if (site->region != REGION_STATIC) return line_name(site, symbols);
    const char *variable = variable_name(site, symbols, &offset);
    return offset ? text("%s+%" PRIu64, variable, offset) : variable;
}

/* Returns the innermost source line that is the lock's own, as opposed to one in <atomic>. */
static const char *source_of(const struct traffic_site *site, const struct symbols *symbols) {
    if (!site->pc) return "in the critical section";
    struct source_places places = symbols_places(symbols, site->pc);
    for (size_t i = 0; i < places.count; i++) {
        const char *file = places.at[i].file;
        if (!file || (i + 1 < places.count && strncmp(file, "/usr/", strlen("/usr/")) == 0))
            continue;
        const char *slash = strrchr(file, '/');
        return text("at %s:%u", text_printable(slash ? slash + 1 : file), places.at[i].line);
    }
    return "at an unknown line";
}

static const char *access_in_words(const struct traffic_site *site, const struct symbols *symbols) {
    return text("%s %s %s", site->writes ? "write of" : "read of", field_name(site, symbols),
                source_of(site, symbols));
}

static void find_false_sharing(const struct traffic *traffic, const struct tally *line, double ops,
                               const struct symbols *symbols, struct moving_line *moving) {
    const struct traffic_site *victim = line->worst, *cause = &traffic->sites[victim->disturbed_by];
    moving->needless_per_op = (double)line->false_transfers / ops;
    if (moving->needless_per_op < LEAST_FALSE_PER_OP || cause == victim ||
        (double)line->false_transfers < LEAST_FALSE_SHARE * (double)line->transfers)
        return;
    moving->victim = access_in_words(victim, symbols);
    moving->cause = access_in_words(cause, symbols);
}

static void find_accesses(const struct traffic *traffic, const struct tally *line,
                          const struct symbols *symbols, struct moving_line *moving) {
    struct tallies accesses = {0};
    for (const struct traffic_site *site = traffic->sites;
         site < traffic->sites + traffic->site_count; site++)
        if (site->transfers && strcmp(line_name(site, symbols), line->name) == 0)
            tally_add(&accesses, access_in_words(site, symbols), site);
    sort_tallies(accesses);
    for (size_t i = 0; i < accesses.count && i < MOST_ACCESSES; i++) {
        double share = (double)accesses.at[i].transfers / (double)line->transfers;
        if (i == 0 || share >= LEAST_SHARE)
            ARRAY_ADD(&moving->accesses, (struct line_access){accesses.at[i].name, share});
    }
}

static void add_lines(const struct traffic *traffic, const struct row *row,
                      const struct symbols *symbols, struct traffic_findings *findings) {
    struct tallies lines = {0};
    double total = 0, ops = row->at[C_OPS].number;
    for (const struct traffic_site *site = traffic->sites;
         site < traffic->sites + traffic->site_count; site++) {
        if (site->transfers) tally_add(&lines, line_name(site, symbols), site);
        total += (double)site->transfers;
    }
    sort_tallies(lines);
    for (size_t i = 0, added = 0; i < lines.count && added < 2 * (size_t)MOST_LINES; i++) {
        const struct tally *line = &lines.at[i];
        struct moving_line moving = {row->at[C_LOCK].text, line->name,
                                     (double)line->transfers / ops};
        find_false_sharing(traffic, line, ops, symbols, &moving);
        bool is_minor = (double)line->transfers < LEAST_SHARE * total || added >= MOST_LINES;
        if (is_minor && !moving.victim) continue;
        find_accesses(traffic, line, symbols, &moving);
        ARRAY_ADD(findings, moving);
        added++;
    }
}

static bool add_contender(const struct run *run, const struct cell *cell,
                          struct traffic_findings *findings, struct error *error) {
    const struct simulation *simulation = run->source.context;
    struct traffic *traffic = pool_alloc(1, sizeof *traffic);
    struct row row = run_row(run, &cell->row);
    row.at[C_REP].number = 1;
    if (!simulation_run_trial(simulation, cell, &row, traffic, error)) return false;
    if (row_status(&row) != STATUS_OK || row.at[C_OPS].number == 0) return true;
    const char *library = simulation_lock(simulation, cell->contender->entry)->library.path;
    struct symbols symbols;
    if (!symbols_open(library, &symbols, error)) return false;
    add_lines(traffic, &row, &symbols, findings);
    symbols_close(&symbols);
    return true;
}

bool find_moving_lines(const struct run *run, struct plan plan, struct traffic_findings *findings,
                       struct error *error) {
    const struct cell *first = plan.cells, *end = plan.cells + plan.count;
    for (const struct cell *cell = first; cell < end; cell++)
        if (cell->row.at[C_THREADS].number > first->row.at[C_THREADS].number) first = cell;
    *findings = (struct traffic_findings){.setting = &first->row};
    for (const struct cell *cell = first; run->source.run && cell < end; cell++) {
        if (cell > first && cell->contender == first->contender) break;
        if (!add_contender(run, cell, findings, error)) return false;
    }
    return true;
}
