/* Orders the steps of a trace, and puts each into words. */
#include "verify/explore/trace_lines.h"

#include "verify/explore/names.h"

enum { STEPS_SHOWN = 32, MOST_STEPS_SHOWN = 96, STEPS_AROUND = 4 };

struct steps {
    const struct step *at[TRACE_LENGTH];
    size_t count;
};

static bool changes_nothing(const struct step *step) {
    return step->before == step->after && step->kind != OP_WRITE && step->kind != OP_STORE &&
           step->kind != OP_FREE && step->kind != OP_WAKE && step->kind != OP_OWN;
}

static bool is_repeat(const struct steps *steps, const struct step *step) {
    for (size_t i = steps->count; changes_nothing(step) && i-- > 0;) {
        const struct step *earlier = steps->at[i];
        if (earlier->thread != step->thread) continue;
        if (!changes_nothing(earlier)) return false;
        if (earlier->pc == step->pc && earlier->address == step->address &&
            earlier->before == step->before)
            return true;
    }
    return false;
}

/* A scenario's own steps have no place in the source. Its waits for other threads are left out. */
static bool is_worth_showing(const struct step *step) {
    return step->pc || step->words || step->kind == OP_FREE || step->kind == OP_LOAD ||
           step->kind == OP_STORE;
}

static struct steps without_repeats(const struct trace *trace) {
    struct steps steps = {0};
    for (uint64_t i = trace->count > TRACE_LENGTH ? trace->count - TRACE_LENGTH : 0;
         i < trace->count; i++) {
        const struct step *step = &trace->steps[i % TRACE_LENGTH];
        if (is_worth_showing(step) && !is_repeat(&steps, step)) steps.at[steps.count++] = step;
    }
    return steps;
}

static uint32_t rank_of(const struct event *access) {
    return access->writes ? 2 * access->position : 2 * access->source->position + 1;
}

static bool comes_first_in_memory(const struct step *first, const struct step *second) {
    return first->event && second->event && first->event->location == second->event->location &&
           rank_of(first->event) < rank_of(second->event);
}

/* For two steps that ran in this order. Steps that are no accesses stay in order among themselves,
 * and nothing moves ahead of a wake, a start or a join that it may follow from. */
static bool must_stay_before(const struct step *first, const struct step *second) {
    if (first->thread == second->thread || first->kind == OP_WAKE || first->kind == OP_SPAWN ||
        second->kind == OP_JOIN)
        return true;
    if (first->kind == OP_WAIT && second->kind == OP_WAKE) return true;
    return first->event && second->event &&
           second->event->depends_on.at[first->thread] >= first->event->tick;
}

static bool may_come_next(const struct steps *left, size_t index) {
    for (size_t i = 0; i < left->count; i++)
        if ((i < index && must_stay_before(left->at[i], left->at[index])) ||
            comes_first_in_memory(left->at[i], left->at[index]))
            return false;
    return true;
}

static struct steps reordered(struct steps left) {
    struct steps done = {0};
    while (left.count > 0) {
        size_t next = 0;
        while (next < left.count && !may_come_next(&left, next)) next++;
        if (next == left.count) next = 0;
        done.at[done.count++] = left.at[next];
        for (left.count--; next < left.count; next++) left.at[next] = left.at[next + 1];
    }
    return done;
}

static const char *atomic_step_in_words(const struct step *step) {
    static const char *const verbs[] = {[OP_LOAD] = "loads",
                                        [OP_STORE] = "stores",
                                        [OP_UPDATE] = "updates",
                                        [OP_SWAP] = "compare-and-swaps"};
    const char *values = name_of_value(step->after);
    if (step->before != step->after) values = text("%s -> %s", name_of_value(step->before), values);
    const char *order = name_of_order(step->order, step->origin);
    bool shows_order = execution.memory == MEMORY_C11 || step->origin != ORIGIN_ATOMIC;
    return text("%s %s: %s%s", step->failed ? "fails to compare-and-swap" : verbs[step->kind],
                name_of_address(step->address), values, shows_order ? text(" (%s)", order) : "");
}

static const char *step_in_words(const struct step *step) {
    const char *place = step->address ? name_of_address(step->address) : "";
    switch (step->kind) {
    case OP_WRITE: return text("writes %s (not atomic)", place);
    case OP_FREE: return text("FREES %s", place);
    case OP_FENCE: return text("passes a fence (%s)", name_of_order(step->order, ORIGIN_ATOMIC));
    case OP_YIELD: return "yields";
    case OP_SLEEP: return "sleeps";
    case OP_WAIT:
        return text("%s on %s: %s", step->failed ? "does not go to sleep" : "goes to sleep", place,
                    name_of_value(step->before));
    case OP_WAKE: return text("wakes %s on %s", text_counted((size_t)step->after, "thread"), place);
    case OP_SPAWN: return text("starts thread %u", (unsigned)step->after);
    case OP_JOIN: return text("joins thread %u", (unsigned)step->after);
    case OP_OWN: return step->words;
    default: return atomic_step_in_words(step);
    }
}

static const char *write_in_words(const struct steps *steps, const struct event *write) {
    if (!write->older) return "the initial value";
    const char *which = text("thread %u's %s%s", write->thread,
                             name_of_access(write->kind, write->origin), at_code(write->pc));
    for (size_t i = 0; i < steps->count; i++)
        if (steps->at[i]->event == write) return text("%s (step %zu)", which, i + 1);
    return which;
}

/* The newest write that is shown before the step, although memory has it after the step. */
static const struct step *overtaken_by(const struct steps *steps, size_t index) {
    const struct step *newest = NULL;
    for (size_t i = 0; i < index; i++)
        if (comes_first_in_memory(steps->at[index], steps->at[i]) && steps->at[i]->event->writes &&
            (!newest || comes_first_in_memory(newest, steps->at[i])))
            newest = steps->at[i];
    return newest;
}

static void explain(const struct steps *steps, size_t index, struct words *lines) {
    const struct step *newer = overtaken_by(steps, index);
    if (!newer) return;
    const struct event *event = steps->at[index]->event;
    const char *other = write_in_words(steps, newer->event);
    if (event->writes)
        words_add(lines, text("    OUT OF ORDER: it is overwritten by %s", other));
    else
        words_add(lines, text("    STALE: it reads %s, and misses %s",
                              write_in_words(steps, event->source), other));
    words_add(lines, text("    Nothing orders that %s before this %s.",
                          name_of_access(newer->kind, newer->origin),
                          name_of_access(event->kind, event->origin)));
}

/* Returns the number of steps if there is none. */
static size_t last_out_of_order(const struct steps *steps) {
    for (size_t i = steps->count; i-- > 0;)
        if (overtaken_by(steps, i)) return i;
    return steps->count;
}

/* The last step out of order is shown with those around it, however far back it is. */
static bool is_shown(size_t index, size_t count, size_t out_of_order) {
    if (index + STEPS_SHOWN >= count) return true;
    if (out_of_order == count || index + STEPS_AROUND < out_of_order) return false;
    return out_of_order + MOST_STEPS_SHOWN >= count || index <= out_of_order + STEPS_AROUND;
}

struct words trace_lines(const struct trace *trace) {
    struct words lines = {0};
    struct steps steps = reordered(without_repeats(trace));
    size_t out_of_order = last_out_of_order(&steps);
    const struct step *stale = &trace->last_stale;
    if (out_of_order == steps.count && trace->count > TRACE_LENGTH && stale->pc)
        words_add(&lines,
                  text("(thread %u's load of %s%s was STALE, and missed a much earlier write)",
                       stale->thread, name_of_address(stale->address), at_code(stale->pc)));
    for (size_t i = 0; i < steps.count; i++) {
        if (!is_shown(i, steps.count, out_of_order)) {
            if (i > 0 && is_shown(i - 1, steps.count, out_of_order)) words_add(&lines, "...");
            continue;
        }
        const struct step *step = steps.at[i];
        char *line = text("step %-4zu thread %-3u %-56s %s", i + 1, step->thread,
                          step_in_words(step), name_of_code(step->pc));
        words_add(&lines, text_trimmed(line));
        explain(&steps, i, &lines);
    }
    return lines;
}
