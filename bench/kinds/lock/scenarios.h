/* Declares the bodies of a lock's scenarios, some of which the kinds that extend it use too. */
#pragma once
#include "kinds/lock/body.h"

/* These are in scenarios.c. The second has thread 0 acquire the lock in one way and keep it, and
 * the others fail in another way. */
void lock_mix_with_plain(unsigned thread);
void lock_hold_against(unsigned thread, enum way held, enum way attempted);
void lock_use_two(unsigned thread);
void lock_keep_others_waiting(unsigned thread);
void lock_refuse_tries(unsigned thread);
void lock_time_out(unsigned thread);
void lock_serve_in_order(unsigned thread);
void lock_free_after_last(unsigned thread);
void lock_contend(unsigned thread);

bool lock_claims_fifo(const struct lb_lock *lock);
bool lock_claims_safe_to_free(const struct lb_lock *lock);
/* Tests the claim to be FIFO by rounds, each of which says whether it was served in order. */
void lock_judge_order(unsigned thread, bool (*is_in_order)(unsigned thread));
/* A scenario FOR_CONTENTION counts the steps of this many uses. */
uint64_t lock_contended_uses(void);

/* These are in counters.c. The last is for a holder in this way, against attempts that fail. */
void lock_contend_for_many_uses(unsigned thread);
void lock_contend_at_wraps(unsigned thread);
void lock_walk_by_uses(unsigned thread);
void lock_walk_by_failures(unsigned thread, enum way held);

/* With these, another kind has its own calls taken past the points where counters wrap or carry. */
enum { MANY_USES = (1 << 16) + 300, USES_AROUND_CARRY = 2 * USES_BEFORE_CARRY };
struct counted_uses {
    void (*alone)(void);               /* Thread 0 makes one use. */
    void (*together)(unsigned thread); /* Both threads make USES_AROUND_CARRY, and then meet. */
};
void lock_pass_wraps(unsigned thread, const struct counted_uses *uses);
void lock_walk(unsigned thread, const struct counted_uses *uses);
