/* Describes races, uses after free, and hangs. */
#include "verify/explore/report.h"

#include "verify/explore/names.h"
#include "verify/explore/trace_lines.h"

enum { MOST_STUCK_THREADS_SHOWN = 6 };

static const char *race_in_words(const struct race *race) {
    return text("%s and %s", access_in_words(race->earlier), access_in_words(race->later));
}

static const char *use_after_free_in_words(const struct race *race) {
    if (race->earlier.kind == OP_FREE && race->later.kind == OP_FREE)
        return text("%s is freed twice", name_of_address(race->address));
    bool was_freed = race->earlier.kind == OP_FREE;
    struct access use = was_freed ? race->later : race->earlier;
    struct access freeing = was_freed ? race->earlier : race->later;
    return text("%s touches %s %s thread %u has freed it%s", access_in_words(use),
                name_of_address(race->address),
                was_freed ? "after" : "with nothing to keep it from coming after", freeing.thread,
                at_code(freeing.pc));
}

const char *report_why(void) {
    const struct race *race = &execution.race;
    if (execution.ending == ENDING_USE_AFTER_FREE) return use_after_free_in_words(race);
    if (execution.ending != ENDING_RACE) return execution.why;
    if (race->address)
        return text("data race on %s: nothing orders %s", name_of_address(race->address),
                    race_in_words(race));
    return text(
        "data race on %s: nothing orders what thread %u did with it before what thread %u does",
        race->item ? race->item : "the protected data", race->earlier.thread, race->later.thread);
}

static const char *event_in_words(const struct event *event) {
    return text("thread %u's %s%s (%s)", event->thread, name_of_access(event->kind, event->origin),
                at_code(event->pc), name_of_order(event->order, event->origin));
}

/* The latest read, from `event` back, of another thread's write that follows from the access. */
static const struct event *last_read_since(const struct event *event, struct access access) {
    for (; event; event = event->previous)
        if (event->source && event->pc && event->source->thread != event->thread &&
            event->source->depends_on.at[access.thread] >= access.tick)
            return event;
    return NULL;
}

/* Follows the reads that lead from the earlier access to the later one, back to the first link that
 * does not synchronise. */
static void explain_race(const struct race *race, struct words *lines) {
    struct access earlier = race->earlier;
    const struct event *read = last_read_since(graph.threads[race->later.thread].last, earlier);
    while (read && read->source->released.at[earlier.thread] < earlier.tick &&
           read->source->happens_before.at[earlier.thread] < earlier.tick)
        read = last_read_since(read->source, earlier);
    if (!read) return;
    words_add(lines, "The missing order:");
    words_add(lines, text("  %s", event_in_words(read)));
    words_add(lines, text("  reads %s.", event_in_words(read->source)));
    if (read->source->released.at[earlier.thread] < earlier.tick)
        words_add(lines, "  That write does not release, and no release fence comes before it.");
    if (!order_acquires(read->order) && read->source->released.at[earlier.thread] >= earlier.tick)
        words_add(lines, "  That read does not acquire, and no acquire fence follows it in time.");
    if (read->origin == ORIGIN_VOLATILE || read->source->origin == ORIGIN_VOLATILE)
        words_add(lines, "  A volatile access orders nothing in C, or on Arm. For code that only "
                         "ever runs on x86, try --memory=sc.");
}

static const char *waiting_in_words(const struct execution_thread *thread) {
    const struct operation *operation = thread->operation;
    if (operation->kind == OP_JOIN)
        return text("waits for thread %u to end", (unsigned)operation->operand);
    if (operation->kind == OP_WAIT && !operation->pc)
        return "waits for another thread, outside the lock's code";
    if (operation->kind != OP_WAIT && (operation->kind < OP_LOAD || operation->kind > OP_SWAP))
        return operation->kind == OP_READ ? text("spins on %s", name_of_address(operation->address))
                                          : "spins";
    const char *verb = thread->state == THREAD_SLEEPS ? "sleeps" : "spins";
    return text("%s on %s, which holds %s,", operation->origin == ORIGIN_LIBRARY ? "waits" : verb,
                name_of_address(operation->address),
                name_of_value(memory_read(operation->address, operation->size)));
}

static void explain_hang(struct words *lines) {
    unsigned shown = 0;
    words_add(lines, "At the end:");
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct execution_thread *state = &execution.threads[thread];
        if (state->state == THREAD_ENDED || ++shown > MOST_STUCK_THREADS_SHOWN) continue;
        words_add(lines, text("  thread %u %s%s", thread, waiting_in_words(state),
                              at_code(state->operation->pc)));
    }
    if (shown > MOST_STUCK_THREADS_SHOWN)
        words_add(lines, text("  and %u more", shown - MOST_STUCK_THREADS_SHOWN));
}

struct words report_details(void) {
    struct words lines = {0}, steps = trace_lines(&execution.trace);
    if (steps.count > 0)
        words_add(&lines, "Last steps of the failure, without a spinning thread's repeats:");
    for (size_t i = 0; i < steps.count; i++) words_add(&lines, text("  %s", steps.at[i]));
    if (execution.ending == ENDING_RACE) explain_race(&execution.race, &lines);
    if (execution.ending == ENDING_HANG) explain_hang(&lines);
    return lines;
}

struct words report_remarks(void) {
    struct words remarks = {0};
    const struct race *race = &execution.tolerated_race;
    if (execution.volatile_pc && execution.memory == MEMORY_C11)
        words_add(&remarks,
                  text("volatile accesses, such as the one%s, count as relaxed atomic ones",
                       at_code(execution.volatile_pc)));
    if (execution.abandoned_pc)
        words_add(&remarks, text("threads can still be waiting when it exits, such as one%s",
                                 at_code(execution.abandoned_pc)));
    if (execution.polling_pc)
        words_add(&remarks, text("it polls: a waiter that could enter can stay asleep%s until its "
                                 "own timer ends",
                                 at_code(execution.polling_pc)));
    if (race->later.pc)
        words_add(&remarks,
                  text("its %s%s races with its %s%s, which C leaves undefined; both count as "
                       "relaxed atomic accesses",
                       name_of_access(race->earlier.kind, ORIGIN_ATOMIC), at_code(race->earlier.pc),
                       name_of_access(race->later.kind, ORIGIN_ATOMIC), at_code(race->later.pc)));
    return remarks;
}
