/* Each move is reached by running its execution again, and then probed with all the twins that are
 * due there. */
#include "verify/explore/twins.h"

#include "simulator/images.h"
#include "system/random.h"
#include "verify/explore/local_steps.h"
#include "verify/explore/moves.h"
#include "verify/explore/pile.h"

enum { MOST_TWINS = 3000000, LONGEST_ADVANCE_BITS = 56, PARTS_OF_A_GAP = 8, FINEST_GAP = 512 };

/* One advance of the clock, at one state. They are listed from the shortest up. */
struct reading {
    struct reading *next;
    uint64_t advance_ns;
    unsigned unlike; /* A bit for each comparison in which it was told apart. */
};

struct twin {
    struct twin *next;
    /* A loop's twin has the site whose round it last made. If it has had no effect since a round
     * from which the search leapt, it could have repeated that one, and has that move. */
    struct site *site;
    const struct move *leap;
    /* A clock's twin is compared with the thread that made some choice there: that is half of this
     * number. With an odd one, any later advance brings its clock level, as a leap always does. */
    struct reading *reading;
    unsigned comparison;
    bool is_before_reading;
    uint64_t lead_ns; /* Of its clock. It wraps around for one that is behind. */
    struct difference locals;
};

static struct {
    struct lookup known;
    struct pile memory, reading_memory;
    struct local_state *with_twins, *first_due, *last_due, *clock_state;
    struct reading *readings;
    uint64_t tries;
    uint64_t earliest_ns; /* For the reading that is being tried. */
    struct site *blamed;

    /* The move that is being tried, and what the searched thread does in it. */
    struct local_state *state;
    struct move *move;
    bool is_reached, has_model;
    struct probed model;
    struct fiber_image before, after, twin_after;
} check;

static void tell_apart(const struct twin *twin) {
    if (twin->reading)
        twin->reading->unlike |= 1U << twin->comparison;
    else if (!check.blamed)
        check.blamed = twin->site;
}

static void make_due(struct local_state *state) {
    if (state->is_due) return;
    state->is_due = true;
    state->next_due = NULL;
    *(check.first_due ? &check.last_due->next_due : &check.first_due) = state;
    check.last_due = state;
}

static void add_twin(struct local_state *state, const struct twin *twin) {
    if (!twin->locals.count && !twin->lead_ns && !twin->is_before_reading) return;
    uint64_t key = hash_word((uintptr_t)state, twin->leap ? (uintptr_t)twin->leap->to : 0);
    key = hash_word(key, (uintptr_t)twin->reading);
    key = hash_word(hash_word(key, 2 * twin->comparison + twin->is_before_reading), twin->lead_ns);
    for (size_t i = 0; i < twin->locals.count; i++)
        key = hash_word(hash_word(key, twin->locals.at[i].word), twin->locals.at[i].by);
    union looked_up *is_known = lookup_at(&check.known, key);
    if (is_known->bits) return;
    size_t bytes = offsetof(struct twin, locals) + difference_bytes(&twin->locals);
    struct twin *added = check.known.count <= MOST_TWINS ? pile_take(&check.memory, bytes) : NULL;
    if (!added) {
        tell_apart(twin);
        return;
    }
    is_known->bits = true;
    memcpy(added, twin, bytes);
    added->next = NULL;
    if (!state->last_twin) {
        state->next_with_twins = check.with_twins;
        check.with_twins = state;
    }
    *(state->last_twin ? &state->last_twin->next : &state->first_twin) = added;
    state->last_twin = added;
    make_due(state);
}

static void forget_twins(void) {
    for (struct local_state *state = check.with_twins; state; state = state->next_with_twins) {
        state->first_twin = state->last_twin = NULL;
        state->is_due = false;
        for (struct move *move = state->moves; move; move = move->next) move->last_tried = NULL;
    }
    lookup_clear(&check.known);
    check.memory.used = check.reading_memory.used = 0;
    check.with_twins = check.first_due = NULL;
    check.readings = NULL;
}

/* After a round, a loop's twin is one of the round's head again, or of the state after the leap
 * once it has got to its own last round. This changes `base` to the stack of that state. */
static struct local_state *state_after_round(unsigned thread, struct twin *twin, uint64_t *base) {
    const struct move *move = check.move;
    const struct round *round = move->closing.round;
    if (move->closing.kind == CLOSES_LEAP) twin->leap = move;
    const struct round *leapt = twin->leap ? twin->leap->closing.round : NULL;
    if (leapt && (leapt->shape != round->shape || leapt->now_ns != fiber_world.now_ns))
        leapt = NULL;
    if (!leapt && move->closing.kind != CLOSES_FUTILE) return move->to;
    twin->site = round->site;
    difference_subtract(&round->first, base);
    if (!leapt || !round_is_last(leapt, thread)) return moves_state(round->head);
    memcpy(base, leapt->last, check.after.count * sizeof *base);
    struct local_state *last = twin->leap->to;
    twin->leap = NULL;
    return last;
}

static void pass_on(unsigned thread, struct twin *twin) {
    static uint64_t changed_base[MOST_STACK_WORDS];
    struct local_state *state = check.move->to;
    size_t count = 0;
    const uint64_t *words = fiber_words(thread, &count), *base = check.after.words;
    if (!check.move->is_pure) twin->leap = NULL;
    if (!twin->reading && check.move->closing.round) {
        fiber_save(thread, &check.twin_after);
        words = check.twin_after.words;
        base = memcpy(changed_base, base, count * sizeof *base);
        state = state_after_round(thread, twin, changed_base);
    }
    if (difference_between(base, words, count, &twin->locals))
        add_twin(state, twin);
    else
        tell_apart(twin);
}

static uint64_t advance_of(const struct site *site, unsigned choice) {
    return choice < site->advance_count ? site->advances_ns[choice] : CLOCK_LEAP;
}

static uint64_t lead_in_move(unsigned thread, const struct twin *twin) {
    const struct coarse_clock *clock = &path.threads[thread].clock;
    if (twin->is_before_reading)
        return clock->earliest_ns + twin->reading->advance_ns - clock->now_ns;
    bool levels =
        twin->comparison % 2 ? check.move->advance_ns > 0 : check.move->advance_ns == CLOCK_LEAP;
    return levels && clock->earliest_ns + twin->lead_ns <= clock->now_ns ? 0 : twin->lead_ns;
}

static bool differs_where_others_look(const struct twin *twin, const uint64_t *words) {
    for (size_t i = 0; habits.shares_stacks && i < twin->locals.count; i++)
        if (habits_of_word(&words[twin->locals.at[i].word]) & WORD_SHARED) return true;
    return false;
}

static void try_twin(unsigned thread, const struct twin *twin) {
    size_t count = 0;
    uint64_t *words = fiber_words(thread, &count);
    struct twin moved;
    memcpy(&moved, twin, offsetof(struct twin, locals));
    moved.is_before_reading = false;
    moved.lead_ns = lead_in_move(thread, twin);
    if (check.model.is_lost || differs_where_others_look(twin, words)) {
        tell_apart(twin);
        return;
    }
    difference_add(&twin->locals, words);
    fiber_world.now_ns += moved.lead_ns;
    probing.steps_left = MOST_LOCAL_STEPS;
    struct probed probed = probe_move(thread);
    if (probed.is_lost || probed.deeds != check.model.deeds)
        tell_apart(twin);
    else if (!probed.is_over)
        pass_on(thread, &moved);
    fiber_world.now_ns -= moved.lead_ns;
    fiber_restore(thread, &check.before);
}

static bool is_for_move(const struct twin *twin) {
    if (!twin->reading) return true;
    return !(twin->reading->unlike >> twin->comparison & 1) &&
           (!twin->is_before_reading ||
            advance_of(check.state->clock_site, twin->comparison / 2) == check.move->advance_ns);
}

static const struct twin *next_twin(void) {
    struct move *move = check.move;
    const struct twin *twin = move->last_tried ? move->last_tried->next : check.state->first_twin;
    for (; twin && !is_for_move(twin); twin = twin->next) move->last_tried = twin;
    return check.blamed ? NULL : twin;
}

static void try_twins(unsigned thread) {
    check.is_reached = true;
    execution.on_resume = NULL;
    probing.has_spoiled = false;
    if (check.state == check.clock_state)
        check.earliest_ns = path.threads[thread].clock.earliest_ns;
    fiber_save(thread, &check.before);
    if (!check.has_model) {
        probing.steps_left = MOST_LOCAL_STEPS;
        check.model = probe_move(thread);
        check.has_model = true;
        fiber_save(thread, &check.after);
        fiber_restore(thread, &check.before);
    }
    for (const struct twin *twin; !probing.has_spoiled && !execution.ending && (twin = next_twin());
         check.move->last_tried = twin) {
        try_twin(thread, twin);
        if (++check.tries % 1024 == 0) execution_check_time();
    }
    execution_end(ENDING_RESTART, NULL);
}

static void run_up_to_move(void) {
    check.is_reached = false;
    moves_replay(check.move, try_twins, false);
    if (!check.is_reached) execution_end(ENDING_UNSUPPORTED, DOES_NOT_REPEAT);
}

static void try_all_twins(void) {
    while (check.first_due && !check.blamed && !execution.ending) {
        check.state = check.first_due;
        check.first_due = check.state->next_due;
        check.state->is_due = false;
        for (check.move = check.state->moves; check.move; check.move = check.move->next)
            for (check.has_model = false; !execution.ending && next_twin();) run_up_to_move();
    }
}

static void add_twins_of_round(const struct move *move) {
    const struct round *round = move->closing.round;
    struct local_state *head = moves_state(round->head);
    struct twin twin = {.site = round->site, .locals = round->first};
    if (move->closing.kind == CLOSES_LEAP) twin.leap = move;
    add_twin(head, &twin);
    for (const struct passed_state *passed = round->passed; passed; passed = passed->next) {
        memcpy(&twin.locals, &passed->from_head, difference_bytes(&passed->from_head));
        add_twin(head, &twin);
    }
}

static void check_loops(void) {
    for (const struct local_state *state = moves_first_state(); state; state = state->next)
        for (const struct move *move = state->moves; move; move = move->next)
            if (move->closing.round && move->closing.kind != CLOSES_PROGRESS)
                add_twins_of_round(move);
    try_all_twins();
    if (!check.blamed) return;
    if (check.blamed->treatment != ROUNDS_FOLLOWED) check.blamed->treatment++;
    execution_end(ENDING_RESTART, NULL);
}

static unsigned comparisons_at(const struct local_state *state) {
    return 2 * (state->clock_site->advance_count + 1);
}

static struct reading *add_reading(struct local_state *state, struct reading **link,
                                   uint64_t advance_ns) {
    struct reading *reading = pile_take(&check.reading_memory, sizeof *reading);
    *reading = (struct reading){*link, advance_ns};
    for (unsigned comparison = 0; comparison < comparisons_at(state); comparison++) {
        struct twin twin = {
            .reading = reading, .comparison = comparison, .is_before_reading = true};
        if (comparison % 2 && !habits.has_middle_advance)
            tell_apart(&twin);
        else
            add_twin(state, &twin);
    }
    return *link = reading;
}

/* Until the search is over, it may not have made every choice there. */
static bool has_all_choices(const struct local_state *state) {
    for (unsigned choice = 0; choice <= state->clock_site->advance_count; choice++) {
        const struct move *move = state->moves;
        while (move && move->advance_ns != advance_of(state->clock_site, choice)) move = move->next;
        if (!move) return false;
    }
    return true;
}

static void add_first_readings(struct local_state *state) {
    for (int bit = LONGEST_ADVANCE_BITS; bit >= 0; bit--)
        add_reading(state, &check.readings, UINT64_C(1) << bit);
    add_reading(state, &check.readings, 0);
}

static void add_readings_between(struct local_state *state) {
    for (struct reading *reading = check.readings, *next = NULL; reading && reading->next;
         reading = next) {
        next = reading->next;
        uint64_t gap = next->advance_ns - reading->advance_ns;
        if (reading->unlike == next->unlike || gap <= 1 + reading->advance_ns / FINEST_GAP)
            continue;
        uint64_t part = (gap + PARTS_OF_A_GAP - 1) / PARTS_OF_A_GAP;
        while (reading->advance_ns + part < next->advance_ns)
            reading = add_reading(state, &reading->next, reading->advance_ns + part);
    }
}

/* The site's choices must stay as they are until the check is over. */
static bool note_lesson(const struct local_state *state) {
    struct site *site = state->clock_site;
    const struct reading *reading = check.readings;
    while (reading && reading->unlike + 1 != 1U << comparisons_at(state)) reading = reading->next;
    if (!reading) return false;
    site->needs_advance = true;
    site->needed_ns = coarse_clock_advance_of(check.earliest_ns) + reading->advance_ns;
    return true;
}

static void learn_advances(void) {
    for (const struct local_state *state = moves_first_state(); state; state = state->next) {
        struct site *site = state->clock_site;
        if (!site || !site->needs_advance) continue;
        site->needs_advance = false;
        if (site->advance_count == MOST_ADVANCES)
            habits.has_one_clock = true;
        else
            site->advances_ns[site->advance_count++] = site->needed_ns;
        habits.has_middle_advance |= site->needed_ns > 0;
        execution_end(ENDING_RESTART, NULL);
    }
}

static void check_clocks(bool is_final) {
    for (struct local_state *state = moves_first_state(); state; state = state->next) {
        if (!state->clock_site || state->clock_site->needs_advance ||
            (state->was_checked && !is_final) || !has_all_choices(state))
            continue;
        state->was_checked = true;
        check.clock_state = state;
        for (add_first_readings(state); check.first_due; add_readings_between(state)) {
            try_all_twins();
            if (execution.ending) return;
            if (note_lesson(state)) break;
        }
        forget_twins();
    }
    learn_advances();
}

void twins_check(bool is_final) {
    if (habits.has_too_many_moves) return;
    check.blamed = NULL;
    check_loops();
    forget_twins();
    if (!execution.ending && !habits.has_one_clock) check_clocks(is_final);
    forget_twins();
}
