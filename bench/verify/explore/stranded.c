/* Tells a lost wake-up from polling. Code polls if it naps, if it looks again soon, or if it sleeps
 * with timeouts of its own and wakes nobody. A long timeout in code that does wake its sleepers
 * only hides a wake-up that was lost. */
#include "verify/explore/stranded.h"

#include "system/clock.h"
#include "system/text.h"

static const uint64_t SOON_NS = 5 * MS, SHORTEST_POLL_NS = US;

/* The margin allows for a deadline that was turned into a duration and back. */
static bool has_own_timer(const struct sleep *sleep, struct needless_wait wait) {
    return sleep->until_ns < wait.deadline_ns && wait.deadline_ns - sleep->until_ns > SOON_NS;
}

static bool polls(const struct sleep *sleep, struct needless_wait wait, uint64_t now_ns) {
    return sleep->is_nap || sleep->until_ns <= now_ns + SOON_NS ||
           (has_own_timer(sleep, wait) && !execution.has_called_wake);
}

/* A thread that polls may be the one that is to wake the rest. */
void judge_sleepers(const struct sleep *sleeps, uint64_t now_ns) {
    unsigned stranded = execution.thread_count;
    bool any_polls = false;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct sleep *sleep = &sleeps[thread];
        if (execution.threads[thread].state == THREAD_ENDED || !sleep->pc) continue;
        struct needless_wait wait = execution.subject->needless_wait(thread);
        any_polls |= polls(sleep, wait, now_ns);
        if (!wait.reason) continue;
        if (!polls(sleep, wait, now_ns))
            stranded = thread;
        else if (has_own_timer(sleep, wait) && sleep->until_ns >= now_ns + SHORTEST_POLL_NS &&
                 !execution.polling_pc)
            execution.polling_pc = sleep->pc;
    }
    if (stranded == execution.thread_count || any_polls) return;
    struct needless_wait wait = execution.subject->needless_wait(stranded);
    execution.polling_pc = 0;
    /* Those that only take their time are not part of the hang. */
    for (unsigned thread = 0; thread < execution.thread_count; thread++)
        if (sleeps[thread].is_nap) execution.threads[thread].state = THREAD_ENDED;
    execution_end(ENDING_HANG,
                  text("deadlock or lost wake-up: thread %u stays asleep in %s%s, although %s",
                       stranded, wait.call,
                       sleeps[stranded].until_ns == NEVER ? "" : " until a timeout", wait.reason));
}
