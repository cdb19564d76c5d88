/* Prints the settings of a plan, and warns of a CPU quota and of windows that are too short. */
#include "cli/print_plan.h"

#include "analysis/view.h"
#include "output/document.h"
#include "sweep/windows.h"
#include "system/warning.h"

#include <math.h>

enum { MOST_VALUES = 8 };

static const char *values_in_words(struct group rows, enum column column, bool may_elide) {
    struct groups groups = group_by(rows, keys_just(column));
    struct words values = {0};
    for (size_t i = 0; i < groups.count; i++) {
        bool elided = may_elide && groups.count > MOST_VALUES && i >= 3 && i + 1 < groups.count;
        words_add_once(&values, elided ? "..." : row_show(groups.at[i].at[0], column));
    }
    const char *list = words_join(values, ", ");
    return values.count < groups.count ? text("%s (%zu values)", list, groups.count) : list;
}

static void add_placements(struct words *items, struct plan plan, double most_threads) {
    struct words done = {0};
    for (const struct cell *cell = plan.cells; cell < plan.cells + plan.count; cell++) {
        const struct placement *placement = cell->placement;
        if (words_have(done, placement->name)) continue;
        words_add(&done, placement->name);
        struct words cpus = {0};
        for (size_t i = 0; i < placement->order.count && (double)i < most_threads; i++)
            words_add(&cpus, text("%u", placement->order.at[i]));
        words_add(items, text("%s: threads %s on CPUs %s%s", placement->name,
                              placement->pinned ? "stay" : "start", words_join(cpus, " "),
                              (double)cpus.count < most_threads ? ", and round again" : ""));
    }
}

static void warn_of_short_windows(struct plan plan) {
    const struct cell *worst = NULL;
    double worst_ratio = 1;
    for (const struct cell *cell = plan.cells; cell < plan.cells + plan.count; cell++) {
        double ratio = shortest_sound_window_ns(cell) / (cell->row.at[C_WINDOW].number + 1e6);
        if (ratio <= worst_ratio) continue;
        worst = cell;
        worst_ratio = ratio;
    }
    if (worst)
        warn_user("a window of %s holds too few operations this long, so rates and fairness will "
                  "be rough or wrong; it should be at least %s, as it is without --duration",
                  row_show(&worst->row, C_WINDOW),
                  show_measure(shortest_sound_window_ns(worst), UNIT_TIME));
}

void print_plan(const struct session *session, struct plan plan, const char *duration) {
    if (!plan.count) return;
    bool dry = session->invocation->given[O_DRY_RUN];
    struct document document = {0};
    struct words items = {0};
    struct group rows = {0};
    double most_threads = 0, quota = session->run.machine.cgroup.quota;
    for (size_t i = 0; i < plan.count; i++) {
        group_add(&rows, &plan.cells[i].row);
        most_threads = fmax(most_threads, plan.cells[i].row.at[C_THREADS].number);
    }
    struct keys keys = keys_without(keys_of(OF_SETTING), C_RUN);
    keys.at[keys.count++] = C_WINDOW;
    words_add(&items, text("contenders: %s", values_in_words(rows, C_LOCK, !dry)));
    if (row_has(rows.at[0], C_CONDITION)) {
        struct words names = {0};
        for (size_t i = 0; i < rows.count; i++)
            words_add_once(&names, rows.at[i]->at[C_CONDITION].text);
        words_add(&items, dry ? text("conditions: %s", words_join(names, "; "))
                              : text_counted(names.count, "condition"));
        keys = (struct keys){{C_THREADS, C_QUOTA, C_SIMULATED_MACHINE}, 3};
    }
    if (plan.cells[0].profile)
        words_add(&items, text("profiled site: %s", plan.cells[0].profile->site));
    for (size_t i = 0; i < keys.count; i++)
        if (keys_varying(keys_just(keys.at[i]), rows).count ||
            !setting_is_neutral(&plan.cells[0].row, keys.at[i]))
            words_add(&items, text("%s: %s", columns[keys.at[i]].title,
                                   values_in_words(rows, keys.at[i], true)));
    if (dry) add_placements(&items, plan, most_threads);
    if (!dry) items = words_of((const char *[]){words_join(items, "; "), NULL});
    words_add(&items, duration);
    document_add_list(&document,
                      text("Plan: %s on %s, seed %s", text_counted(plan.count, "cell"),
                           text_counted(session->run.machine.cpus.count, "CPU"),
                           row_show(&session->run.common, C_SEED)),
                      items);
    write_terminal(&document, dry ? stdout : stderr);
    if (quota < fmin(most_threads, (double)session->run.machine.cpus.count))
        warn_user("a cgroup quota allows only %g CPUs' worth of time, so trials may be throttled; "
                  "taskset with that many CPUs avoids it",
                  quota);
    if (!session->run.source.run) warn_of_short_windows(plan);
    if (!dry) fputc('\n', stderr);
}
