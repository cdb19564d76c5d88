/* Lists the decisions at a choice point, and finds the reads that are worth postponing. */
#include "verify/explore/choices.h"

bool is_choice_point(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    enum operation_kind kind = state->operation->kind;
    if (kind == OP_WAIT) return state->state != THREAD_WOKEN;
    if (kind == OP_OWN) return state->operation->size > 0;
    if (kind == OP_LOAD) return !habits_pass_over(state->operation);
    return kind == OP_WAKE || kind == OP_CLOCK || (kind >= OP_STORE && kind <= OP_SWAP);
}

static bool touches_only_queue(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    return state->operation->kind == OP_WAKE || state->state == THREAD_SLEEPS;
}

bool is_queue_new(const struct operation *operation, uint32_t since) {
    if (operation->kind != OP_WAIT && operation->kind != OP_WAKE) return false;
    const struct location *queue = shadow_queue(operation->address);
    return !queue || queue->written_stamp >= since;
}

bool has_new_write(unsigned thread, uint32_t since) {
    if (is_queue_new(execution.threads[thread].operation, since)) return true;
    if (touches_only_queue(thread) || execution.threads[thread].operation->kind == OP_CLOCK)
        return false;
    const struct location *location = execution_location(thread);
    return !location || location->written_stamp >= since;
}

static bool list_variants(uint64_t variants, struct choices *choices) {
    if (variants > MAX_CANDIDATES) {
        execution_end(ENDING_UNSUPPORTED, "a futex wake has too many sleepers to pick from");
        return false;
    }
    for (uint64_t variant = 0; variant < variants; variant++)
        choices->at[choices->count++] = (struct decision){.variant = variant};
    choices->has_newest = true;
    return true;
}

/* The variant of each is its advance. */
static bool list_clock_choices(const struct site *site, struct choices *choices) {
    for (unsigned i = 0; !habits.has_one_clock && i < site->advance_count; i++)
        choices->at[choices->count++] = (struct decision){.variant = site->advances_ns[i]};
    choices->at[choices->count++] = (struct decision){.variant = CLOCK_LEAP};
    choices->has_newest = true;
    return true;
}

/* The oldest write comes first, so that a futile newest one leads straight on to postponing. */
bool list_choices(unsigned thread, uint32_t since, bool allows_spurious, struct choices *choices) {
    const struct operation *operation = execution.threads[thread].operation;
    bool queue_is_new = is_queue_new(operation, since);
    choices->count = 0;
    choices->location = NULL;
    choices->has_newest = false;
    if (operation->kind == OP_CLOCK) return list_clock_choices(path_site(thread), choices);
    if (operation->kind == OP_OWN) return list_variants(operation->size, choices);
    if (touches_only_queue(thread))
        return list_variants(operation->kind == OP_WAKE ? execution_wake_variants(thread) : 1,
                             choices);
    if (!(choices->location = execution_location(thread))) return false;
    struct event *writes[MAX_CANDIDATES];
    unsigned count = execution_candidates(thread, choices->location, writes, MAX_CANDIDATES);
    if (count == MAX_CANDIDATES) {
        execution_end(ENDING_UNSUPPORTED, "one access has over 255 writes to choose from");
        return false;
    }
    for (unsigned i = count; i-- > 0;) {
        bool matches = execution_value(operation, writes[i]) == operation->expected;
        bool would_write = operation->kind == OP_STORE || operation->kind == OP_UPDATE ||
                           (operation->kind == OP_SWAP && matches);
        if (writes[i]->stamp < since && !(queue_is_new && matches)) continue;
        if ((would_write && graph_is_taken(writes[i])) || (operation->retries && !matches))
            continue;
        choices->at[choices->count++] = (struct decision){.write = writes[i]};
        choices->has_newest = i == 0;
    }
    for (unsigned i = 0; allows_spurious && operation->is_weak && i < count; i++)
        if (writes[i]->stamp >= since &&
            execution_value(operation, writes[i]) == operation->expected)
            choices->at[choices->count++] = (struct decision){.write = writes[i], .spurious = true};
    if (!allows_spurious || operation->kind != OP_WAIT || since != 0) return true;
    choices->at[choices->count++] = (struct decision){.spurious = true};
    if (operation->is_interruptible)
        choices->at[choices->count++] = (struct decision){.spurious = true, .variant = 1};
    return true;
}

bool was_free_before(const struct event *write, uint32_t stamp) {
    return (write->stamp < stamp || !write->older) &&
           !(graph_is_taken(write) && write->newer->stamp < stamp);
}

/* Only the first write after a read matters, since later ones are found once it is postponed. A
 * read-modify-write can be that one only by taking a write that was free for it before the read. */
static bool could_write_first(const struct operation *operation, const struct location *location,
                              uint32_t since, uint32_t stamp) {
    if (operation->kind == OP_WAIT) return false;
    if (operation->kind != OP_SWAP && since == 0) return true;
    for (const struct event *write = location->newest; write; write = write->older) {
        if (!was_free_before(write, stamp) || write->stamp < since) continue;
        if (operation->kind != OP_SWAP || execution_value(operation, write) == operation->expected)
            return true;
    }
    return false;
}

void note_possible_write(struct choice_point *points, uint32_t count, struct location *location,
                         uint32_t since) {
    const struct choice_point *last = &points[count - 1];
    const struct operation *operation = execution.threads[last->thread].operation;
    const struct vector_clock *depends_on = &graph.threads[last->thread].depends_on;
    if (operation->kind == OP_LOAD) return;
    for (struct choice_point *point = points; point < last; point++) {
        if (!awaits_writer(point) || point->thread == last->thread ||
            depends_on->at[point->thread] > point->tick)
            continue;
        point->may_postpone = (last->queue && point->queue == last->queue) ||
                              (last->word && point->word == last->word &&
                               could_write_first(operation, location, since, point->stamp));
    }
}
