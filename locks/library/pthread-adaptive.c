/* glibc's adaptive pthread_mutex_t. Unfair; it spins about as long as recently paid off.
 * Type: pthread_mutex_t with PTHREAD_MUTEX_ADAPTIVE_NP
 */
#include "parts/posix.h"

static int init(void *lock, const struct lb_context *context) {
    return posix_mutex_init(lock, PTHREAD_MUTEX_ADAPTIVE_NP, PTHREAD_PRIO_NONE);
}

LOCKBENCH_LOCK(.name = "pthread-adaptive", .summary = "pthread_mutex_t, adaptive",
               .waits = "spins, sleeps", .init = init, POSIX_MUTEX_MEMBERS);
