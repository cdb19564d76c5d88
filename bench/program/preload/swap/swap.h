/* The parts of the library that puts a contender in place of a program's ordinary mutexes, and
 * of its reader-writer locks if the contender has a shared mode. What is said of mutexes here holds
 * for both.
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
    unsigned *read_depths; /* by instance: how often it holds that for reading; NULL at first */
    /* Its latest acquisition, if that took the short way and has not been released. */
    struct short_hold {
        const pthread_mutex_t *mutex;
        void *lock, *self;
        atomic_uint *holder;
    } latest;
    bool has_locked;
    bool is_guest; /* It shares the contender's last thread index; see instances.c. */
};

extern struct swap_area *area;
extern _Thread_local struct swap_thread *current_thread;
struct swap_thread *thread_register(void);

static inline struct swap_thread *this_thread(void) {
    return current_thread ? current_thread : thread_register();
}

static inline unsigned read_depth(const struct swap_thread *thread, unsigned number) {
    return thread->read_depths ? __atomic_load_n(&thread->read_depths[number], __ATOMIC_RELAXED)
                               : 0;
}

/* The sum over all threads, including those that have ended or stayed behind in a parent. */
unsigned read_depth_of_all(unsigned number);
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
/* These two are about the exclusive mode. */
bool instance_is_held(unsigned number);
bool instance_is_held_by(unsigned number, const struct swap_thread *me);
int instance_acquire(unsigned number, struct swap_thread *me, const struct wait_limit *limit);
void instance_release(unsigned number, struct swap_thread *me);
/* The short way serves a plain lock and unlock of a mutex, with as few instructions as possible
 * while it is held, since those make contention worse. Each returns false if it has done nothing.
 */
bool instance_acquire_shortly(unsigned number, struct swap_thread *me,
                              const pthread_mutex_t *mutex);
bool instance_release_shortly(struct swap_thread *me);
/* A thread takes an instance in shared mode only once at a time, and releases it itself. */
int instance_acquire_shared(unsigned number, struct swap_thread *me,
                            const struct wait_limit *limit);
void instance_release_shared(unsigned number, struct swap_thread *me);

/* rwlocks.c */

int rwlock_acquire(unsigned number, struct swap_thread *me, const struct lock_request *request);
void rwlock_release(unsigned number, struct swap_thread *me);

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

/* cancellation.c */

void cancellation_inspect(const void *descriptor);
bool cancellation_threatens(void);

/* placement.c: a mutex's place is a route, or FIRST_INSTANCE plus the number of its instance. */

enum { UNPLACED = ROUTES, FIRST_INSTANCE };

struct program_lock {
    void *address;
    bool is_rwlock;
};

/* glibc uses a mutex's `__list` only if it is robust, and a reader-writer lock has padding. There
 * we keep the place, and a tag that is right only at this address and in this process, so that a
 * copy or a fork is noticed. */
extern uintptr_t tag_salt;

static inline unsigned *place_word(struct program_lock lock) {
    if (lock.is_rwlock) return &((pthread_rwlock_t *)lock.address)->__data.__pad3;
    return (unsigned *)&((pthread_mutex_t *)lock.address)->__data.__list.__prev;
}

static inline uintptr_t *tag_word(struct program_lock lock) {
    if (lock.is_rwlock) return &((pthread_rwlock_t *)lock.address)->__data.__pad2;
    return (uintptr_t *)&((pthread_mutex_t *)lock.address)->__data.__list.__next;
}

static inline unsigned place_of(struct program_lock lock) {
    if (__atomic_load_n(tag_word(lock), __ATOMIC_ACQUIRE) != ((uintptr_t)lock.address ^ tag_salt))
        return UNPLACED;
    return __atomic_load_n(place_word(lock), __ATOMIC_ACQUIRE);
}

/* Gives a lock its place. If it must stay UNPLACED for now, the caller uses glibc's lock, and calls
 * leave_unplaced when that fails or when it is time to unlock. */
unsigned place_for_acquire(struct program_lock lock, const struct lock_request *request);
int leave_unplaced(struct program_lock lock, bool unlock);
/* The place of a lock that is not being acquired, which may be UNPLACED. */
unsigned settled_place(struct program_lock lock);
/* Gives an awaited lock its final place. The caller holds glibc's lock alone. */
unsigned place_awaited(struct program_lock lock);
bool was_taken_over(unsigned number);
/* Makes the tags of every other process wrong in this one. */
void placement_new_salt(void);
void placement_after_fork(bool contender_is_unsafe);

/* site_calls.c */

static inline bool swaps_one_site(void) {
    return area->settings.site_path_count > 0;
}

void site_calls_start(void);
bool request_is_at_site(const struct lock_request *request);

/* take_over.c */

static inline bool may_be_taken_over(unsigned place) {
    return place == ROUTE_OTHER_SITE || place == ROUTE_AWAITED;
}

/* Makes the request of glibc, and updates the place. If that is now an instance, the result means
 * nothing and the caller holds nothing. */
int acquire_unless_taken_over(struct program_lock lock, const struct lock_request *request,
                              unsigned *place);
void take_over_after_fork(void);

/* conditions.c */

int wait_with_instance(const struct condition_wait *wait, unsigned number);
int wait_until_taken_over(const struct condition_wait *wait, pthread_mutex_t *mutex);
void conditions_after_fork(void);
