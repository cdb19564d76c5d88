/* Pauses, yields, clocks and sleeps, as lockbench.h, the C library and the kernel offer them. */
#include "simulator/calls/models.h"
#include "system/clock.h"
#include "system/text.h"

enum { WALL_CLOCK_START_SECONDS = 1700000000, WALL_CLOCK_SPREAD_SECONDS = 1000000 };

/* Shortened, a run stops the thread at pauses 1, 16, 256, and then at every 4,096th. */
void spin_hint(void) {
    if (fiber_world.counts_pauses && fiber_world.counted_pauses < 256) {
        fiber_world.counted_pauses++;
        return;
    }
    uint64_t run = ++running->pauses;
    if (fiber_world.shortens_pauses && run != 1 && run != 16 && run != 256 && run % 4096) return;
    PERFORM(.kind = OP_PAUSE);
}

int model_sched_yield(void) {
    return (int)PERFORM(.kind = OP_YIELD);
}

long kernel_sched_yield(const long *arguments) {
    return model_sched_yield();
}

uint64_t read_clock(void) {
    PERFORM(.kind = OP_CLOCK);
    return fiber_world.now_ns;
}

/* How far the clock is ahead of the monotonic one. The time of day is decades ahead, as on a real
 * machine, and differs between schedules for those who seed with it. The search, in which the
 * library spins, lets any timed wait end at any moment, and knows times only by its one clock. */
static uint64_t lead_of(clockid_t clock) {
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
        if (fiber_world.library_spins) return 0;
        return (WALL_CLOCK_START_SECONDS + fiber_world.seed % WALL_CLOCK_SPREAD_SECONDS) * SECOND;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME: return 0;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        fiber_fail(OP_UNSUPPORTED, "it uses a clock of CPU time, which is not modelled");
    default: fiber_fail(OP_UNSUPPORTED, text("it uses clock %d, which is not modelled", clock));
    }
}

uint64_t read_wall_clock(void) {
    return read_clock() + lead_of(CLOCK_REALTIME);
}

bool is_waiting_clock(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

bool read_time_argument(const struct timespec *time) {
    if (time) plain_read(time, sizeof *time);
    return !time || (uint64_t)time->tv_nsec < SECOND;
}

static uint64_t nanoseconds_of(const struct timespec *time) {
    if (!time || time->tv_sec >= (time_t)(NEVER / SECOND)) return NEVER;
    return time->tv_sec < 0 ? 0 : (uint64_t)time->tv_sec * SECOND + (uint64_t)time->tv_nsec;
}

static uint64_t after(uint64_t duration_ns) {
    return duration_ns >= NEVER - fiber_world.now_ns ? NEVER : fiber_world.now_ns + duration_ns;
}

uint64_t deadline_after(const struct timespec *duration) {
    return after(nanoseconds_of(duration));
}

/* A time of day that is taken for a monotonic time is decades away, so to wait for it is to hang.
 */
uint64_t deadline_at(clockid_t clock, const struct timespec *time) {
    uint64_t time_ns = nanoseconds_of(time), lead = lead_of(clock);
    if (time_ns == NEVER) return NEVER;
    uint64_t deadline_ns = time_ns > lead ? time_ns - lead : 0;
    bool is_decades_away = deadline_ns >= after(WALL_CLOCK_START_SECONDS / 2 * SECOND);
    return is_decades_away && !fiber_world.library_spins ? NEVER : deadline_ns;
}

int model_clock_gettime(clockid_t clock, struct timespec *time) {
    struct timespec now = to_timespec(lead_of(clock) + read_clock());
    STORE_RESULT(time, now);
    return 0;
}

int model_timespec_get(struct timespec *time, int base) {
    if (base != TIME_UTC) return 0;
    model_clock_gettime(CLOCK_REALTIME, time);
    return base;
}

int model_gettimeofday(struct timeval *time, void *zone) {
    uint64_t now = read_wall_clock();
    plain_write(time, sizeof *time);
    *time = (struct timeval){(time_t)(now / SECOND), (suseconds_t)(now % SECOND / US)};
    if (zone) model_memset(zone, 0, sizeof(struct timezone));
    return 0;
}

time_t model_time(time_t *copy) {
    time_t now = (time_t)(read_wall_clock() / SECOND);
    if (copy) STORE_RESULT(copy, now);
    return now;
}

void model_lb_sleep_ns(uint64_t duration_ns) {
    PERFORM(.kind = OP_SLEEP, .deadline_ns = after(duration_ns));
}

/* Returns zero or EINTR. Only a signal's handler ends a sleep early, and a program can have none.
 */
static int sleep_until(uint64_t deadline_ns, struct timespec *left) {
    if (PERFORM(.kind = OP_SLEEP, .deadline_ns = deadline_ns,
                .is_interruptible = !process->is_program) != WAIT_INTERRUPTED)
        return 0;
    uint64_t now = fiber_world.now_ns;
    if (left) STORE_RESULT(left, to_timespec(deadline_ns > now ? deadline_ns - now : 0));
    return EINTR;
}

int model_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                          struct timespec *left) {
    if (!is_waiting_clock(clock) && clock != CLOCK_BOOTTIME)
        fiber_fail(OP_UNSUPPORTED, text("it sleeps by clock %d, which is not modelled", clock));
    if (!time) return EFAULT;
    if (!read_time_argument(time) || time->tv_sec < 0) return EINVAL;
    if (flags & TIMER_ABSTIME) return sleep_until(deadline_at(clock, time), NULL);
    return sleep_until(deadline_after(time), left);
}

int model_nanosleep(const struct timespec *duration, struct timespec *left) {
    int problem = model_clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
    return problem ? fail_with_errno(problem) : 0;
}

int model_thrd_sleep(const struct timespec *duration, struct timespec *left) {
    int problem = model_clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left);
    return problem == 0 ? 0 : problem == EINTR ? -1 : -2;
}

int model_usleep(useconds_t duration) {
    return sleep_until(after(duration * US), NULL) ? fail_with_errno(EINTR) : 0;
}

unsigned model_sleep(unsigned seconds) {
    struct timespec left = {0};
    if (sleep_until(after(seconds * SECOND), &left)) fail_with_errno(EINTR);
    return (unsigned)left.tv_sec;
}

/* Linux leaves the time that is left in the timeout. */
int model_select(int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *time) {
    if (count != 0 || !time) fiber_fail(OP_UNSUPPORTED, "it calls select to wait for a file");
    plain_read(time, sizeof *time);
    if (time->tv_sec < 0 || time->tv_usec < 0) return fail_with_errno(EINVAL);
    struct timespec left = {0}, duration = {time->tv_sec, time->tv_usec * (long)US};
    int problem = sleep_until(deadline_after(&duration), &left);
    plain_write(time, sizeof *time);
    *time = (struct timeval){left.tv_sec, left.tv_nsec / (long)US};
    return problem ? fail_with_errno(problem) : 0;
}

// NOLINTBEGIN(performance-no-int-to-ptr): the kernel takes pointers as numbers.
long kernel_clock_gettime(const long *arguments) {
    return model_clock_gettime((clockid_t)arguments[0], (void *)arguments[1]);
}

long kernel_nanosleep(const long *arguments) {
    return -model_clock_nanosleep(CLOCK_MONOTONIC, 0, (void *)arguments[0], (void *)arguments[1]);
}

long kernel_clock_nanosleep(const long *arguments) {
    return -model_clock_nanosleep((clockid_t)arguments[0], (int)arguments[1], (void *)arguments[2],
                                  (void *)arguments[3]);
}
// NOLINTEND(performance-no-int-to-ptr)
