/* OpenMP's barrier, from the compiler's own runtime. It works only within a team, so the runtime
 * starts the threads. OMP_WAIT_POLICY says how long they spin before they sleep.
 * Type: #pragma omp barrier
 * Needs: libomp-dev -fopenmp
 */
#include <errno.h>
#include <lockbench.h>
#include <omp.h>

/* gcc turns `omp parallel` and `omp barrier` into these calls, and LLVM's runtime has them too. A
 * pragma would silently do nothing wherever this file is compiled without -fopenmp. */
void GOMP_parallel(void (*body)(void *), void *argument, unsigned threads, unsigned flags);
void GOMP_barrier(void);

struct team {
    unsigned threads;
    void (*body)(unsigned thread, void *argument);
    void *argument;
    int result;
};

static void run_member(void *argument) {
    struct team *team = argument;
    unsigned thread = (unsigned)omp_get_thread_num();
    if ((unsigned)omp_get_num_threads() == team->threads)
        team->body(thread, team->argument);
    else if (thread == 0)
        team->result = ENOTSUP;
}

static int run_threads(unsigned threads, void (*body)(unsigned, void *), void *argument) {
    struct team team = {threads, body, argument};
    omp_set_dynamic(false);
    GOMP_parallel(run_member, &team, threads, 0);
    return team.result;
}

static void wait_for_all(void *barrier, void *self) {
    GOMP_barrier();
}

LOCKBENCH_BARRIER(.name = "openmp-barrier", .summary = "OpenMP's barrier",
                  .waits = "by the runtime", .sleeps = true, .wait = wait_for_all,
                  .run_threads = run_threads);
