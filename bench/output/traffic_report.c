/* Writes the cache lines that move most as a table with a list of false sharing, or as JSON. */
#include "output/traffic_report.h"

#include <string.h>

static const char *heading_for(const struct row *row) {
    bool has_section = row_has(row, C_CS) && !row_has(row, C_ROLES);
    return text("Cache lines that move most, simulated on %s: %s%s",
                row->at[C_SIMULATED_MACHINE].text,
                text_counted((size_t)row->at[C_THREADS].number, "thread"),
                has_section ? text(", section %s", row_show(row, C_CS)) : "");
}

void add_false_sharing(struct document *document, const struct traffic_findings *findings) {
    struct words false_sharing = {0};
    for (size_t i = 0; i < findings->count; i++) {
        const struct moving_line *line = &findings->at[i];
        if (!line->victim) continue;
        words_add(&false_sharing,
                  text("%s: the %s keeps losing its cache line to the %s, which uses other bytes "
                       "of it. That makes %s needless transfers per operation.",
                       line->lock, line->victim, line->cause,
                       show_measure(line->needless_per_op, UNIT_REAL)));
    }
    document_add_list(document, "False sharing", false_sharing);
}

void add_traffic(struct document *document, const struct traffic_findings *findings) {
    if (findings->count == 0) return;
    struct table table = {0};
    table_column(&table, "lock", 'l');
    table_column(&table, "line", 'l');
    table_column(&table, "transfers/op", 'r');
    table_column(&table, "fetched for", 'l');
    for (const struct moving_line *line = findings->at; line < findings->at + findings->count;
         line++) {
        bool starts_lock = line == findings->at || strcmp(line->lock, line[-1].lock) != 0;
        for (size_t i = 0; i < line->accesses.count; i++) {
            struct line_access access = line->accesses.at[i];
            const char *cells[] = {i == 0 && starts_lock ? line->lock : "",
                                   i == 0 ? line->name : "",
                                   i == 0 ? show_measure(line->transfers_per_op, UNIT_REAL) : "",
                                   text("%3.0f%% %s", 100 * access.share, access.name), NULL};
            table_line(&table)->cells = words_of(cells);
        }
    }
    document_add(document, HEADING, heading_for(findings->setting));
    document_add_table(document, table);
    add_false_sharing(document, findings);
}

static json_t *line_json(const struct moving_line *line) {
    json_t *accesses = json_array(), *false_sharing = NULL;
    for (size_t i = 0; i < line->accesses.count; i++)
        json_array_append_new(accesses, json_pack("{ss sf}", "access", line->accesses.at[i].name,
                                                  "share", line->accesses.at[i].share));
    if (line->victim)
        false_sharing = json_pack("{ss ss sf}", "victim", line->victim, "cause", line->cause,
                                  "transfers_per_op", line->needless_per_op);
    return json_pack("{ss ss sf so so?}", "lock", line->lock, "line", line->name,
                     "transfers_per_op", line->transfers_per_op, "accesses", accesses,
                     "false_sharing", false_sharing);
}

json_t *traffic_json(const struct traffic_findings *findings) {
    if (findings->count == 0) return NULL;
    json_t *lines = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(lines, line_json(&findings->at[i]));
    return json_pack("{so so}", "setting", json_columns(findings->setting, OF_SETTING), "lines",
                     lines);
}
