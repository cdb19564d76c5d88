/* Turns what a scenario asks of its engine into operations of the simulator. */
#include "verify/explore/simulated_engine.h"

#include "simulator/lasting_state.h"
#include "system/clock.h"
#include "system/random.h"
#include "verify/explore/past.h"
#include "verify/explore/sampler.h"

#include <assert.h>
#include <math.h>

enum { MOST_SHORT_THREADS = 4, FEW_TURNS = 3, MOST_NUMA_NODES = 3, LONGEST_STAY_NS = 200000 };
enum { LEAST_CROWD = 5, MOST_CROWD = 7, CROWD_TURNS = 24 };
enum { CROWD_STAY_NS = 30000, CROWD_REST_NS = 8000, MOST_KEPT = 16 };

struct staged staged;
static const struct staging *staging;
static uint64_t chance;

/* The tick at which each thread last ended a write of an item, and a read. */
static struct item { struct vector_clock written, read; } items[MAX_DATA_ITEMS];
static size_t items_used;

/* What the scenario has cleared is all that it keeps, besides the stage. */
static struct kept {
    const void *start;
    size_t bytes;
} kept[MOST_KEPT];
static size_t kept_count;

static void step(const char *words) {
    fiber_perform(&(struct operation){.kind = OP_OWN, .message = words});
}

/* A search stops here, where the last of the primitive's own locals has died. */
static void note_return(bool succeeded) {
    if (stage->is_fixed)
        fiber_perform(
            &(struct operation){.kind = OP_OWN, .expected = succeeded, .has_returned = true});
}

static void keep(const void *start, size_t bytes) {
    assert(kept_count < MOST_KEPT);
    kept[kept_count++] = (struct kept){start, bytes};
}

static void end_call(bool succeeded) {
    execution.progress++;
    execution.threads[execution.current].wrote = false;
    if (isnan(staged.steps_per_use) && stage->count)
        staged.steps_per_use = (double)sampled_steps() / (double)stage->count;
}

static void wait(atomic_uint *word, unsigned seen) {
    fiber_perform(&(struct operation){.kind = OP_WAIT,
                                      .address = word,
                                      .size = sizeof *word,
                                      .expected = seen,
                                      .deadline_ns = NEVER,
                                      .mask = 1});
}

static void wake(atomic_uint *word, int count) {
    fiber_perform(&(struct operation){
        .kind = OP_WAKE, .address = word, .operand = (unsigned)count, .mask = 1});
}

static void end(const struct error *error) {
    execution_end(error->kind == ERROR_LOCK_FAILED ? ENDING_VIOLATION : ENDING_UNSUPPORTED,
                  text("%s", error->text));
    for (;;) step(NULL);
}

static uint64_t simulated_now_ns(void) {
    return fiber_world.now_ns;
}

static void sleep_ns(uint64_t duration_ns) {
    fiber_perform(
        &(struct operation){.kind = OP_SLEEP, .deadline_ns = fiber_world.now_ns + duration_ns});
}

static uint32_t draw(uint32_t limit) {
    if (stage->is_fixed)
        return (uint32_t)fiber_perform(&(struct operation){.kind = OP_OWN, .size = limit});
    return random_below(&chance, limit);
}

static uint64_t any_timeout_ns(void) {
    if (stage->is_fixed) return 3600 * SECOND;
    return draw_any_length(&chance, LONGEST_STAY_NS);
}

/* In a crowd, a holder stays long enough for the others to queue up, and is soon back. */
static void delay(enum delay which) {
    uint32_t one_in = which == DELAY_BETWEEN ? staging->rests_one_in : staging->lingers_one_in;
    if (!one_in || (which == DELAY_UNTIL_OTHERS_WAIT ? draw(4) == 0 : draw(one_in) != 0)) return;
    if (staging->is_crowded)
        sleep_ns(draw(which == DELAY_BETWEEN ? CROWD_REST_NS : CROWD_STAY_NS));
    else
        sleep_ns(any_timeout_ns());
}

static bool has_time(void) {
    return true;
}

/* If the thread has read nothing that follows from the end of the other's access, it could just as
 * well have begun its own before that. */
static int begin_access(size_t index, bool writes) {
    unsigned thread = execution.current;
    if (execution.memory == MEMORY_UNTRACKED) return NOBODY;
    const struct graph_thread *state = &graph.threads[thread];
    for (unsigned other = 0; other < stage->locks->threads; other++) {
        struct access earlier = {.thread = (uint8_t)other, .tick = items[index].written.at[other]};
        if (writes && items[index].read.at[other] > earlier.tick)
            earlier.tick = items[index].read.at[other];
        if (other == thread || state->happens_before.at[other] >= earlier.tick) continue;
        if (state->depends_on.at[other] < earlier.tick) return (int)other;
        const char *item = stage->scenario.name_item ? stage->scenario.name_item(index) : NULL;
        execution_end_in_race(ENDING_RACE,
                              (struct race){earlier, {.thread = (uint8_t)thread}, .item = item});
        for (;;) step(NULL);
    }
    return NOBODY;
}

static void end_access(size_t index, bool writes) {
    if (execution.memory == MEMORY_UNTRACKED) return;
    struct vector_clock *ended = writes ? &items[index].written : &items[index].read;
    ended->at[execution.current] = graph_plain_access(execution.current);
    if (index >= items_used) items_used = index + 1;
}

static uint64_t load(_Atomic uint64_t *word) {
    return fiber_perform(
        &(struct operation){.kind = OP_LOAD, .address = word, .size = sizeof *word});
}

static void store(_Atomic uint64_t *word, uint64_t value) {
    fiber_perform(&(struct operation){
        .kind = OP_STORE, .address = word, .size = sizeof *word, .operand = value});
}

static void free_bytes(void *address, size_t size) {
    fiber_perform(&(struct operation){
        .kind = OP_FREE, .origin = ORIGIN_PLAIN, .address = address, .size = (uint32_t)size});
}

static void free_primitive(void) {
    const struct lock_set *set = stage->locks;
    staged.is_freed = true;
    lock_set_destroy(set);
    free_bytes(lock_at(set, 0), lock_size(&set->lock, set->threads));
    for (unsigned node = 0; set->lock.numa_size && node < set->numa_node_count; node++)
        free_bytes(numa_block_at(set, node, 0), set->lock.numa_size);
}

static void prepare_walk(struct carry_walk *walk, bool each_use_waits) {
    walk->stride = 16;
    walk->real_uses = 1024;
    walk->areas[0] = area_of_locks(stage->locks);
    walk->areas[1].start = library_variables(&walk->areas[1].bytes);
    walk->areas[2].start = heap_outside_arena(&walk->areas[2].bytes);
}

void simulated_engine_begin(const struct lock_set *set, const struct staging *chosen) {
    static const struct engine engine = {step,       end_call,         wait,         wake,
                                         end,        simulated_now_ns, sleep_ns,     delay,
                                         has_time,   any_timeout_ns,   draw,         begin_access,
                                         end_access, free_primitive,   prepare_walk, load,
                                         store,      note_return,      keep};
    static struct stage_state own;
    memset(&own, 0, offsetof(struct stage_state, calls) + set->threads * sizeof *own.calls);
    memset(items, 0, items_used * sizeof *items);
    staged = (struct staged){.steps_per_use = NAN};
    staging = chosen;
    kept_count = 0;
    chance = chosen->random;
    stage = &own;
    own.engine = &engine;
    own.locks = set;
    own.scenario = chosen->scenario;
    own.is_fixed = chosen->is_fixed;
    own.variant = chosen->variant;
    own.turns_vary = !chosen->is_fixed && !chosen->is_crowded;
    own.knows_order = chosen->knows_order;
    own.hang_means = chosen->scenario.hang_means;
}

/* A search uses the calls on the stage only for the words of a finding. */
uint64_t simulated_engine_digest(void) {
    size_t bytes = offsetof(struct stage_state, calls) - offsetof(struct stage_state, flags);
    uint64_t hash = hash_memory(staged.is_freed, stage->flags, bytes);
    for (size_t i = 0; i < kept_count; i++) hash = hash_memory(hash, kept[i].start, kept[i].bytes);
    for (size_t i = 0; i < items_used; i++)
        for (unsigned thread = 0; thread < stage->locks->threads; thread++) {
            uint64_t of_write = past_knowers(thread, items[i].written.at[thread]);
            uint64_t of_read = past_knowers(thread, items[i].read.at[thread]);
            if (of_write || of_read) hash = hash_word(hash_word(hash + i, of_write), of_read);
        }
    return hash;
}

static struct scenario draw_by_weight(struct scenarios scenarios, uint64_t *random) {
    uint32_t total = 0;
    for (size_t i = 0; i < scenarios.count; i++) total += scenarios.at[i].weight;
    const struct scenario *scenario = scenarios.at;
    for (uint32_t left = random_below(random, total); left >= scenario->weight; scenario++)
        left -= scenario->weight;
    return *scenario;
}

static struct scenario draw_simple(struct scenarios scenarios, uint64_t random) {
    size_t drawn = 0;
    for (uint32_t i = 1, candidates = 1; i < scenarios.count; i++)
        if (scenarios.at[i].purposes & FOR_SIMPLE && random_below(&random, ++candidates) == 0)
            drawn = i;
    return scenarios.at[drawn];
}

struct staging staging_draw(struct scenarios scenarios, uint64_t random, bool is_simple) {
    struct staging drawn = {is_simple ? draw_simple(scenarios, ~random)
                                      : draw_by_weight(scenarios, &random)};
    struct scenario *scenario = &drawn.scenario;
    int threads = 2 + (int)random_below(&random, is_simple ? 2 : MOST_SHORT_THREADS - 1);
    if (!scenario->threads) scenario->threads = threads;
    if (!scenario->turns) scenario->turns = is_simple ? 2 : FEW_TURNS;
    drawn.numa_nodes = 1 + random_below(&random, MOST_NUMA_NODES);
    drawn.lingers_one_in = 1 + random_below(&random, 4);
    drawn.rests_one_in = random_below(&random, 4);
    if (scenario->purposes & FOR_CROWDS && !is_simple && random_below(&random, 8) == 0) {
        drawn.is_crowded = true;
        scenario->threads = LEAST_CROWD + (int)random_below(&random, MOST_CROWD - LEAST_CROWD + 1);
        scenario->turns = CROWD_TURNS;
        drawn.lingers_one_in = 1 + random_below(&random, 2);
        drawn.rests_one_in = 1;
    }
    drawn.random = random;
    return drawn;
}
