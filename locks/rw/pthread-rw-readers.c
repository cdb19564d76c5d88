/* The C library's pthread_rwlock_t with its default preference. Readers can starve writers.
 * Type: pthread_rwlock_t in <pthread.h>
 */
#include "parts/posix.h"

static int init(void *lock, const struct lb_context *context) {
    return posix_rw_init(lock, PTHREAD_RWLOCK_PREFER_READER_NP);
}

LOCKBENCH_LOCK(.name = "pthread-rw-readers", .summary = "pthread_rwlock_t, readers first",
               .init = init, POSIX_RW_MEMBERS);
