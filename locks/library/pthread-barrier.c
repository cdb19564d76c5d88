/* The C library's pthread_barrier_t. glibc's waiters sleep at once.
 * Type: pthread_barrier_t in <pthread.h>
 */
#include <lockbench.h>
#include <pthread.h>

static int init(void *barrier, const struct lb_context *context) {
    return pthread_barrier_init(barrier, NULL, context->threads);
}

static void destroy(void *barrier, const struct lb_context *context) {
    pthread_barrier_destroy(barrier);
}

static void wait_for_all(void *barrier, void *self) {
    pthread_barrier_wait(barrier);
}

LOCKBENCH_BARRIER(.name = "pthread-barrier", .summary = "pthread_barrier_t", .waits = "sleeps",
                  .sleeps = true, .size = sizeof(pthread_barrier_t), .init = init,
                  .destroy = destroy, .wait = wait_for_all);
