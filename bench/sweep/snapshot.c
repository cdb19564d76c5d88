/* Reads the counters, the clocks and the resource usage of a trial's process together. */
#include "sweep/snapshot.h"

#include "system/clock.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Linux names a thread's CPU clock by the complement of its id, above three bits for the kind. */
static clockid_t clock_of_thread(unsigned long id) {
    enum { THREAD_RUN_TIME = 6 };
    return (clockid_t)(~id << 3 | THREAD_RUN_TIME);
}

struct thread_clocks find_thread_clocks(void) {
    struct thread_clocks clocks = {0};
    DIR *folder = opendir("/proc/self/task");
    if (!folder) return clocks;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (*entry->d_name != '.')
            ARRAY_ADD(&clocks, clock_of_thread(strtoul(entry->d_name, NULL, 10)));
    closedir(folder);
    return clocks;
}

/* The process's clock also covers threads that come and go, but it lags by up to a tick for those
 * that run on other CPUs. Reading a thread's own clock brings its part up to date. */
uint64_t cpu_of_other_threads(struct thread_clocks clocks) {
    for (size_t i = 0; i < clocks.count; i++) clock_ns(clocks.at[i]);
    uint64_t own = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - own;
}

static double timeval_ns(struct timeval time) {
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

static void read_usage(struct snapshot *snapshot) {
    struct rusage all, own;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &own);
    snapshot->user_ns = timeval_ns(all.ru_utime);
    snapshot->system_ns = timeval_ns(all.ru_stime);
    snapshot->switches = (double)(all.ru_nvcsw + all.ru_nivcsw - own.ru_nvcsw - own.ru_nivcsw);
}

/* Time, counts and CPU must belong together, so a snapshot that was interrupted is taken again. */
void take_snapshot(const struct trial *trial, struct thread_clocks clocks,
                   struct neighbours neighbours, struct snapshot *snapshot) {
    uint64_t allowed = 50 * US + 2 * US * trial->threads;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t start = now_ns();
        read_usage(snapshot);
        snapshot->cpu_ns = cpu_of_other_threads(clocks);
        for (unsigned i = 0; i < trial->threads; i++)
            for (enum counter counter = 0; counter < COUNTERS; counter++)
                snapshot->counts[i][counter] = count_of(&trial->workers[i], counter);
        snapshot->neighbour_steps = neighbours_steps(neighbours);
        snapshot->time_ns = now_ns();
        if (snapshot->time_ns - start <= allowed) return;
    }
}
