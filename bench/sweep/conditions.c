/* Builds the plan for the conditions of `choose` and of the gate. */
#include "sweep/conditions.h"

#include "sweep/windows.h"
#include "workloads/conditions.h"

#include <math.h>

static const double SHORT_THINK_NS = 200, LONG_THINK_NS = 2000, IMBALANCE = 0.5;
/* The holder stalls for three quarters of the time, and a burst is this much work. */
static const double STALL_NS = 300e3, WORK_PER_STALL_NS = 100e3, BURST_NS = 100e3, LIGHT_LOAD = 0.1;

struct planner {
    const struct request *user;
    const struct condition_set *set;
    double cpus; /* Every placement offers at least this many. */
    struct cells {
        ARRAY_OF(struct cell);
    } cells;
};

bool condition_is_plain(const struct row *cell) {
    return !(cell->at[C_NEIGHBOURS].number > 0) && !(cell->at[C_STALL].number > 0) &&
           !(cell->at[C_IMBALANCE].number > 0) && !row_has(cell, C_RATE);
}

static void clear_setting(struct request *request, enum column column) {
    request->settings[column] = (struct values){0};
}

static void set_number(struct request *request, enum column column, double number) {
    clear_setting(request, column);
    values_add(&request->settings[column], (union value){number});
}

static void set_default(const struct planner *planner, struct request *request, enum column column,
                        double number) {
    if (!planner->user->given[column])
        set_number(request, column, fmin(number, columns[column].range.max));
}

/* The setting has this value, or the user's, in the condition that it distinguishes, and else 0. */
static void set_where_it_distinguishes(const struct planner *planner, enum column distinguished_by,
                                       struct request *request, enum column column, double number) {
    if (distinguished_by == column)
        set_default(planner, request, column, number);
    else if (columns[column].every_workload || workload_setting(request->workload, column))
        set_number(request, column, 0);
}

static void set_mutex_settings(const struct planner *planner, enum column distinguished_by,
                               struct request *request) {
    double cs_ns = request->settings[C_CS].at[0].number;
    set_default(planner, request, C_THINK,
                cs_ns < planner->set->long_ns ? SHORT_THINK_NS : LONG_THINK_NS);
    double op_ns = fmax(20, cs_ns + request->settings[C_THINK].at[0].number);
    set_where_it_distinguishes(planner, distinguished_by, request, C_STALL, STALL_NS);
    if (distinguished_by == C_STALL)
        set_default(planner, request, C_STALL_EVERY, ceil(WORK_PER_STALL_NS / op_ns));
    if (distinguished_by == C_RATE) {
        bool has_ideal = op_ns > 20;
        if (!planner->user->given[C_RATE])
            set_number(request, has_ideal ? C_LOAD : C_RATE, has_ideal ? LIGHT_LOAD : 1e6);
        set_default(planner, request, C_BURST, fmax(4, round(BURST_NS / op_ns)));
    } else {
        clear_setting(request, C_RATE);
        clear_setting(request, C_LOAD);
        clear_setting(request, C_BURST);
    }
}

static const char *name_for_threads(const struct row *row) {
    double threads = row->at[C_THREADS].number;
    if (threads == 1) return ALONE;
    return threads > row->at[C_CPUS].number ? OVERSUBSCRIBED : WITHIN_CPUS;
}

/* A condition's name includes its length, and every other setting of which the user gave
 * several values. */
static const char *name_of(const struct planner *planner, const char *name, const struct row *row) {
    if (condition_is_plain(row) && planner->user->given[C_THREADS]) name = name_for_threads(row);
    name = text("%s, %s", name, row_show(row, planner->set->length));
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (column != planner->set->length && planner->user->settings[column].count > 1 &&
            row_has(row, column))
            name = text("%s, %s %s", name, columns[column].title, row_show(row, column));
    return name;
}

static bool add_condition(struct planner *planner, const struct race_condition *condition,
                          double length_ns, struct error *error) {
    struct request request = *planner->user;
    struct plan plan;
    double threads = fmax(2, condition->threads_per_cpu * planner->cpus);
    enum column distinguished_by = condition->distinguished_by;
    set_number(&request, planner->set->length, length_ns);
    set_default(planner, &request, C_THREADS, condition->threads_per_cpu > 0 ? threads : 1);
    set_where_it_distinguishes(planner, distinguished_by, &request, C_NEIGHBOURS, planner->cpus);
    set_where_it_distinguishes(planner, distinguished_by, &request, C_IMBALANCE, IMBALANCE);
    if (planner->set->length == C_CS) set_mutex_settings(planner, distinguished_by, &request);
    if (!plan_make(&request, &plan, error)) return false;
    for (struct cell *cell = plan.cells; cell < plan.cells + plan.count; cell++) {
        /* With a value of 0, such as --stall=0, the user has ruled the condition out. */
        if (distinguished_by != NO_COLUMN && condition_is_plain(&cell->row)) continue;
        double window = isnan(request.window_ns) ? short_window_ns(cell, request.least_window_ns)
                                                 : request.window_ns;
        cell_set_windows(cell, window, request.times_waits ? window : 0);
        cell->row.at[C_CONDITION].text = name_of(planner, condition->name, &cell->row);
        ARRAY_ADD(&planner->cells, *cell);
    }
    if (planner->cells.count > MAX_CELLS)
        return fail(error, "the plan has more cells than the limit, %d; give fewer values",
                    MAX_CELLS);
    return true;
}

/* With the user's own thread counts, the plain conditions are one and the same. */
static bool applies(const struct planner *planner, const struct race_condition *condition) {
    if (condition->distinguished_by != NO_COLUMN) return true;
    if (planner->user->given[C_THREADS]) return condition == planner->set->conditions;
    return condition->threads_per_cpu != 1 || planner->cpus > 1;
}

/* A placement such as "cores" may use fewer CPUs than the process has. */
static bool count_cpus(const struct request *request, double *cpus, struct error *error) {
    struct values names = request->settings[C_PLACEMENT];
    *cpus = (double)request->cpus.count;
    for (size_t i = 0; i < names.count; i++) {
        struct placement placement;
        if (!placement_resolve(names.at[i].text, request->cpus, &placement, error))
            return fail_in(error, "--placement");
        *cpus = fmin(*cpus, (double)placement.order.count);
    }
    return true;
}

bool workload_has_conditions(const struct workload *workload) {
    return workload->conditions != NULL;
}

bool plan_conditions(const struct request *request, struct plan *plan, struct error *error) {
    const struct condition_set *set = request->workload->conditions;
    if (!set)
        return fail(error, "the conditions belong to the mutex and barrier workloads, not to %s",
                    request->workload->name);
    if (request->given[C_ROLES])
        return fail(error, "--roles fixes what each thread does, so it cannot go with the "
                           "conditions; use --reads");
    struct request user = *request;
    struct planner planner = {&user, set};
    if (!count_cpus(request, &planner.cpus, error)) return false;
    struct values *lengths = &user.settings[set->length];
    if (!user.given[set->length]) {
        set_number(&user, set->length, set->short_ns);
        values_add(lengths, (union value){set->long_ns});
    }
    if (!user.given[C_THREADS]) set_number(&user, C_THREADS, 1);
    for (size_t i = 0; i < lengths->count; i++)
        for (const struct race_condition *condition = set->conditions; condition->name; condition++)
            if (applies(&planner, condition) &&
                !add_condition(&planner, condition, lengths->at[i].number, error))
                return false;
    *plan = (struct plan){planner.cells.at, planner.cells.count};
    return true;
}

bool plan_plain_conditions(struct request request, double threads, struct plan *plan,
                           struct error *error) {
    set_number(&request, C_THREADS, threads);
    request.given[C_THREADS] = true;
    clear_setting(&request, C_PLACEMENT);
    values_add(&request.settings[C_PLACEMENT], (union value){.text = columns[C_PLACEMENT].neutral});
    if (!plan_conditions(&request, plan, error)) return false;
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (condition_is_plain(&plan->cells[i].row)) plan->cells[kept++] = plan->cells[i];
    plan->count = kept;
    return true;
}
