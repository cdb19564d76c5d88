/* The stand-in for POSIX's unnamed semaphores. */
#include "simulator/calls/words.h"

#include <limits.h>

/* As in glibc, zeros are a semaphore without permits. */
struct semaphore {
    uint32_t permits, waiters, is_destroyed;
};

static struct semaphore *usable(sem_t *memory) {
    struct semaphore *semaphore = (void *)memory;
    check_usable(!semaphore->is_destroyed, "semaphore");
    return semaphore;
}

static int set_up(sem_t *memory, struct semaphore state) {
    plain_write(memory, sizeof *memory);
    *(struct semaphore *)memory = state;
    return 0;
}

int model_sem_init(sem_t *semaphore, int is_shared, unsigned permits) {
    if (permits > SEM_VALUE_MAX) return fail_with_errno(EINVAL);
    return set_up(semaphore, (struct semaphore){permits});
}

int model_sem_destroy(sem_t *semaphore) {
    if (usable(semaphore)->waiters > 0)
        fiber_fail(OP_FAIL, "it destroys a semaphore on which a thread waits");
    return set_up(semaphore, (struct semaphore){.is_destroyed = true});
}

static bool try_to_take(uint32_t *word) {
    for (;;) {
        uint32_t permits = word_load(word, ORDER_SEQ_CST);
        if (permits == 0) return false;
        if (word_swap(word, permits, permits - 1)) return true;
    }
}

/* Returns zero or an error's number. Only a signal's handler interrupts a wait, and a program can
 * have none. In a lock, the waiter always sleeps, so that the driver can interrupt it. */
static int wait_for_post(uint32_t *word, uint64_t deadline_ns) {
    if (process->is_program) return word_wait(word, 0, deadline_ns) ? 0 : ETIMEDOUT;
    enum wait_result result = word_sleep(word, 0, deadline_ns, true);
    return result == WAIT_TIMED_OUT ? ETIMEDOUT : result == WAIT_INTERRUPTED ? EINTR : 0;
}

static int take(struct semaphore *semaphore, uint64_t deadline_ns) {
    int problem = 0;
    semaphore->waiters++;
    while (!problem && !try_to_take(&semaphore->permits))
        problem = wait_for_post(&semaphore->permits, deadline_ns);
    semaphore->waiters--;
    return problem ? fail_with_errno(problem) : 0;
}

int model_sem_wait(sem_t *semaphore) {
    return take(usable(semaphore), NEVER);
}

int model_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline) {
    if (!is_waiting_clock(clock) || !read_time_argument(deadline)) return fail_with_errno(EINVAL);
    return take(usable(semaphore), deadline_at(clock, deadline));
}

int model_sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    return model_sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

int model_sem_trywait(sem_t *semaphore) {
    return try_to_take(&usable(semaphore)->permits) ? 0 : fail_with_errno(EAGAIN);
}

int model_sem_post(sem_t *semaphore) {
    uint32_t *word = &usable(semaphore)->permits;
    if (word_update(word, UPDATE_ADD, 1, ORDER_RELEASE) >= SEM_VALUE_MAX) {
        word_update(word, UPDATE_SUB, 1, ORDER_RELAXED);
        return fail_with_errno(EOVERFLOW);
    }
    if (!process->is_program || !fiber_world.library_spins) word_wake_sleepers(word, 1);
    return 0;
}

/* It orders no memory. */
int model_sem_getvalue(sem_t *semaphore, int *value) {
    int permits = (int)word_load(&usable(semaphore)->permits, ORDER_RELAXED);
    STORE_RESULT(value, permits);
    return 0;
}
