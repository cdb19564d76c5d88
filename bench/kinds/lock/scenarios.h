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

/* These are in counters.c. The last is for a holder in this way, against attempts that fail. */
void lock_contend_for_many_uses(unsigned thread);
void lock_contend_at_wraps(unsigned thread);
void lock_walk_by_uses(unsigned thread);
void lock_walk_by_failures(unsigned thread, enum way held);
