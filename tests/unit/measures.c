/* A trial's measures from counts and waits that the test sets, without a thread. */
#include "sweep/measures.h"
#include "record/notes.h"
#include "sweep/disturbance.h"
#include "system/memory.h"
#include "unit.h"

static const uint64_t START = 1000000000, WINDOW = 50000000;

static struct trial_process *finished_process(void) {
    static struct trial_process process;
    static struct worker workers[2];
    static uint64_t opened[2][COUNTERS] = {{500}, {70}}, closed[2][COUNTERS] = {{800, 100}, {170}};
    memset(workers, 0, sizeof workers);
    workers[1].index = 1;
    process.trial = (struct trial){.threads = 2, .workers = workers, .counters = 1U << HANDOFFS};
    process.opened = (struct snapshot){.time_ns = 100, .cpu_ns = 1000, .counts = opened};
    process.closed = (struct snapshot){100 + 2 * WINDOW, 9000, 30, 10, 7, closed};
    process.signals.timing_start = START;
    process.timing_end = START + WINDOW;
    return &process;
}

static void rates_come_from_the_difference_of_snapshots_over_measured_time(void **state) {
    struct row row = row_empty();
    row.at[C_WINDOW].number = (double)WINDOW;
    assert_int_equal(measures_fill(finished_process(), &row), 1U << NOTE_LATE);
    assert_near(row.at[C_OPS_PER_S].number, 4000, 1e-9);
    assert_near(row.at[C_CPU_PER_OP].number, 20, 0);
    assert_near(row.at[C_JAIN].number, 0.8, 1e-12);
    assert_near(row.at[C_HANDOFF_SHARE].number, 0.25, 0);
    assert_near(row.at[C_SYS_SHARE].number, 0.25, 0);
    assert_false(row_has(&row, C_WAIT_MAX) || row_has(&row, C_RETRIES));
}

static void a_wait_still_open_counts_from_the_start_of_the_window(void **state) {
    struct trial_process *process = finished_process();
    struct row row = row_empty();
    for (int i = 0; i < 199; i++) histogram_add(&process->trial.workers[0].waits, 40);
    process->trial.workers[1].waiting_since = SINCE_BEFORE_TIMING;
    assert_int_equal(measures_fill(process, &row), 1U << NOTE_OPEN_MAX);
    assert_near(row.at[C_WAIT_MAX].number, (double)WINDOW, 0);
    assert_near(row.at[C_WAIT_P99].number, 40, 0);
    assert_false(row_has(&row, C_WAIT_P999));
    process->trial.workers[0].waiting_since = START + WINDOW / 2;
    assert_true(measures_fill(process, &row) & 1U << NOTE_OPEN_TAIL);
}

static void an_open_wait_is_a_lower_bound_for_its_own_role_only(void **state) {
    struct trial_process *process = finished_process();
    struct row row = row_empty();
    row.at[C_ROLES].text = "a,b";
    histogram_add(&process->trial.workers[0].waits, 40);
    process->trial.workers[1].role = 1;
    process->trial.workers[1].waiting_since = SINCE_BEFORE_TIMING;
    row.at[C_NOTES].text = notes_text(measures_fill(process, &row));
    assert_string_equal(row.at[C_NOTES].text, "open-max; role2-open-max");
    assert_false(row_is_lower_bound(&row, C_ROLE1_WAIT_MAX));
    assert_true(row_is_lower_bound(&row, role_column(1, C_WAIT_MAX)));
}

static void operations_that_were_never_begun_are_open_waits(void **state) {
    struct trial_process *process = finished_process();
    struct row row = row_empty();
    double offsets[] = {0};
    process->trial.arrivals = (struct arrivals){offsets, 1, 1e5, 1, .threads = 2, .batch = 1};
    process->signals.threads_start = START;
    process->trial.workers[0].arrivals_begun = process->trial.workers[1].arrivals_begun = 50;
    row.at[C_RATE].number = 1e4;
    unsigned set = measures_fill(process, &row);
    assert_near(row.at[C_WAITS].number, 401, 0);
    assert_near(row.at[C_WAIT_MAX].number, 40e6, 0);
    assert_near(row.at[C_WAIT_MEAN].number, 20e6, 0.2e6);
    assert_true(set & 1U << NOTE_OVERLOAD && set & 1U << NOTE_OPEN_MAX &&
                set & 1U << NOTE_OPEN_TAIL);
    process->trial.workers[0].arrivals_begun = process->trial.workers[1].arrivals_begun = 250;
    assert_false(measures_fill(process, &row) & 1U << NOTE_OVERLOAD);
}

static void a_backlog_of_batches_counts_each_operation_once(void **state) {
    struct trial_process *process = finished_process();
    struct row row = row_empty();
    double offsets[] = {0};
    process->trial.arrivals = (struct arrivals){offsets, 1, 1e5, 1, .threads = 1, .batch = 4};
    process->signals.threads_start = START;
    process->trial.workers[0].arrivals_begun = 25;
    row.at[C_RATE].number = 1e4;
    assert_true(measures_fill(process, &row) & 1U << NOTE_OVERLOAD);
    assert_near(row.at[C_WAITS].number, 400, 0);
    assert_near(row.at[C_WAIT_MAX].number, 39.7e6, 0);
    process->trial.workers[0].arrivals_begun = 125;
    assert_false(measures_fill(process, &row) & 1U << NOTE_OVERLOAD);
}

static void arrivals_are_poisson_and_come_in_bursts(void **state) {
    static double offsets[20000];
    struct arrivals arrivals = {offsets, arrivals_per_period(3e4, 3, 2e9), .burst = 3, .batch = 1};
    double squares = 0;
    assert_int_equal(arrivals.count, 20000);
    arrivals_draw(&arrivals, 3e4, 1);
    for (size_t i = 1; i < arrivals.count; i++)
        squares += pow((offsets[i] - offsets[i - 1]) / 1e5 - 1, 2);
    assert_near(squares / 20000, 1, 0.06);
    assert_int_equal(arrival_due_ns(&arrivals, 3), arrival_due_ns(&arrivals, 5));
    assert_true(arrival_due_ns(&arrivals, 6) > arrival_due_ns(&arrivals, 5));
    assert_int_equal(arrivals_until(&arrivals, 2500000000) - arrivals_until(&arrivals, 500000000),
                     60000);
}

static void neighbours_progress_is_a_share_of_what_they_do_alone(void **state) {
    struct trial_process *process = finished_process();
    struct row row = row_empty();
    process->neighbours.count = 4;
    process->closed.neighbour_steps = 2 * WINDOW / 4;
    row.at[C_CPUS].number = row.at[C_WORK_STEP].number = 2;
    measures_fill(process, &row);
    process->neighbours.count = 0;
    assert_near(row.at[C_NEIGHBOUR_SHARE].number, 0.25, 1e-9);
}

/* A trial of a second, whose threads and neighbours fill two CPUs. */
static unsigned notes_for(double others_ns, double stolen_ns, uint64_t throttled, double speed) {
    struct disturbance disturbance = {
        .after = {1000000000, 0, throttled, {1.6e9 + others_ns, stolen_ns}},
        .cpus = 2,
        .runnable = 4,
        .trial_cpu_ns = 1600000000,
        .speed_ratio = speed};
    return disturbance_notes(&disturbance, &(struct recent_losses){0});
}

/* Counts the trials of 12 ms, in 100, that are called busy. The kernel counts in ticks of 10 ms. */
static int busy_short_trials(double other_cpus) {
    struct recent_losses recent = {0};
    struct disturbance trial = {.cpus = 2, .runnable = 2, .speed_ratio = 1};
    int busy = 0;
    for (int i = 1; i <= 100; i++) {
        trial.before = trial.after;
        trial.after.time_ns += 12000000;
        trial.after.times.busy_ns = 10e6 * floor(i * 12e6 * (1.3 + other_cpus) / 10e6);
        trial.trial_cpu_ns = (uint64_t)(1.3 * 12e6);
        busy += disturbance_notes(&trial, &recent) == 1U << NOTE_BUSY;
    }
    return busy;
}

static void load_is_noticed_even_when_each_trial_is_about_a_tick_long(void **state) {
    assert_int_equal(busy_short_trials(0.05), 0);
    assert_in_range(busy_short_trials(0.67), 80, 100);
}

static void each_disturbance_has_its_note(void **state) {
    assert_int_equal(notes_for(0.1e9, 0.05e9, 0, 1.05), 0);
    assert_int_equal(notes_for(0.4e9, 0, 0, 1), 1U << NOTE_BUSY);
    assert_int_equal(notes_for(0, 0.2e9, 0, 1), 1U << NOTE_STEAL);
    assert_int_equal(notes_for(0, 0, 1, 1), 1U << NOTE_THROTTLED);
    assert_int_equal(notes_for(0, 0, 0, 0.8), 1U << NOTE_DRIFT);
    assert_int_equal(notes_for(0, 0, 0, 1.2), 1U << NOTE_DRIFT);
}

SUITE(cmocka_unit_test(operations_that_were_never_begun_are_open_waits),
      cmocka_unit_test(a_backlog_of_batches_counts_each_operation_once),
      cmocka_unit_test(arrivals_are_poisson_and_come_in_bursts),
      cmocka_unit_test(neighbours_progress_is_a_share_of_what_they_do_alone),
      cmocka_unit_test(each_disturbance_has_its_note),
      cmocka_unit_test(load_is_noticed_even_when_each_trial_is_about_a_tick_long),
      cmocka_unit_test(an_open_wait_is_a_lower_bound_for_its_own_role_only),
      cmocka_unit_test(rates_come_from_the_difference_of_snapshots_over_measured_time),
      cmocka_unit_test(a_wait_still_open_counts_from_the_start_of_the_window));
