/* Lets a thread wait on one of glibc's condition variables while it holds a swapped mutex.
 *
 * glibc unlocks the mutex of a wait by an internal call, so it has to be given a mutex of its own.
 * The waiter takes such a stand-in before it releases the contender, and glibc unlocks the stand-in
 * once the waiter is registered. A waker passes through the stand-in first, so it cannot overlook a
 * waiter that has released the contender. Clocks, cancellation and destruction remain glibc's. */
#include "program/preload/swap/swap.h"
#include "system/random.h"

#include <string.h>

enum { STAND_INS = 256 };

static struct stand_in {
    alignas(LB_CACHE_LINE) pthread_mutex_t mutex;
    atomic_uint waiters;
} stand_ins[STAND_INS];

struct waiter {
    struct stand_in *stand_in;
    unsigned instance;
};

static struct stand_in *stand_in_for(const pthread_cond_t *condition) {
    return &stand_ins[mix_bits((uintptr_t)condition) % STAND_INS];
}

/* This also runs when the thread is cancelled, since the program's handlers expect the mutex. */
static void finish_wait(void *argument) {
    const struct waiter *waiter = argument;
    waiter->stand_in->waiters--;
    glibc_mutex_unlock(&waiter->stand_in->mutex);
    instance_acquire(waiter->instance, this_thread(), &(struct wait_limit){WAIT_FOR_EVER});
}

int wait_with_instance(const struct condition_wait *wait, unsigned number) {
    if (!limit_is_valid(wait->limit)) return EINVAL;
    struct waiter waiter = {stand_in_for(wait->condition), number};
    volatile int result = 0;
    glibc_mutex_lock(&waiter.stand_in->mutex);
    waiter.stand_in->waiters++;
    instance_release(number, this_thread());
    pthread_cleanup_push(finish_wait, &waiter);
    result = glibc_condition_wait(wait, &waiter.stand_in->mutex);
    pthread_cleanup_pop(true);
    return result;
}

/* glibc has taken its own lock back, which no longer excludes anybody if the mutex was taken over
 * during the wait. */
static void follow_take_over(void *mutex) {
    unsigned place = place_of((struct program_lock){mutex});
    if (place < FIRST_INSTANCE) return;
    glibc_mutex_unlock(mutex);
    instance_acquire(place - FIRST_INSTANCE, this_thread(), &(struct wait_limit){WAIT_FOR_EVER});
}

int wait_until_taken_over(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    volatile int result = 0;
    pthread_cleanup_push(follow_take_over, mutex);
    result = glibc_condition_wait(wait, mutex);
    pthread_cleanup_pop(true);
    return result;
}

/* The contender's own condition variables are used with its own mutexes, which are glibc's. */
void before_condition_wake(const pthread_cond_t *condition, bool all, struct caller caller) {
    struct stand_in *stand_in = stand_in_for(condition);
    if (stand_in->waiters == 0 || this_thread()->inside) return;
    glibc_mutex_lock(&stand_in->mutex);
    glibc_mutex_unlock(&stand_in->mutex);
}

void conditions_after_fork(void) {
    memset(stand_ins, 0, sizeof stand_ins);
}
