/* Says where the figures of a report come from, and how to get them again. */
#include "output/sections.h"

static const char *distinct_values(struct group rows, enum column column) {
    struct groups groups = group_by(rows, keys_just(column));
    struct words values = {0};
    for (size_t i = 0; i < groups.count; i++)
        words_add(&values, row_show(groups.at[i].at[0], column));
    return words_join(values, "; ");
}

void add_machines(struct document *document, struct group all) {
    static const enum column facts[] = {C_CPU_MODEL, C_CPUS,    C_CPU_QUOTA,   C_KERNEL, C_LIBC,
                                        C_COMPILER,  C_VERSION, C_TIMER_SLACK, C_RUN_ID, C_SEED};
    struct groups runs = group_by(all, keys_just(C_RUN));
    struct table table = {0};
    table_column(&table, "run", 'l');
    for (size_t i = 0; i < runs.count; i++)
        table_column(&table, runs.at[i].at[0]->at[C_RUN].text, 'l');
    for (size_t fact = 0; fact < sizeof facts / sizeof *facts; fact++) {
        struct line *line = table_line(&table);
        words_add(&line->cells, columns[facts[fact]].title);
        for (size_t i = 0; i < runs.count; i++)
            words_add(&line->cells, distinct_values(runs.at[i], facts[fact]));
    }
    const char *heading = runs.count > 1 ? "Machines" : "Machine";
    document_add(document, HEADING, heading);
    document_add_table(document, table);
}

void add_reproduction(struct document *document, const struct results *results) {
    bool has_plugins = false, has_measured = false;
    for (size_t i = 0; i < results->rows.count; i++) {
        has_plugins |= row_has(results->rows.at[i], C_SOURCE_HASH);
        has_measured |= results->rows.at[i]->kind != ROW_SIMULATED;
    }
    document_add(document, HEADING, "Reproduce");
    if (!has_measured) {
        document_add(document, PARAGRAPH,
                     text("The same 'lockbench %s' command with the same seed gives the same rows.",
                          row_has(results->rows.at[0], C_CONDITION) ? "choose" : "simulate"));
        return;
    }
    document_add(document, PARAGRAPH,
                 has_plugins
                     ? "A result file holds every setting and the seed. Add --locks with "
                       "the paths of its plug-ins, which are loaded only when you name them."
                     : "A result file holds every setting and the seed.");
    if (results->runs > results->paths.count)
        document_add(document, PARAGRAPH,
                     "A file with several runs must first be split by run_id.");
    for (size_t i = 0; i < results->paths.count; i++)
        document_add(document, COMMAND,
                     text("lockbench replay %s", path_for_shell(results->paths.at[i])));
}
