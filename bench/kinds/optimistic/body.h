/* What threads do with a lock that has optimistic reads. A writer holds the lock, and stores its
 * number in both of the stage's words. A reader holds nothing, loads both, and starts again if the
 * lock says so. All of those accesses are relaxed.
 *
 * Invariant, beyond a lock's: a read that is not retried saw one writer's whole state. */
#pragma once
#include "kinds/lock/body.h"

/* Both call `midway`, unless it is NULL, between the two words. A reader does so only in its first
 * attempt. A writer has acquired the lock, and this releases it. */
void optimistic_write(struct use use, void (*midway)(void));
void optimistic_read(unsigned thread, void (*midway)(void));
/* Returns how many writes have begun. */
uint64_t optimistic_writes(void);

/* Each turn is a read, or an acquisition in any way. */
void optimistic_take_turns(unsigned thread);
/* Returns how many kinds of turn an exhaustive search mixes. */
unsigned optimistic_searched_turns(const struct lb_lock *lock);
void optimistic_reset(void);
