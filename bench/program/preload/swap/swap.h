/* The parts of the library that puts a contender in place of a program's ordinary mutexes.
 *
 * Each such mutex gets an instance of the contender, which lives outside the mutex and is never
 * freed. So a program may free a mutex while the last holder is still releasing it, with any lock.
 * When the mutex's address is used again, so is the instance. */
#pragma once
#include "program/preload/hooks.h"
#include "program/preload/swap/area.h"

/* threads.c */

struct swap_thread {
    alignas(2 * LB_CACHE_LINE) struct acquisition_counts *counts;
    int *errno_address;
    unsigned serial; /* unique in this process, and never 0 */
    unsigned inside; /* how many calls of the contender's code it is in */
    struct thread_storage *storage;
    bool has_locked;
    bool is_guest; /* It shares the contender's last thread index; see instances.c. */
};

extern struct swap_area *area;
extern _Thread_local struct swap_thread *current_thread;
struct swap_thread *thread_register(void);

static inline struct swap_thread *this_thread(void) {
    return current_thread ? current_thread : thread_register();
}

/* Returns whether a thread that did not come along into the child was inside the contender. */
bool threads_forget_after_fork(void);
/* Tells lockbench why, and ends the process, which could not go on correctly. */
_Noreturn void stop_program(enum swap_problem problem);

/* instances.c: instances go by number. */

enum { MAX_INSTANCES = 1 << 20, NO_INSTANCE = -1 };

/* Returns how many instances there is room for. */
unsigned instances_reserve(void);
/* Returns NO_INSTANCE when there is no room for another. */
int instance_create(void);
unsigned instances_created(void);
bool instance_is_held(unsigned number);
int instance_acquire(unsigned number, struct swap_thread *me, const struct wait_limit *limit);
void instance_release(unsigned number, struct swap_thread *me);

/* contender.c */

extern struct lb_lock contender;
extern atomic_bool contender_is_settled; /* contender_load has run. */
/* Leaves `contender` empty if lockbench has named none, or its shared memory cannot be found. */
void contender_load(void);
bool code_is_allocator(uintptr_t address);
/* Whether threads beyond the contender's number may use it as guests. */
bool contender_takes_guests(void);
/* Gives the thread its index, if it has none yet. */
void contender_admit(struct swap_thread *me);
/* Run the contender's set-up. The second returns the thread's `self` for that instance. */
void contender_init(unsigned number, void *lock);
void *contender_self(struct swap_thread *me, unsigned number, void *lock);
void contender_forget_threads(void);

/* placement.c: a mutex's place is a route, or FIRST_INSTANCE plus the number of its instance. */

enum { UNPLACED = ROUTES, FIRST_INSTANCE };

/* glibc uses `__list` only for robust mutexes. In the others we keep the place there, and a tag
 * that is right only at this address and in this process, so a copy or a fork is noticed. */
extern uintptr_t tag_salt;

static inline uintptr_t *place_word(pthread_mutex_t *mutex) {
    return (uintptr_t *)&mutex->__data.__list.__prev;
}

static inline uintptr_t *tag_word(pthread_mutex_t *mutex) {
    return (uintptr_t *)&mutex->__data.__list.__next;
}

static inline unsigned place_of(pthread_mutex_t *mutex) {
    if (__atomic_load_n(tag_word(mutex), __ATOMIC_ACQUIRE) != ((uintptr_t)mutex ^ tag_salt))
        return UNPLACED;
    return (unsigned)__atomic_load_n(place_word(mutex), __ATOMIC_RELAXED);
}

/* Gives a mutex its place. If it must stay UNPLACED for now, the caller uses glibc's lock, and
 * calls leave_unplaced when that fails or when it is time to unlock. */
unsigned place_for_acquire(pthread_mutex_t *mutex, uintptr_t caller);
int leave_unplaced(pthread_mutex_t *mutex, bool unlock);
/* The place of a mutex that is not being acquired, which may be UNPLACED. */
unsigned settled_place(pthread_mutex_t *mutex);
/* Makes the tags of every other process wrong in this one. */
void placement_new_salt(void);
void placement_after_fork(bool contender_is_unsafe);

/* conditions.c */

int wait_with_instance(const struct condition_wait *wait, unsigned number);
void conditions_after_fork(void);
