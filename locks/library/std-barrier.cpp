/* The C++ library's std::barrier. libstdc++'s is a tree, whose waiters spin, yield and then sleep.
 * Type: std::barrier in <barrier>
 * Needs: g++ -lstdc++
 */
#include <barrier>
#include <lockbench.h>
#include <new>

using barrier_type = std::barrier<>;

static int init(void *barrier, const lb_context *context) {
    new (barrier) barrier_type(context->threads);
    return 0;
}

static void destroy(void *barrier, const lb_context *context) {
    static_cast<barrier_type *>(barrier)->~barrier_type();
}

static void wait_for_all(void *barrier, void *self) {
    static_cast<barrier_type *>(barrier)->arrive_and_wait();
}

LOCKBENCH_BARRIER(.name = "std-barrier", .summary = "C++'s std::barrier",
                  .size = sizeof(barrier_type), .init = init, .destroy = destroy,
                  .waits = "spins, yields, sleeps", .sleeps = true, .wait = wait_for_all);
