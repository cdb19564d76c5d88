/* Draws the schedule of arrivals, and makes a thread sleep until its next operation is due. */
#include "workloads/arrivals.h"

#include "system/clock.h"
#include "system/random.h"

#include <math.h>
#include <sys/prctl.h>

enum { MOST_EVENTS = 1 << 18 };

size_t arrivals_per_period(double rate_per_s, double burst, double window_ns) {
    return (size_t)fmin(MOST_EVENTS, fmax(1, round(rate_per_s / burst * window_ns / 1e9)));
}

void arrivals_draw(struct arrivals *arrivals, double rate_per_s, uint64_t seed) {
    double time = 0;
    for (size_t i = 0; i < arrivals->count; i++) {
        arrivals->offsets_ns[i] = time;
        time -= log((double)(random_next(&seed) >> 11 | 1) * 0x1p-53);
    }
    arrivals->period_ns = 1e9 * (double)(arrivals->count * arrivals->burst) / rate_per_s;
    for (size_t i = 0; i < arrivals->count; i++)
        arrivals->offsets_ns[i] *= arrivals->period_ns / time;
}

uint64_t arrival_due_ns(const struct arrivals *arrivals, uint64_t turn) {
    uint64_t operation = (turn + 1) * arrivals->batch - 1;
    uint64_t event = operation / arrivals->burst, period = event / arrivals->count;
    return (uint64_t)((double)period * arrivals->period_ns +
                      arrivals->offsets_ns[event % arrivals->count]);
}

uint64_t arrivals_until(const struct arrivals *arrivals, uint64_t time_ns) {
    uint64_t periods = (uint64_t)((double)time_ns / arrivals->period_ns) + 2;
    uint64_t low = 0, high = periods * arrivals->count * arrivals->burst;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (arrival_due_ns(arrivals, middle) <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The kernel's timer slack would add up to 50 µs to every wait. It is off for this sleep only, so
 * that the lock's own sleeps take as long as they do in a real program. */
static void sleep_until_due(struct worker *worker, uint64_t due_ns) {
    prctl(PR_SET_TIMERSLACK, 1);
    while (!worker->must_wake && lb_futex_wait_until(&worker->must_wake, 0, due_ns)) continue;
    prctl(PR_SET_TIMERSLACK, 0);
}

uint64_t await_arrival(struct worker *worker, const struct arrivals *arrivals,
                       uint64_t *known_now_ns) {
    uint64_t turn = worker->arrivals_begun * arrivals->threads + worker->index;
    uint64_t due = worker->signals->threads_start + arrival_due_ns(arrivals, turn);
    if (due > *known_now_ns) *known_now_ns = now_ns();
    if (due > *known_now_ns) sleep_until_due(worker, due);
    if (phase_of(worker) == PHASE_STOP) return 0;
    worker->arrivals_begun++;
    return due;
}

bool wait_begin_when_due(struct worker *worker, const struct arrivals *arrivals,
                         uint64_t *known_now_ns) {
    if (worker->wait_outlasted_window) return false;
    wait_since(worker, NOT_WAITING);
    uint64_t due = await_arrival(worker, arrivals, known_now_ns);
    if (due) wait_since(worker, due);
    return due;
}
