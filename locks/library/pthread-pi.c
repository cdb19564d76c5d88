/* The C library's pthread_mutex_t with priority inheritance. Under contention the kernel owns the
 * queue and hands the lock over.
 * Type: pthread_mutex_t with PTHREAD_PRIO_INHERIT
 */
#include "parts/posix.h"

static int init(void *lock, const struct lb_context *context) {
    return posix_mutex_init(lock, PTHREAD_MUTEX_NORMAL, PTHREAD_PRIO_INHERIT);
}

LOCKBENCH_LOCK(.name = "pthread-pi", .summary = "pthread_mutex_t, priority inheritance",
               .waits = "sleeps", .init = init, POSIX_MUTEX_MEMBERS);
