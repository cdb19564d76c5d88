/* Finds the point at which a round began, and probes each round once. */
#include "verify/explore/rounds.h"

#include "simulator/images.h"
#include "simulator/library.h"
#include "system/random.h"
#include "verify/explore/choices.h"
#include "verify/explore/local_steps.h"
#include "verify/explore/pile.h"

/* Of a round that cannot be repeated, it only matters whether its locals soon settle. */
enum { MOST_REPEATS = 200000, MOST_SETTLING_REPEATS = 64 };

static struct lookup rounds;
static struct pile round_memory, stacks;

void rounds_reset(void) {
    lookup_clear(&rounds);
    round_memory.used = 0;
}

bool rounds_were_probed(void) {
    return rounds.count > 0;
}

void rounds_arrive(struct choice_point *point) {
    size_t count = 0;
    const uint64_t *words = fiber_words(point->thread, &count);
    point->site = path_site(point->thread);
    point->fingerprint = path_fingerprint(point->thread);
    point->shape = fiber_shape(point->thread);
    point->now_ns = path.threads[point->thread].clock.now_ns;
    stacks.used = point > path.points ? point[-1].kept_bytes : 0;
    uint64_t *copy = count <= MOST_STACK_WORDS ? pile_take(&stacks, count * sizeof *words) : NULL;
    point->stack = copy ? memcpy(copy, words, count * sizeof *words) : NULL;
    point->kept_bytes = stacks.used;
}

/* Another thread's write could come just before a store that changes nothing, and make it one that
 * does. The search notices that if the next round makes the same store, as it must if the stores
 * come before anything that the round reads. */
static bool stores_come_first(unsigned thread, uint32_t start) {
    bool has_read = false;
    for (const struct choice_point *point = &path.points[start]; point < path.points + path.depth;
         point++) {
        if (!is_step_of(point, thread)) continue;
        if (point->kind == OP_STORE && has_read) return false;
        has_read |= point->kind != OP_STORE;
    }
    return has_read;
}

static struct closing futile(unsigned thread, uint32_t start, const struct round *round) {
    for (const struct choice_point *point = &path.points[start]; point < path.points + path.depth;
         point++)
        if (is_step_of(point, thread) && point->kind == OP_STORE)
            habits_add_to_word(point->address, WORD_REFILLED);
    return (struct closing){CLOSES_FUTILE, start, round};
}

/* Whether the events since the stamp read what as many events before them did. */
static bool repeats_round_before(const struct event *last, uint32_t stamp) {
    const struct event *earlier = last;
    while (earlier && earlier->stamp >= stamp) earlier = earlier->previous;
    for (; last && last->stamp >= stamp; last = last->previous, earlier = earlier->previous)
        if (!earlier || last->writes || last->source != earlier->source ||
            last->order != earlier->order || last->pc != earlier->pc ||
            last->is_fence != earlier->is_fence)
            return false;
    return true;
}

/* Whether the memory model lets the round be made again and again, with the same values. Then the
 * thread can leap, and the execution is still a real one. */
static bool can_be_repeated(unsigned thread, uint32_t start) {
    const struct event *last = graph.threads[thread].last;
    uint32_t stamp = path.points[start].stamp;
    for (uint32_t i = start; i < path.depth; i++)
        if (is_step_of(&path.points[i], thread) && path.points[i].is_spurious) return false;
    for (const struct event *event = last; event && event->stamp >= stamp;
         event = event->previous) {
        bool is_alone = event == last && (!event->previous || event->previous->stamp < stamp);
        if (!event->source || !(is_alone || (!event->writes && event->order != ORDER_SEQ_CST &&
                                             graph_may_read(thread, event->source))))
            return repeats_round_before(last, stamp);
    }
    return true;
}

/* Returns false as soon as a move differs from the round's. */
static bool repeat(const struct round *round, unsigned thread) {
    for (const struct round_move *move = round->moves; move < round->moves + round->length;
         move++) {
        struct probed probed = probe_pure_move(thread, move->value, move->fails);
        if (probed.is_lost || probed.deeds != move->deeds) return false;
    }
    return true;
}

bool round_is_last(const struct round *round, unsigned thread) {
    uint64_t before = fiber_fingerprint(thread);
    return !repeat(round, thread) || fiber_fingerprint(thread) == before;
}

static bool learn_deeds(struct round *round, unsigned thread) {
    for (struct round_move *move = round->moves; move < round->moves + round->length; move++) {
        struct probed probed = probe_pure_move(thread, move->value, move->fails);
        if (probed.is_lost || probed.has_effect) return false;
        move->deeds = probed.deeds;
    }
    return true;
}

static bool keep_passed(struct round *round, const struct difference *from_head) {
    size_t bytes = difference_bytes(from_head);
    struct passed_state *passed =
        pile_take(&round_memory, offsetof(struct passed_state, from_head) + bytes);
    if (!passed) return false;
    memcpy(&passed->from_head, from_head, bytes);
    passed->next = round->passed;
    round->passed = passed;
    round->repeats++;
    return true;
}

/* Locals that go round in a cycle are found as Brent's algorithm finds one, and count as settled.
 */
static void find_course(struct round *round, unsigned thread, const uint64_t *head, uint32_t most) {
    static struct fiber_image after_first;
    size_t count = 0;
    uint64_t *words = fiber_words(thread, &count), remembered = 0;
    probing.steps_left = MOST_LOCAL_STEPS;
    fiber_save(thread, &after_first);
    difference_subtract(&round->first, words);
    if (!learn_deeds(round, thread)) return;
    fiber_restore(thread, &after_first);
    for (struct difference from_head; round->repeats < most;) {
        uint64_t before = fiber_fingerprint(thread);
        if ((round->repeats & (round->repeats + 1)) == 0) remembered = before;
        if (!difference_between(head, words, count, &from_head) ||
            !difference_between(after_first.words, words, count, &round->rest))
            return;
        if (!repeat(round, thread)) {
            if (probing.steps_left > 0) round->course = COURSE_ENDS;
            return;
        }
        if (fiber_fingerprint(thread) == before || fiber_fingerprint(thread) == remembered) {
            round->course = COURSE_SETTLES;
            return;
        }
        if (!keep_passed(round, &from_head)) return;
    }
}

/* Two calls of one function are no loop, and differ in a return address. */
static bool describe_round(unsigned thread, uint32_t start, struct round *round, uint64_t *key) {
    const struct choice_point *head = &path.points[start];
    size_t count = 0;
    const uint64_t *words = fiber_words(thread, &count);
    if (!head->stack || head->now_ns != path.threads[thread].clock.now_ns ||
        !difference_between(head->stack, words, count, &round->first))
        return false;
    for (const struct change *change = round->first.at;
         change < round->first.at + round->first.count; change++)
        if (library_holds_code(words[change->word]) &&
            library_holds_code(head->stack[change->word]))
            return false;
    round->site = head->site;
    round->head = head->state;
    round->shape = head->shape;
    round->now_ns = fiber_world.now_ns;
    *key = hash_word(head->state, head->fingerprint);
    for (const struct choice_point *point = head; point < path.points + path.depth; point++) {
        if (!is_step_of(point, thread)) continue;
        if (point->kind == OP_WAIT || round->length == MOST_ROUND_MOVES) return false;
        round->moves[round->length++] =
            (struct round_move){point->value, .fails = point->is_spurious};
        *key = hash_word(*key, point->inputs);
    }
    return true;
}

/* A loop that counts without end is followed round by round from then on. */
static struct closing probe_round(const struct round *described, unsigned thread, uint32_t start,
                                  uint64_t key, bool is_repeatable) {
    size_t count = 0;
    const uint64_t *words = fiber_words(thread, &count);
    struct round *round = pile_take(&round_memory, sizeof *round);
    uint64_t *last = pile_take(&round_memory, count * sizeof *last);
    if (!round || !last) return (struct closing){CLOSES_PROGRESS, start};
    size_t used = round_memory.used;
    *round = *described;
    round->last = memcpy(last, words, count * sizeof *last);
    lookup_at(&rounds, key)->pointer = round;
    find_course(round, thread, path.points[start].stack,
                is_repeatable ? MOST_REPEATS : MOST_SETTLING_REPEATS);
    difference_add(&round->rest, last);
    execution.ending = ENDING_NONE;
    if (round->course != COURSE_UNKNOWN) return (struct closing){CLOSES_UNDECIDED};
    if (is_repeatable && (round->repeats == MOST_REPEATS || probing.steps_left == 0))
        round->site->treatment = ROUNDS_FOLLOWED;
    round_memory.used = used;
    round->passed = NULL;
    return (struct closing){CLOSES_UNDECIDED};
}

static struct closing close_with_other_locals(unsigned thread, uint32_t start) {
    struct round described = {0};
    uint64_t key = 0;
    if (habits.has_too_many_moves || path.points[start].site->treatment == ROUNDS_FOLLOWED ||
        !describe_round(thread, start, &described, &key))
        return (struct closing){CLOSES_NOTHING};
    bool is_repeatable = can_be_repeated(thread, start);
    key = hash_word(key, fiber_fingerprint(thread) + is_repeatable);
    const struct round *round = lookup_find(&rounds, key).pointer;
    if (!round) return probe_round(&described, thread, start, key, is_repeatable);
    if (round->course == COURSE_SETTLES && round->site->treatment == ROUNDS_DROPPED)
        return futile(thread, start, round);
    bool leaps = round->course != COURSE_UNKNOWN && round->repeats > 0 && is_repeatable;
    return (struct closing){leaps ? CLOSES_LEAP : CLOSES_PROGRESS, start, round};
}

static struct closing find_round(unsigned thread) {
    const struct searched_thread *searched = &path.threads[thread];
    uint64_t fingerprint = path_fingerprint(thread), shape = fiber_shape(thread);
    uint32_t alike = UINT32_MAX;
    for (uint32_t i = path.depth; i-- > searched->pure_start;) {
        const struct choice_point *point = &path.points[i];
        if (!is_step_of(point, thread)) continue;
        if (point->fingerprint == fingerprint && stores_come_first(thread, i))
            return futile(thread, i, NULL);
        if (alike == UINT32_MAX && i >= searched->round_start && point->shape == shape) alike = i;
    }
    if (alike == UINT32_MAX || !stores_come_first(thread, alike))
        return (struct closing){CLOSES_NOTHING};
    return close_with_other_locals(thread, alike);
}

struct closing round_closed_by(unsigned thread) {
    const struct searched_thread *searched = &path.threads[thread];
    if (path.search->follows_every_round || searched->pure_start >= path.depth || searched->stop ||
        execution.ending || execution.threads[thread].state != THREAD_RUNS ||
        !is_choice_point(thread))
        return (struct closing){CLOSES_NOTHING};
    return find_round(thread);
}

void round_leap(const struct round *round, unsigned thread) {
    size_t count = 0;
    difference_add(&round->rest, fiber_words(thread, &count));
    execution_trace(thread, (struct step){.kind = OP_OWN,
                                          .words = "repeats that round, up to its loop's last",
                                          .pc = execution.threads[thread].operation->pc});
}
