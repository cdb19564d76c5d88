/* Stand-ins for the condition variables of pthreads, C11 and C++. Any waiter may be the one that is
 * woken, also for no reason. */
#include "simulator/calls/words.h"

/* Zeros are a condition variable whose deadlines are times of day. */
struct condition {
    uint32_t signals;
    clockid_t clock;
    struct visitors waiters;
};

enum { DESTROYED_CLOCK = -1 };

static struct condition *usable(pthread_cond_t *memory) {
    struct condition *condition = (void *)memory;
    check_usable(is_waiting_clock(condition->clock), "condition variable");
    return condition;
}

static int set_up(pthread_cond_t *condition, clockid_t clock) {
    model_memset(condition, 0, sizeof(pthread_cond_t));
    ((struct condition *)condition)->clock = clock;
    return 0;
}

int model_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) {
    clockid_t clock = CLOCK_REALTIME;
    if (attributes) {
        plain_read(attributes, sizeof *attributes);
        pthread_condattr_getclock(attributes, &clock);
    }
    return set_up(condition, clock);
}

void cpp_condition_init(pthread_cond_t *condition) {
    set_up(condition, CLOCK_REALTIME);
}

int model_cnd_init(cnd_t *condition) {
    return set_up((void *)condition, CLOCK_REALTIME);
}

int model_pthread_cond_destroy(pthread_cond_t *memory) {
    struct condition *condition = usable(memory);
    if (condition->waiters.count > 0 && word_wake_sleepers(&condition->signals, INT32_MAX) > 0)
        fiber_fail(OP_FAIL, "it destroys a condition variable on which a thread waits");
    await_visitors(&condition->waiters);
    return set_up(memory, DESTROYED_CLOCK);
}

static int wait_until(struct condition *condition, pthread_mutex_t *mutex, clockid_t clock,
                      const struct timespec *deadline) {
    if (!is_waiting_clock(clock) || !read_time_argument(deadline)) return EINVAL;
    uint64_t deadline_ns = deadline_at(clock, deadline);
    uint32_t signals = word_load(&condition->signals, ORDER_RELAXED);
    condition->waiters.count++;
    int problem = model_pthread_mutex_unlock(mutex);
    bool timed_out =
        !problem && word_sleep(&condition->signals, signals, deadline_ns, false) == WAIT_TIMED_OUT;
    visitor_leaves(&condition->waiters);
    if (problem) return problem;
    model_pthread_mutex_lock(mutex);
    return timed_out ? ETIMEDOUT : 0;
}

int model_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return wait_until(usable(condition), mutex, CLOCK_MONOTONIC, NULL);
}

int model_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                 const struct timespec *deadline) {
    return wait_until(usable(condition), mutex, usable(condition)->clock, deadline);
}

int model_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                 const struct timespec *deadline) {
    return wait_until(usable(condition), mutex, clock, deadline);
}

int model_cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return c11_result(model_pthread_cond_wait((void *)condition, (void *)mutex));
}

int model_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return c11_result(model_pthread_cond_timedwait((void *)condition, (void *)mutex, deadline));
}

/* A std::unique_lock starts with a pointer to its mutex. */
void cpp_condition_wait(pthread_cond_t *condition, pthread_mutex_t *const *unique_lock) {
    plain_read(unique_lock, sizeof(void *));
    model_pthread_cond_wait(condition, *unique_lock);
}

static int wake(struct condition *condition, uint32_t count) {
    if (fiber_world.skips_idle_signals) {
        word_load(&condition->signals, ORDER_RELAXED);
        if (condition->waiters.count == 0) return 0;
    }
    word_update(&condition->signals, UPDATE_ADD, 1, ORDER_RELAXED);
    word_wake_sleepers(&condition->signals, count);
    return 0;
}

int model_pthread_cond_signal(pthread_cond_t *condition) {
    return wake(usable(condition), 1);
}

int model_pthread_cond_broadcast(pthread_cond_t *condition) {
    return wake(usable(condition), INT32_MAX);
}
