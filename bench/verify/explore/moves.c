/* Watches the steps of new moves, and builds the graph of each thread's states. */
#include "verify/explore/moves.h"

#include "system/random.h"
#include "verify/explore/pile.h"

enum { MOST_MOVES = 200000 };

static struct lookup states, moves;
static struct pile memory;
static struct local_state *first_state;
static uint64_t inputs_so_far;

void moves_reset(void) {
    lookup_clear(&states);
    lookup_clear(&moves);
    memory.used = 0;
    first_state = NULL;
}

struct local_state *moves_first_state(void) {
    return first_state;
}

struct local_state *moves_state(uint64_t name) {
    union looked_up *found = lookup_at(&states, name);
    if (found->pointer) return found->pointer;
    struct local_state *state = found->pointer = pile_take(&memory, sizeof *state);
    if (!state) return NULL;
    state->next = first_state;
    return first_state = state;
}

uint64_t moves_name_state(unsigned thread) {
    bool reads_after_sleep = execution.threads[thread].operation->kind == OP_CLOCK &&
                             coarse_clock_has_slept(&path.threads[thread].clock);
    return hash_word(path_fingerprint(thread), 2 * thread + reads_after_sleep) | 1;
}

static void note_step(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    uint64_t input = 2 * operation->result + operation->fails;
    if (operation->kind >= OP_FENCE && operation->kind <= OP_SLEEP) return;
    habits_note_step(thread, operation);
    if (operation->kind <= OP_SWAP) input = hash_memory(input, operation->address, operation->size);
    inputs_so_far = hash_word(inputs_so_far, input) | 1;
}

void moves_begin(void) {
    inputs_so_far = 0;
    execution.on_resume = note_step;
}

uint64_t moves_end(void) {
    execution.on_resume = NULL;
    return inputs_so_far;
}

static bool is_kept(const struct choice_point *point) {
    return point->kept && point->kept->point.choice == point->choice;
}

/* A point is copied again once its choice has changed. */
static bool keep_path(const struct kept_point **last) {
    uint32_t depth = path.depth;
    while (depth > 0 && !is_kept(&path.points[depth - 1])) depth--;
    *last = depth > 0 ? path.points[depth - 1].kept : NULL;
    for (; depth < path.depth; depth++) {
        struct kept_point *kept = pile_take(&memory, sizeof *kept);
        if (!kept) return false;
        *kept = (struct kept_point){*last, depth, path.points[depth]};
        *last = path.points[depth].kept = kept;
    }
    return true;
}

/* Nothing that needs the check of twins.h can be done any longer. */
static void give_up(void) {
    bool rests_on_clocks = path.search->clock_pc && !habits.has_one_clock;
    habits.has_too_many_moves = habits.has_one_clock = true;
    if (rests_on_clocks || rounds_were_probed() || habits.symmetry == SYMMETRY_ASSUMED)
        execution_end(ENDING_RESTART, NULL);
    habits.symmetry = SYMMETRY_REFUTED;
}

void moves_add(uint64_t from, uint64_t to, uint64_t inputs, struct site *clock_site,
               struct move move) {
    if (habits.has_too_many_moves || !inputs) return;
    const uint64_t parts[] = {to, inputs, move.advance_ns, (uintptr_t)move.closing.round,
                              2U * move.closing.kind + move.is_pure};
    union looked_up *is_known = lookup_at(&moves, hash_memory(from, parts, sizeof parts));
    if (is_known->bits) return;
    is_known->bits = true;
    struct local_state *state = moves_state(from);
    struct move *added = pile_take(&memory, sizeof *added);
    move.to = moves_state(to);
    if (!state || !added || !move.to || !keep_path(&move.last_point) || moves.count > MOST_MOVES) {
        give_up();
        return;
    }
    move.number = path.moves;
    move.next = state->moves;
    *added = move;
    state->moves = added;
    state->clock_site = clock_site;
}

/* One more point than the path has makes all of its choices a replay. */
bool moves_replay(const struct move *move, void (*visit)(unsigned thread), bool visits_all) {
    static struct choice_point *points;
    if (!points) points = (void *)map_near(0, (MAX_EVENTS + 2) * sizeof *points);
    struct path searched = path;
    bool is_reordered = execution.first_thread != 0 || execution.goes_backwards;
    for (const struct kept_point *kept = move->last_point; kept; kept = kept->before) {
        points[kept->depth] = kept->point;
        if (is_reordered)
            points[kept->depth].thread = (uint8_t)execution_thread_at(kept->point.thread);
    }
    path.points = points;
    path.point_count = move->last_point ? move->last_point->depth + 2 : 1;
    points[path.point_count - 1] = (struct choice_point){0};
    path.on_visit = visit;
    path.first_visited = visits_all ? 0 : move->number;
    path.last_visited = move->number;
    path.run();
    bool is_reached = path.moves == move->number && execution.ending == ENDING_RESTART;
    path = searched;
    if (execution.ending != ENDING_OUT_OF_TIME) execution.ending = ENDING_NONE;
    execution_check_time();
    return is_reached;
}
