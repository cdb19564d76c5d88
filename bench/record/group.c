/* Sorts rows into groups by their columns, and finds rows that are repeated or missing. */
#include "record/group.h"

#include "system/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void keys_add(struct keys *keys, enum column column, unsigned kinds) {
    for (size_t i = 0; i < keys->count; i++)
        if (keys->at[i] == column) return;
    if (columns[column].kind & kinds) keys->at[keys->count++] = column;
}

struct keys keys_of(unsigned kinds) {
    struct keys keys = {.count = 0};
    keys_add(&keys, C_RUN, kinds);
    for (enum column column = 0; column < COLUMNS; column++)
        if (column != C_THREADS) keys_add(&keys, column, kinds & OF_SETTING);
    keys_add(&keys, C_THREADS, kinds);
    for (enum column column = 0; column < COLUMNS; column++) keys_add(&keys, column, kinds);
    return keys;
}

struct keys keys_just(enum column column) {
    return (struct keys){{column}, 1};
}

struct keys keys_without(struct keys keys, enum column column) {
    struct keys rest = {.count = 0};
    for (size_t i = 0; i < keys.count; i++)
        if (keys.at[i] != column) rest.at[rest.count++] = keys.at[i];
    return rest;
}

/* Equal bits are equal values, which spares most calls on a large file. */
static int compare_at(enum column column, const struct row *a, const struct row *b) {
    if (a->at[column].text == b->at[column].text) return 0;
    return value_compare(column, a->at[column], b->at[column]);
}

/* A group's rows lie scattered over memory, and on a large file waiting for them is most of the
 * time. */
static void prefetch_ahead(struct group group, size_t row, const struct keys *keys) {
    enum { AHEAD = 8 };
    for (size_t i = 0; row + AHEAD < group.count && i < keys->count; i++)
        __builtin_prefetch(&group.at[row + AHEAD]->at[keys->at[i]]);
}

struct keys keys_varying(struct keys keys, struct group group) {
    struct keys constant = keys;
    for (size_t row = 1; row < group.count && constant.count > 0; row++) {
        prefetch_ahead(group, row, &constant);
        for (size_t i = constant.count; i-- > 0;)
            if (compare_at(constant.at[i], group.at[0], group.at[row]) != 0)
                constant = keys_without(constant, constant.at[i]);
    }
    for (size_t i = 0; i < constant.count; i++) keys = keys_without(keys, constant.at[i]);
    return keys;
}

static int rows_compare(const struct keys *keys, const struct row *a, const struct row *b) {
    for (size_t i = 0; i < keys->count; i++) {
        int order = compare_at(keys->at[i], a, b);
        if (order) return order;
    }
    return 0;
}

void group_add(struct group *group, const struct row *row) {
    ARRAY_ADD(group, row);
}

/* tsearch gives its comparison no context, so each node carries the keys. */
struct node {
    const struct keys *keys;
    const struct row *first;
    size_t count, start;
};

static int by_keys(const void *a, const void *b) {
    const struct node *first = a, *second = b;
    return rows_compare(first->keys, first->first, second->first);
}

struct layout {
    struct groups groups;
    const struct row **rows;
    size_t used;
};

static void lay_out(const void *entry, VISIT visit, void *argument) {
    if (visit != postorder && visit != leaf) return;
    struct node *node = *(struct node *const *)entry;
    struct layout *layout = argument;
    node->start = layout->used;
    layout->groups.at[layout->groups.count++] =
        (struct group){layout->rows + node->start, node->count};
    layout->used += node->count;
}

static void keep_node(void *unused) {}

struct groups group_by(struct group group, struct keys keys) {
    struct node *nodes = pool_alloc(group.count, sizeof *nodes);
    struct node **node_of = pool_alloc(group.count, sizeof(struct node *));
    void *tree = NULL;
    size_t count = 0;
    keys = keys_varying(keys, group);
    for (size_t i = 0; i < group.count; i++) {
        nodes[count] = (struct node){.keys = &keys, .first = group.at[i]};
        prefetch_ahead(group, i, &keys);
        bool as_before = i > 0 && rows_compare(&keys, group.at[i - 1], group.at[i]) == 0;
        struct node **found = as_before ? &node_of[i - 1] : tsearch(&nodes[count], &tree, by_keys);
        if (!found) out_of_memory();
        count += *found == &nodes[count];
        node_of[i] = *found;
        node_of[i]->count++;
    }
    struct layout layout = {.groups.at = pool_alloc(count, sizeof(struct group)),
                            .rows = pool_alloc(group.count, sizeof(const struct row *))};
    twalk_r(tree, lay_out, &layout);
    for (size_t i = 0; i < group.count; i++) layout.rows[node_of[i]->start++] = group.at[i];
    tdestroy(tree, keep_node);
    pool_free(node_of);
    pool_free(nodes);
    return layout.groups;
}

const struct group *groups_find(struct groups groups, struct keys keys, const struct row *row) {
    for (size_t low = 0, high = groups.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = rows_compare(&keys, groups.at[middle].at[0], row);
        if (order == 0) return &groups.at[middle];
        if (order < 0) low = middle + 1;
        if (order > 0) high = middle;
    }
    return NULL;
}

struct groups cells_of(struct group group) {
    return group_by(group, keys_of(OF_SETTING | OF_CONTENDER | OF_DERIVED));
}

struct group group_where(struct group group, enum column column, union value value) {
    struct group matching = {0};
    for (size_t i = 0; i < group.count; i++)
        if (value_compare(column, group.at[i]->at[column], value) == 0)
            group_add(&matching, group.at[i]);
    return matching;
}

static int by_pass_then_content(const void *a, const void *b) {
    const struct row *first = *(const struct row *const *)a;
    const struct row *second = *(const struct row *const *)b;
    int order = compare_at(C_REP, first, second);
    for (enum column column = 0; !order && column < COLUMNS; column++)
        order = compare_at(column, first, second);
    return order;
}

static void warn_of_missing_trials(struct results *results, struct group all) {
    struct groups runs = group_by(all, keys_just(C_RUN));
    for (size_t i = 0; i < runs.count; i++) {
        const struct row *row = runs.at[i].at[0];
        double planned = row->at[C_PLAN_CELLS].number * row->at[C_PLAN_PASSES].number;
        size_t held = 0;
        for (size_t n = 0; n < runs.at[i].count; n++)
            held += !(runs.at[i].at[n]->at[C_REP].number > row->at[C_PLAN_PASSES].number);
        if ((double)held < planned)
            words_add(&results->warnings, text("run %s holds %zu of its %.0f planned trials",
                                               row->at[C_RUN].text, held, planned));
    }
}

struct group results_group(struct results *results) {
    struct group all = {0};
    struct groups cells = cells_of(results->rows);
    size_t repeats = 0, clashes = 0;
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        qsort(cell->at, cell->count, sizeof(const struct row *), by_pass_then_content);
        for (const struct row **row = cell->at; row < cell->at + cell->count; row++) {
            bool same_pass =
                row > cell->at && row_has(*row, C_REP) && compare_at(C_REP, row[-1], *row) == 0;
            bool repeat = same_pass && by_pass_then_content(row - 1, row) == 0;
            repeats += repeat;
            clashes += same_pass && !repeat;
            if (!repeat) group_add(&all, *row);
        }
    }
    if (repeats)
        words_add(&results->warnings,
                  text("ignored %s", text_counted(repeats, "exactly repeated row")));
    if (clashes)
        words_add(&results->warnings,
                  text("%s with the settings and pass of another; was a column removed?",
                       text_counted(clashes, "row")));
    warn_of_missing_trials(results, all);
    return all;
}
