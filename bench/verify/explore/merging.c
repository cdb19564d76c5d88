/* Hashes all that the rest of a search depends on: memory, threads, the past, and its own state.
 *
 * A key leaves out what the code's habits make irrelevant. So a state is only remembered if nothing
 * was discovered between the making of its key and the end of the search from it. */
#include "verify/explore/merging.h"

#include "simulator/images.h"
#include "simulator/lasting_state.h"
#include "system/lookup.h"
#include "system/random.h"
#include "verify/explore/choices.h"
#include "verify/explore/heap_faults.h"
#include "verify/explore/past.h"
#include "verify/explore/pile.h"
#include "verify/explore/stack_faults.h"

enum { MOST_HASHED_BYTES = 1 << 20, MOST_HASHED_WORDS = 2048 };
/* A key costs as much as a short execution, so none are made once too few have led to a merge. */
enum { FIRST_KEYS = 30000, KEYS_PER_MERGE = 12 };

/* What was covered from a state can rest on rounds that began before it. Then it holds only after
 * the same last steps of their threads. */
struct known_state {
    const struct known_state *with_same_key;
    uint64_t executions, last_steps;
    struct writers writers;
    uint8_t step_counts[MAX_TRACKED_THREADS];
};

static struct lookup states, targets;
static struct pile state_memory;
static uint64_t key, keys_left;
static size_t hashed_bytes;

void merging_reset(void) {
    lookup_clear(&states);
    lookup_clear(&targets);
    state_memory.used = 0;
    keys_left = FIRST_KEYS;
}

void merging_spoil_path(void) {
    habits.discoveries++;
}

static void add(uint64_t word) {
    key = hash_word(key, word);
}

static void add_memory(const void *start, size_t bytes) {
    hashed_bytes += bytes;
    if (hashed_bytes <= MOST_HASHED_BYTES) key = hash_memory(key + (uintptr_t)start, start, bytes);
}

static bool could_race(const struct access *access, unsigned habit) {
    if (!(habit & WORD_SHARED)) return false;
    if (access->kind == OP_WRITE) return true;
    if (access->kind == OP_READ) habit &= ~(unsigned)(WORD_READ | WORD_LOADED);
    if (access->kind != OP_READ) habit &= ~(unsigned)(WORD_LOADED | WORD_STORED);
    if (access->kind == OP_LOAD) habit &= ~(unsigned)WORD_READ;
    return habit & (WORD_READ | WORD_WRITTEN | WORD_STORED | WORD_FREED);
}

/* The accesses come in any order, so their hashes are summed. Junk that was written is not unset.
 */
static void add_access(const struct access *access, const char *word, uint8_t bytes) {
    bool is_plain = access->kind <= OP_WRITE;
    bool reads = access->kind == OP_READ || access->kind == OP_LOAD;
    uint64_t hash = 0;
    if (access->kind == OP_FREE)
        hash = 1;
    else if (could_race(access, habits_of_word(word)))
        hash = (is_plain ? past_knowers : past_witnesses)(access->thread, access->tick);
    if (!reads && heap_holds_junk(word + __builtin_ctz(bytes))) hash += 2;
    if (hash)
        key += mix_bits(hash_word(hash, (uintptr_t)word) + bytes * 4U + is_plain * 2U + reads);
}

static void add_postponement(unsigned thread) {
    const struct searched_thread *searched = &path.threads[thread];
    const struct choice_point *last = &path.points[searched->last_point];
    add(has_new_write(thread, searched->since) + 2U * last->has_futile_value);
    add(last->has_futile_value && last->loop_start == searched->last_point);
    add((uint64_t)last->futile_value);
    add((uint64_t)(last->futile_value >> 64));
    if (last->queue) add(is_queue_new(execution.threads[thread].operation, searched->since));
}

/* The stack of a program's main thread outlives its exit. Unless the code does more with times than
 * compare them, it does not matter how often its clock has leapt. */
static struct outlook add_thread(unsigned thread) {
    const struct execution_thread *running = &execution.threads[thread];
    const struct searched_thread *searched = &path.threads[thread];
    const struct operation *operation = running->operation;
    struct outlook outlook = {running->state == THREAD_ENDED};
    add(running->state + 4U * searched->stop + 16U * (searched->since != 0) +
        32U * searched->has_begun);
    if (outlook.has_ended && (!execution.subject->is_program || operation->kind == OP_END))
        return outlook;
    add(fiber_shape(thread));
    add(path_fingerprint(thread));
    add(coarse_clock_time_until(&searched->clock, searched->clock.slept_until_ns));
    if (operation->kind == OP_WAIT && operation->deadline_ns != NEVER)
        add(coarse_clock_time_until(&searched->clock, operation->deadline_ns));
    if (habits.has_one_clock) {
        add(fiber_fingerprint(thread));
        add(searched->clock.now_ns);
    }
    if (outlook.has_ended) return outlook;
    if (searched->since) add_postponement(thread);
    outlook.is_led = running->state == THREAD_SLEEPS ? operation->deadline_ns == NEVER
                                                     : !execution_can_step(thread);
    if (searched->since && running->state == THREAD_RUNS) {
        outlook.word = path.points[searched->last_point].word;
        outlook.since = searched->since;
        outlook.may_read_older = operation->kind == OP_WAIT;
    }
    return outlook;
}

static uint64_t key_of_state(unsigned current) {
    struct outlook outlooks[MAX_TRACKED_THREADS];
    key = hash_word(HASH_START, 4 * current + 2U * path.used_spurious + execution.exited);
    hashed_bytes = 0;
    if (graph.count > PAST_MOST_EVENTS || shadow_word_count() > MOST_HASHED_WORDS) return 0;
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        outlooks[thread] = add_thread(thread);
    if (execution.ending || !past_begin(outlooks, &key)) return 0;
    shadow_visit_accesses(add_access);
    add(heap_digest());
    if (habits.shares_stacks) add(stack_digest());
    if (execution.subject->digest) add(execution.subject->digest());
    simulator_visit_state(execution.thread_count, add_memory);
    return hashed_bytes <= MOST_HASHED_BYTES ? key : 0;
}

static uint8_t target_of(const void *address, bool is_queue) {
    union looked_up *target = lookup_at(&targets, 2 * (uintptr_t)address + is_queue);
    if (!target->bits) target->bits = targets.count;
    return target->bits % TARGETS;
}

static unsigned bit_of_value(const char *word, memory_value value) {
    return (uint8_t)hash_word(hash_word((uintptr_t)word, (uint64_t)value), (uint64_t)(value >> 64));
}

static void note_own_write(struct choice_point *point) {
    struct writers *writers = &point->writers;
    uint16_t writer = (uint16_t)(1U << point->thread);
    if (point->queue) {
        writers->writing[point->queue_target] = writer;
    } else if (point->kind == OP_SWAP && point->location->size == point->size) {
        unsigned bit =
            bit_of_value(point->word, execution.threads[point->thread].operation->expected);
        writers->swapping[point->word_target] = writer;
        writers->expected[bit / 64] = UINT64_C(1) << bit % 64;
    } else if (point->word && point->kind != OP_LOAD) {
        writers->writing[point->word_target] = writer;
    }
}

/* Whether one of the swaps may expect a write that was free for it before the point. */
static bool could_swap_first(const struct writers *writers, const struct choice_point *point) {
    for (const struct event *write = point->location->newest; write; write = write->older) {
        unsigned bit = bit_of_value(point->word, write->value);
        if (was_free_before(write, point->stamp) && writers->expected[bit / 64] >> bit % 64 & 1)
            return true;
    }
    return false;
}

/* Of these threads, one may write without depending on the point. */
static bool any_is_independent(unsigned threads, const struct choice_point *point) {
    for (threads &= ~(1U << point->thread); threads; threads &= threads - 1) {
        unsigned writer = (unsigned)__builtin_ctz(threads);
        if (writer >= execution.thread_count ||
            graph.threads[writer].depends_on.at[point->thread] <= point->tick)
            return true;
    }
    return false;
}

/* This stands in for note_possible_write. It errs towards postponing, which repeats no execution.
 */
static void allow_for_writers(const struct writers *writers) {
    for (struct choice_point *point = path.points; point < path.points + path.depth; point++) {
        if (!awaits_writer(point)) continue;
        point->may_postpone =
            (point->queue && any_is_independent(writers->writing[point->queue_target], point)) ||
            (point->word && (any_is_independent(writers->writing[point->word_target], point) ||
                             (any_is_independent(writers->swapping[point->word_target], point) &&
                              could_swap_first(writers, point))));
    }
}

static void add_start(struct round_starts *starts, unsigned thread, uint32_t start) {
    uint32_t *earliest = &starts->of_thread[thread];
    if (start && (!*earliest || start < *earliest)) *earliest = start;
}

void merging_note_round(unsigned thread, uint32_t start) {
    add_start(&path.points[path.depth - 1].round_starts, thread, start + 1);
}

static uint64_t with_step(uint64_t hash, const struct choice_point *step) {
    hash = hash_word(hash, step->fingerprint + step->is_fleeting);
    return hash_word(hash_word(hash, (uint64_t)step->value), (uint64_t)(step->value >> 64));
}

/* This also finds where the last steps begin. */
static bool has_last_steps(const struct known_state *known, struct round_starts *starts) {
    uint64_t hash = HASH_START;
    *starts = (struct round_starts){0};
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        unsigned left = known->step_counts[thread];
        for (uint32_t i = path.depth; left > 0 && i-- > path.threads[thread].pure_start;) {
            if (!is_step_of(&path.points[i], thread)) continue;
            hash = with_step(hash, &path.points[i]);
            starts->of_thread[thread] = i + 1;
            left--;
        }
        if (left > 0) return false;
    }
    return hash == known->last_steps;
}

/* Returns false if there are too many. */
static bool note_last_steps(const struct choice_point *point, struct known_state *known) {
    known->last_steps = HASH_START;
    for (unsigned thread = 0; thread < MAX_TRACKED_THREADS; thread++) {
        uint32_t start = point->round_starts.of_thread[thread];
        for (uint32_t i = (uint32_t)(point - path.points); start && i-- >= start;) {
            if (!is_step_of(&path.points[i], thread)) continue;
            known->last_steps = with_step(known->last_steps, &path.points[i]);
            if (++known->step_counts[thread] == UINT8_MAX) return false;
        }
    }
    return true;
}

static void hand_up(const struct choice_point *point, const struct writers *writers,
                    const struct round_starts *starts) {
    if (point == path.points) return;
    struct choice_point *parent = &path.points[point - path.points - 1];
    for (size_t i = 0; i < TARGETS; i++) {
        parent->writers.writing[i] |= writers->writing[i];
        parent->writers.swapping[i] |= writers->swapping[i];
    }
    for (size_t i = 0; i < sizeof writers->expected / sizeof *writers->expected; i++)
        parent->writers.expected[i] |= writers->expected[i];
    for (unsigned thread = 0; thread < MAX_TRACKED_THREADS; thread++)
        add_start(&parent->round_starts, thread, starts->of_thread[thread]);
}

/* A postponed operation that is tried again has hardly ever come to a known state. */
bool merging_arrive(struct choice_point *point) {
    if (point->word) point->word_target = target_of(point->word, false);
    if (point->queue) point->queue_target = target_of(point->queue, true);
    note_own_write(point);
    if (path.threads[point->thread].since || keys_left == 0) return false;
    keys_left--;
    point->key = key_of_state(point->thread);
    point->discoveries = habits.discoveries;
    point->executions_before = path.search->executions;
    const struct known_state *known = point->key ? lookup_find(&states, point->key).pointer : NULL;
    struct round_starts starts;
    while (known && !has_last_steps(known, &starts)) known = known->with_same_key;
    if (!known) return false;
    keys_left += KEYS_PER_MERGE;
    search_count(path.search, known->executions);
    allow_for_writers(&known->writers);
    hand_up(point, &known->writers, &starts);
    return true;
}

void merging_leave(const struct choice_point *point) {
    struct known_state known = {.executions = path.search->executions - point->executions_before,
                                .writers = point->writers};
    hand_up(point, &point->writers, &point->round_starts);
    if (!point->key || point->discoveries != habits.discoveries || !note_last_steps(point, &known))
        return;
    struct known_state *kept = pile_take(&state_memory, sizeof *kept);
    if (!kept) return;
    union looked_up *first = lookup_at(&states, point->key);
    known.with_same_key = first->pointer;
    *kept = known;
    first->pointer = kept;
}
