/* The C library's mtx_t from C11. Unfair; in glibc it wraps the default pthread mutex.
 * Type: mtx_t in <threads.h>
 */
#include <errno.h>
#include <lockbench.h>
#include <threads.h>

static int init(void *lock, const struct lb_context *context) {
    return mtx_init(lock, mtx_plain) == thrd_success ? 0 : EINVAL;
}

static void destroy(void *lock, const struct lb_context *context) {
    mtx_destroy(lock);
}

static void acquire(void *lock, void *self) {
    mtx_lock(lock);
}

static void release(void *lock, void *self) {
    mtx_unlock(lock);
}

static bool try_acquire(void *lock, void *self) {
    return mtx_trylock(lock) == thrd_success;
}

LOCKBENCH_LOCK(.name = "c11-mtx", .summary = "C11's mtx_t", .waits = "sleeps", .sleeps = true,
               .size = sizeof(mtx_t), .init = init, .destroy = destroy, .acquire = acquire,
               .release = release, .try_acquire = try_acquire);
