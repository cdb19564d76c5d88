/* Reads the machine's counters, and decides which differences in them deserve a note. */
#include "sweep/disturbance.h"

#include "record/notes.h"
#include "system/clock.h"

#include <math.h>

static const double MEMORY_NS = 0.5e9;

struct machine_activity read_activity(const struct machine *machine, struct cpu_list cpus) {
    return (struct machine_activity){now_ns(), clock_ns(CLOCK_PROCESS_CPUTIME_ID),
                                     cgroup_throttled(&machine->cgroup),
                                     cpu_times_read("/proc/stat", cpus)};
}

static void remember(struct recent_losses *recent, struct recent_losses trial) {
    double kept = recent->cpus == trial.cpus ? exp(-trial.wall_ns / MEMORY_NS) : 0;
    *recent = (struct recent_losses){trial.cpus, kept * recent->wall_ns + trial.wall_ns,
                                     kept * recent->others_ns + trial.others_ns,
                                     kept * recent->stolen_ns + trial.stolen_ns};
}

/* /proc/stat counts in ticks, so an excess within `error_ns` shows nothing. A short trial can never
 * show more, and is then judged together with those before it. */
static bool is_excess(double own_ns, double recent_ns, double error_ns) {
    return own_ns > error_ns || (own_ns > -error_ns && recent_ns > 4 * error_ns);
}

/* Other processes matter only when they leave less CPU time than the trial could use. */
unsigned disturbance_notes(const struct disturbance *disturbance, struct recent_losses *recent) {
    struct machine_activity before = disturbance->before, after = disturbance->after;
    double cpus = disturbance->cpus, wall = (double)(after.time_ns - before.time_ns);
    double wanted = fmin(cpus, disturbance->runnable), ticks = 10e6 * sqrt(cpus);
    double ours = (double)(disturbance->trial_cpu_ns + after.own_cpu_ns - before.own_cpu_ns);
    double others = after.times.busy_ns - before.times.busy_ns - ours;
    double stolen = after.times.stolen_ns - before.times.stolen_ns;
    double spare = cpus - 0.9 * wanted, bearable = 0.05 * wanted;
    remember(recent, (struct recent_losses){cpus, wall, others, stolen});
    unsigned set = 0;
    if (is_excess(others - spare * wall, recent->others_ns - spare * recent->wall_ns, ticks))
        set |= 1U << NOTE_BUSY;
    if (is_excess(stolen - bearable * wall, recent->stolen_ns - bearable * recent->wall_ns,
                  ticks / 2))
        set |= 1U << NOTE_STEAL;
    if (after.throttled > before.throttled) set |= 1U << NOTE_THROTTLED;
    if (fabs(disturbance->speed_ratio - 1) > 0.1) set |= 1U << NOTE_DRIFT;
    return set;
}
