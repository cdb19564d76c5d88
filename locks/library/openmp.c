/* OpenMP's omp_lock_t, from the compiler's own runtime. The standard promises no order.
 * Type: omp_lock_t in <omp.h>
 * Needs: libomp-dev -fopenmp
 */
#include <lockbench.h>
#include <omp.h>

static int init(void *lock, const struct lb_context *context) {
    omp_init_lock(lock);
    return 0;
}

static void acquire(void *lock, void *self) {
    omp_set_lock(lock);
}

static void release(void *lock, void *self) {
    omp_unset_lock(lock);
}

static bool try_acquire(void *lock, void *self) {
    return omp_test_lock(lock);
}

LOCKBENCH_LOCK(.name = "openmp", .summary = "OpenMP's omp_lock_t", .waits = "by the runtime",
               .size = sizeof(omp_lock_t), .init = init, .acquire = acquire, .release = release,
               .try_acquire = try_acquire);
