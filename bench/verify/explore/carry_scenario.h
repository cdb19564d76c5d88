/* Takes a lock to just before each carry of its counters, and has two threads contend there. */
#pragma once
#include "verify/explore/scenario.h"

/* One use, which is repeated. If `is_refused`, another thread holds the lock in `holder_way`. */
struct repeated_use {
    enum way way;
    bool is_refused;
    enum way holder_way;
};

enum { MOST_REPEATED_USES = 3 * WAYS };

/* Lists each way of the lock, and each attempt that can fail. */
unsigned carry_uses(const struct lb_lock *lock, struct repeated_use uses[MOST_REPEATED_USES]);
/* It is for MEMORY_UNTRACKED, and holds until the next call. */
const struct subject *carry_subject(const struct lb_lock *lock, const int64_t *params,
                                    struct repeated_use use);

/* These tell how far the last execution came. A failure in a rehearsal is the jump's fault. */
uint64_t carry_uses_made(void);
bool carry_is_rehearsal(void);
