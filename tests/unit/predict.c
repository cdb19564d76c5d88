/* The parts of `simulate` that run no lock: machine files, the order of events, the cost of a cache
 * line, and the shape of a host. */
#include "predict/caches.h"
#include "predict/host.h"
#include "predict/run_queue.h"
#include "record/machine_range.h"
#include "system/random.h"
#include "unit.h"

#include <stdlib.h>

enum { TRANSFER_PS = 100000, FAR_PS = 900000, READER_PS = 60000, MOST_ANSWERS = 8 };

static const char TWO_NODES[] =
    "name = two # a comment\nnodes=2\n\tcaches_per_node\t=\t1\t# after tabs\n"
    "cores_per_cache = 70\nthreads_per_core = 2\n\natomic = 7.5ns\n"
    "transfer = 100\ntransfer_across_nodes = 0.9us\nextra_reader = 60ns\n"
    "keep = 0.1ns\npause = 1\nsystem_call = 1\nwake_call = 1\n"
    "wake_up = 1ms\r\n";

static struct machine_model parsed(const char *content) {
    struct machine_model model;
    struct error error;
    assert_true(machine_model_parse(content, &model, &error));
    return model;
}

static void a_machine_file_survives_being_written_and_read(void **state) {
    struct machine_model model = parsed(TWO_NODES), again = parsed(machine_model_text(&model));
    assert_int_equal(machine_model_cpus(&model), 280);
    assert_near(model.cost_ns[COST_ATOMIC], 7.5, 0);
    assert_near(model.cost_ns[COST_TRANSFER_ACROSS_NODES], 900, 0);
    assert_near(model.cost_ns[COST_WAKE_UP], 1e6, 0);
    assert_string_equal(machine_model_label(&again), machine_model_label(&model));
    assert_null(again.assumed);
    again = parsed(text("%sassumed = keep,pause ,keep", TWO_NODES));
    assert_string_equal(parsed(machine_model_text(&again)).assumed,
                        "keep, pause, context_switch, time_slice");
    again = parsed(text("\xef\xbb\xbf%s", TWO_NODES));
    assert_string_equal(machine_model_label(&again), machine_model_label(&model));
}

static void a_bad_machine_file_is_refused_with_its_line(void **state) {
    const char *cases[][2] = {
        {text("%stransfr = 1", TWO_NODES), "line 16: there is no key 'transfr'; did you mean"},
        {text("%skeep = 2", TWO_NODES), "keep is given twice"},
        {text("%skeep 2", TWO_NODES), "expected 'key = value'"},
        {"transfer = 0", "line 1: transfer"},
        {"transfer = -3ns", "line 1: transfer"},
        {"transfer = 3msns", "line 1: transfer"},
        {"transfer =", "line 1: transfer"},
        {"nodes = 1.5", "line 1: nodes"},
        {"assumed = pause, wakeup", "not 'wakeup'; did you mean 'wake_up'"},
        {"assumed =", "line 1: assumed takes costs"},
        {"name = a,b", "a machine's name has"},
        {"", "it does not give name, nodes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct machine_model model;
        struct error error;
        assert_false(machine_model_parse(cases[i][0], &model, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

static void only_an_unchanged_builtin_machine_has_its_bare_name(void **state) {
    struct words names = machine_model_builtin_names();
    assert_int_equal(names.count, 8);
    for (size_t i = 0; i < names.count; i++) {
        struct machine_model model;
        struct error error;
        assert_true(machine_model_find(names.at[i], &model, &error));
        assert_string_equal(machine_model_label(&model), names.at[i]);
        assert_true(text_ends_with(model.name, text("-%u", machine_model_cpus(&model))));
        assert_contains(model.assumed, "pause");
        model.cost_ns[COST_KEEP] += 1;
        assert_contains(machine_model_label(&model), text("%s+", names.at[i]));
    }
}

static void a_variant_changes_only_costs_that_are_assumed(void **state) {
    struct machine_model model =
        parsed(text("%scontext_switch = 2us\ntime_slice = 1ms\nassumed = wake_up", TWO_NODES));
    struct words names = machine_model_variants(&model);
    assert_int_equal(names.count, 2);
    struct machine_model fast = machine_model_varied(&model, names.at[0]),
                         slow = machine_model_varied(&model, names.at[1]);
    assert_true(fast.cost_ns[COST_WAKE_UP] < 1e6 && slow.cost_ns[COST_WAKE_UP] > 1e6);
    slow.cost_ns[COST_WAKE_UP] = 1e6;
    assert_memory_equal(slow.cost_ns, model.cost_ns, sizeof model.cost_ns);
    model.assumed = "none";
    assert_int_equal(machine_model_variants(&model).count, 0);
}

/* Tasks run for random times, and now and then one leaves and comes back. */
static void a_run_queue_serves_all_alike(void **state) {
    enum { TASKS = 5, SLICE = 1000 };
    struct share shares[TASKS] = {0};
    int64_t ran[TASKS] = {0};
    struct run_queue queue;
    uint64_t random = 1;
    run_queue_init(&queue);
    for (size_t i = 0; i < TASKS; i++) run_queue_add(&queue, &shares[i], 0, SLICE);
    for (unsigned turn = 0; turn < 1000; turn++) {
        struct share *next = run_queue_next(&queue);
        int64_t length = 1 + random_below(&random, next == shares ? SLICE / 4 : SLICE);
        run_queue_serve(&queue, next, length);
        ran[next - shares] += length;
        next->deadline = next->served + SLICE;
        if (turn % 3) continue;
        run_queue_remove(&queue, next, 2 * (int64_t)SLICE);
        run_queue_add(&queue, next, 0, SLICE);
    }
    for (size_t i = 1; i < TASKS; i++) assert_near((double)ran[i], (double)ran[0], 2 * SLICE);
}

static void events_come_by_time_and_then_in_the_order_of_adding(void **state) {
    struct events events = {0};
    struct event_due last = {0};
    uint64_t random = 1;
    for (unsigned i = 0; i < 3000; i++) {
        if (i < 2000) events_add(&events, last.time + random_below(&random, 20), NULL, 0);
        if (i % 2 == 0 && i < 2000) continue;
        struct event_due event = events_take(&events);
        assert_true(event.time > last.time ||
                    (event.time == last.time && event.number > last.number));
        last = event;
    }
    assert_int_equal(events_next_time(&events), END_OF_TIME);
}

/* The answers to some requests for one line, in the order in which they were given. */
static struct answers {
    unsigned count, threads[MOST_ANSWERS];
    int64_t times[MOST_ANSWERS];
    uint64_t transfers;
} answers;

static void note_answer(const struct line_request *request, struct cache_line *line, int64_t time,
                        bool granted) {
    answers.threads[answers.count] = request->thread;
    answers.times[answers.count++] = time;
}

static void note_move(const struct line_request *request, struct cache_line *line, int64_t time) {
    answers.transfers++;
}

/* Core 0 owns the line at first. Cores from 70 on are in the other node. */
static void serve(struct line_request *requests, unsigned count) {
    struct machine_model model = parsed(TWO_NODES);
    struct events events = {0};
    struct caches caches;
    caches_init(&caches, &model, &events, (struct cache_listener){note_answer, note_move}, 1);
    struct cache_line *line = caches_add(&caches, 4096, 0);
    answers = (struct answers){0};
    for (unsigned i = 0; i < count; i++) {
        requests[i].thread = i;
        assert_false(line_allows(line, requests[i].core, requests[i].writes));
        caches_request(&caches, line, &requests[i]);
    }
    while (events.count) {
        struct event_due event = events_take(&events);
        caches_serve(&caches, event.line, event.time);
    }
    assert_int_equal(answers.count, count);
}

#define assert_varies_around(value, mean) assert_near((double)(value), mean, 0.251 * (mean))

static void writers_take_turns_and_readers_overlap(void **state) {
    serve((struct line_request[]){{.core = 1, .writes = true}, {.core = 65, .writes = true}}, 2);
    assert_varies_around(answers.times[0], TRANSFER_PS);
    assert_varies_around(answers.times[1] - answers.times[0], TRANSFER_PS);
    serve((struct line_request[]){{.core = 1}, {.core = 2}, {.core = 3, .writes = true}}, 3);
    assert_int_equal(answers.times[1] - answers.times[0], READER_PS);
    assert_varies_around(answers.times[2] - answers.times[1], TRANSFER_PS);
}

static void a_writer_must_reach_the_farthest_holder(void **state) {
    serve((struct line_request[]){{.core = 70}, {.core = 1, .writes = true}}, 2);
    assert_varies_around(answers.times[0], FAR_PS);
    assert_true(answers.times[1] - answers.times[0] > 2 * TRANSFER_PS);
}

static void a_line_serves_those_waiting_in_a_node_before_it_leaves(void **state) {
    struct line_request requests[] = {
        {.core = 139, .writes = true}, {.core = 1, .writes = true}, {.core = 70, .writes = true}};
    serve(requests, 3);
    assert_memory_equal(answers.threads, ((unsigned[]){0, 2, 1}), 3 * sizeof(unsigned));
}

static void one_transfer_serves_both_threads_of_a_core(void **state) {
    serve((struct line_request[]){{.core = 1, .writes = true}, {.core = 2}, {.core = 2}}, 3);
    assert_int_equal(answers.transfers, 2);
    assert_int_equal(answers.times[1], answers.times[2]);
}

static struct host_shape shape_of(const char *topology, unsigned cpus) {
    struct cpu_list usable = {0};
    struct host_shape host;
    struct error error;
    for (unsigned cpu = 0; cpu < cpus; cpu++) cpu_list_add(&usable, cpu);
    setenv("HWLOC_SYNTHETIC", topology, true);
    bool ok = host_shape_read(usable, &host, &error);
    unsetenv("HWLOC_SYNTHETIC");
    assert_true(ok);
    return host;
}

static void a_host_is_split_into_nodes_caches_and_cores(void **state) {
    struct host_shape host = shape_of("package:2 l3:3 core:4 pu:2", 48);
    assert_memory_equal(host.shape, ((unsigned[]){2, 3, 4, 2}), sizeof host.shape);
    assert_false(host.is_uneven);
    assert_memory_equal(host.same_cache.at, ((unsigned[]){0, 2, 4, 6}), 4 * sizeof(unsigned));
    assert_memory_equal(host.same_node.at, ((unsigned[]){0, 8, 16}), 3 * sizeof(unsigned));
    assert_memory_equal(host.nodes.at, ((unsigned[]){0, 24}), 2 * sizeof(unsigned));
    host = shape_of("package:1 numa:2 l3:1 core:4 pu:1", 7);
    assert_memory_equal(host.shape, ((unsigned[]){2, 1, 3, 1}), sizeof host.shape);
    assert_true(host.is_uneven);
}

SUITE(cmocka_unit_test(a_machine_file_survives_being_written_and_read),
      cmocka_unit_test(a_bad_machine_file_is_refused_with_its_line),
      cmocka_unit_test(only_an_unchanged_builtin_machine_has_its_bare_name),
      cmocka_unit_test(a_variant_changes_only_costs_that_are_assumed),
      cmocka_unit_test(a_run_queue_serves_all_alike),
      cmocka_unit_test(events_come_by_time_and_then_in_the_order_of_adding),
      cmocka_unit_test(writers_take_turns_and_readers_overlap),
      cmocka_unit_test(a_writer_must_reach_the_farthest_holder),
      cmocka_unit_test(a_line_serves_those_waiting_in_a_node_before_it_leaves),
      cmocka_unit_test(one_transfer_serves_both_threads_of_a_core),
      cmocka_unit_test(a_host_is_split_into_nodes_caches_and_cores));
