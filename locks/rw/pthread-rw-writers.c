/* The C library's pthread_rwlock_t preferring writers, who can then starve readers. glibc ignores
 * PTHREAD_RWLOCK_PREFER_WRITER_NP; only the non-recursive kind has that effect.
 * Type: pthread_rwlock_t with PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP
 */
#include "parts/posix.h"

static int init(void *lock, const struct lb_context *context) {
    return posix_rw_init(lock, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
}

LOCKBENCH_LOCK(.name = "pthread-rw-writers", .summary = "pthread_rwlock_t, writers first",
               .init = init, POSIX_RW_MEMBERS);
