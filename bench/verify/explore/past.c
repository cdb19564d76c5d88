/* Numbers the clocks in an order that does not depend on the past, and keeps sets of them as bits.
 */
#include "verify/explore/past.h"

#include "system/random.h"
#include "verify/explore/habits.h"
#include "verify/explore/memory/seq_cst.h"

enum { MOST_CLOCKS = 128, MOST_TICKS = PAST_MOST_EVENTS, MOST_LOCATIONS = 256 };
typedef __uint128_t clocks;

static struct {
    const struct outlook *outlooks;
    unsigned clock_count;
    /* The first are of happens-before, and the second those of the threads that can go on. */
    clocks ordering, leaders[MAX_TRACKED_THREADS], all_leaders;
    clocks by_tick[MAX_TRACKED_THREADS][MOST_TICKS + 2];

    struct place {
        struct location *location;
        const struct event *oldest; /* No thread can read or follow a write before this one. */
    } places[MOST_LOCATIONS];
    unsigned place_count;
} past;

static clocks add_clock(const struct vector_clock *clock) {
    if (past.clock_count++ >= MOST_CLOCKS) return 0;
    clocks bit = (clocks)1 << (past.clock_count - 1);
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        past.by_tick[thread][clock->at[thread]] |= bit;
    return bit;
}

static void add_clocks(const struct vector_clock *ordering, const struct vector_clock *depends_on) {
    past.ordering |= add_clock(ordering);
    if (habits.frees || habits.shares_stacks) add_clock(depends_on);
}

/* A program's thread that has ended may yet be joined. */
static void add_clocks_of_thread(unsigned thread) {
    const struct graph_thread *state = &graph.threads[thread];
    const struct outlook *outlook = &past.outlooks[thread];
    past.leaders[thread] = 0;
    if (outlook->has_ended && !execution.subject->is_program) return;
    clocks before = past.ordering;
    add_clocks(&state->happens_before, &state->depends_on);
    if (outlook->has_ended) return;
    if (!outlook->is_led) past.all_leaders |= past.leaders[thread] = past.ordering & ~before;
    struct vector_clock after_fence = state->happens_before;
    clock_join(&after_fence, &state->awaiting_fence);
    past.ordering |= add_clock(&after_fence);
    past.ordering |= add_clock(&state->fence_released);
    if (!habits.has_seq_cst_access) return;
    const struct event *elsewhere = state->last ? state->last->previous_elsewhere : NULL;
    past.ordering |= add_clock(elsewhere ? &elsewhere->happens_before : &(struct vector_clock){0});
}

static const struct event *oldest_needed(const struct location *location) {
    const struct event *oldest = location->newest;
    for (unsigned thread = 0; thread < execution.thread_count && oldest->older; thread++) {
        const struct outlook *outlook = &past.outlooks[thread];
        if (outlook->has_ended || outlook->is_led) continue;
        bool waits_here = outlook->word == location->address && !outlook->may_read_older;
        uint32_t since = waits_here ? outlook->since : 0;
        for (const struct event *write = location->newest; write; write = write->older) {
            if (write->stamp >= since && write->position < oldest->position) oldest = write;
            if (graph_has_seen(thread, write)) break;
        }
    }
    return oldest;
}

static bool find_places(void) {
    struct location *locations[MOST_LOCATIONS];
    past.place_count = shadow_locations(locations, MOST_LOCATIONS);
    if (past.place_count > MOST_LOCATIONS) return false;
    for (unsigned i = 0; i < past.place_count; i++) {
        unsigned at = i;
        for (; at > 0 && past.places[at - 1].location->address > locations[i]->address; at--)
            past.places[at] = past.places[at - 1];
        past.places[at] = (struct place){locations[i], oldest_needed(locations[i])};
    }
    return true;
}

static bool find_clocks(void) {
    past.clock_count = 0;
    past.ordering = past.all_leaders = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        if (graph.ticks[thread] > MOST_TICKS) return false;
        memset(past.by_tick[thread], 0, ((size_t)graph.ticks[thread] + 2) * sizeof(clocks));
    }
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        add_clocks_of_thread(thread);
    for (const struct place *place = past.places; place < past.places + past.place_count; place++)
        for (const struct event *write = place->oldest; write; write = write->newer)
            if (write->older) add_clocks(&write->released, &write->depends_on);
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        for (int32_t tick = graph.ticks[thread]; tick-- > 0;)
            past.by_tick[thread][tick] |= past.by_tick[thread][tick + 1];
    return past.clock_count <= MOST_CLOCKS;
}

static clocks knowers_of_set(const struct vector_clock *set) {
    clocks knowers = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (set->at[thread] <= graph.ticks[thread])
            knowers |= past.by_tick[thread][set->at[thread]];
    return knowers & past.ordering;
}

/* Once every leader knows, so will every later event. */
static uint64_t hash_of(clocks knowers) {
    if ((knowers & past.all_leaders) == past.all_leaders) return 0;
    return hash_word(hash_word(HASH_START, (uint64_t)knowers), (uint64_t)(knowers >> 64));
}

static uint64_t hash_of_step(unsigned thread, int32_t tick, clocks among) {
    uint64_t hash = hash_of((past.by_tick[thread][tick] & among) | past.leaders[thread]);
    return hash ? hash_word(hash, thread) : 0;
}

uint64_t past_knowers(unsigned thread, int32_t tick) {
    return hash_of_step(thread, tick, past.ordering);
}

uint64_t past_witnesses(unsigned thread, int32_t tick) {
    return hash_of_step(thread, tick, ~(clocks)0);
}

/* The threads that wait for a new write, and for which this is one. */
static uint64_t threads_awaiting(const struct event *write) {
    uint64_t threads = 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct outlook *outlook = &past.outlooks[thread];
        if (outlook->word == write->location->address && write->stamp >= outlook->since)
            threads |= 1U << thread;
    }
    return threads;
}

/* A location that has only been read is as good as one that nobody has touched. */
static uint64_t with_writes(uint64_t hash, const struct place *place) {
    const struct location *location = place->location;
    if (!location->newest->older) return hash;
    hash = hash_word(hash, (uintptr_t)location->address);
    hash = hash_word(hash, location->size << 8 | (location->is_held ? location->holder + 1U : 0));
    clocks have_seen = 0;
    for (const struct event *write = location->newest; write; write = write->older) {
        hash = hash_word(hash_word(hash, (uint64_t)write->value), (uint64_t)(write->value >> 64));
        hash = hash_word(hash, threads_awaiting(write) << 1 | !write->older);
        if (write == place->oldest) break;
        have_seen |= knowers_of_set(&write->seen_by);
        hash = hash_word(hash_word(hash, hash_of(have_seen)), write->source != NULL);
    }
    return hash;
}

/* Later accesses all rank above what lies before the oldest write that is needed. */
static uint64_t rank_from(const struct place *place, uint32_t rank) {
    uint32_t lowest = 2 * place->oldest->position;
    return rank == UINT32_MAX ? rank : rank < lowest ? 0 : rank - lowest;
}

static uint64_t with_reached_accesses(uint64_t hash, const struct seq_cst_reach *reach) {
    hash = hash_word(hash, hash_of(knowers_of_set(&reach->moved_on)));
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct event *last = graph.threads[thread].last;
        int32_t first = reach->reached.at[thread];
        if (past.outlooks[thread].has_ended || first == INT32_MAX) continue;
        bool has_moved_on = last->previous_elsewhere && first <= last->previous_elsewhere->tick;
        hash = hash_word(hash, 2 * thread + has_moved_on);
    }
    return hash;
}

static uint64_t with_reach(uint64_t hash, const struct seq_cst_reach *reach) {
    hash = hash_word(hash, hash_of(knowers_of_set(&reach->fences)));
    hash = hash_word(
        hash, hash_of(knowers_of_set(&reach->reached) | knowers_of_set(&reach->lead_to_fence)));
    for (const struct place *place = past.places; place < past.places + past.place_count; place++) {
        const struct location *location = place->location;
        if (location->search != reach->number ||
            (location->lowest_after_fence & location->lowest_reached) == UINT32_MAX)
            continue;
        hash = hash_word(hash, (uintptr_t)location->address);
        hash = hash_word(hash, rank_from(place, location->lowest_after_fence) << 32 |
                                   rank_from(place, location->lowest_reached));
        hash = hash_word(hash, hash_of(knowers_of_set(&location->reached)));
    }
    return habits.has_seq_cst_access ? with_reached_accesses(hash, reach) : hash;
}

/* A cycle of sequentially consistent events can enter the past only at an access that misses some
 * write. So it is enough to know, for each write that can be missed, where the cycle can leave. */
static uint64_t with_ways_through(uint64_t hash, const struct place *place, bool is_after_fence) {
    if (place->oldest == place->location->newest) return hash;
    seq_cst_begin_reach();
    for (const struct event *write = place->location->newest; write != place->oldest;) {
        write = write->older;
        hash = with_reach(hash, seq_cst_reach_past(write, is_after_fence));
    }
    return hash;
}

static bool has_seq_cst_fence(void) {
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (graph.seq_cst_fences.at[thread] != INT32_MAX) return true;
    return false;
}

static uint64_t with_seq_cst_order(uint64_t hash) {
    if (!habits.has_seq_cst_access && !has_seq_cst_fence()) return hash;
    for (const struct place *place = past.places; place < past.places + past.place_count; place++) {
        hash = with_ways_through(hash, place, true);
        if (habits.has_seq_cst_access) hash = with_ways_through(hash, place, false);
    }
    for (unsigned thread = 0; habits.has_seq_cst_access && thread < execution.thread_count;
         thread++) {
        const struct graph_thread *state = &graph.threads[thread];
        bool stays = !past.outlooks[thread].has_ended && !state->made_plain_access && state->last &&
                     state->last->location;
        hash = hash_word(hash, stays ? (uintptr_t)state->last->location->address : 0);
    }
    return hash;
}

bool past_begin(const struct outlook *outlooks, uint64_t *hash) {
    past.outlooks = outlooks;
    if (!find_places() || !find_clocks()) return false;
    *hash =
        hash_word(*hash, habits.has_seq_cst_access + 2U * (habits.frees || habits.shares_stacks));
    for (unsigned i = 0; i < past.place_count; i++) *hash = with_writes(*hash, &past.places[i]);
    *hash = with_seq_cst_order(*hash);
    return true;
}
