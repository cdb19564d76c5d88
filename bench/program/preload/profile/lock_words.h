/* What we read from glibc's locks, and what we keep in the words that glibc leaves unused. */
#pragma once
#include "program/preload/hooks.h"
#include "program/preload/profile/area.h"
#include "system/random.h"

#include <linux/futex.h>

enum { HOLDER_MARKS = 1 << 12 };

/* Where the holder leaves its path for waiters to see. If glibc has an unused word in the lock, we
 * take that, since its cache line is already the holder's. */
static inline uint32_t *holder_mark(void *lock, enum lock_kind kind) {
    static uint32_t marks[HOLDER_MARKS];
    if (kind == LOCK_MUTEX && !(mutex_kind(lock) & KIND_ROBUST))
        return (void *)&((pthread_mutex_t *)lock)->__data.__list;
    if (kind == LOCK_RWLOCK) return (void *)&((pthread_rwlock_t *)lock)->__data.__pad2;
    return &marks[mix_bits((uintptr_t)lock) % HOLDER_MARKS];
}

/* Another unused word of a lock that processes may share, or NULL for any other lock. A robust
 * mutex needs its list, but never spins. */
static inline uint32_t *shared_name_word(void *lock, enum lock_kind kind) {
    if (kind == LOCK_RWLOCK && ((pthread_rwlock_t *)lock)->__data.__shared)
        return holder_mark(lock, kind) + 1;
    if (kind != LOCK_MUTEX || !(mutex_kind(lock) & KIND_SHARED)) return NULL;
    if (mutex_kind(lock) & KIND_ROBUST) return (void *)&((pthread_mutex_t *)lock)->__data.__spins;
    return holder_mark(lock, kind) + 1;
}

/* A well-mixed number that tells locks apart. A private lock is known by its process and address.
 * A shared one may have another address in each process, so its first user gives it a name. */
static inline uint64_t lock_identity(void *lock, enum lock_kind kind, uint64_t process_salt) {
    uint64_t own = mix_bits((uintptr_t)lock + process_salt);
    uint32_t *word = shared_name_word(lock, kind);
    if (!word) return own;
    uint32_t name = __atomic_load_n(word, __ATOMIC_RELAXED), offer = (uint32_t)own | 1;
    if (!name &&
        __atomic_compare_exchange_n(word, &name, offer, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        name = offer;
    return mix_bits(name);
}

/* A private mutex has room to say which paths have counted it, which spares them a look-up that
 * would miss the cache. The bits hold only under a stamp of its process and address, since a fork
 * copies them. A bit that is lost in a race costs only that look-up. */
struct counted_marks {
    uint32_t holder, stamp;
    uint64_t bits;
} __attribute__((may_alias));

static inline struct counted_marks *counted_marks_of(pthread_mutex_t *mutex) {
    return mutex_kind(mutex) & (KIND_ROBUST | KIND_SHARED) ? NULL : (void *)&mutex->__data.__list;
}

static inline uint32_t stamp_of(const pthread_mutex_t *mutex, uint64_t process_salt) {
    return (uint32_t)((uintptr_t)mutex + process_salt);
}

static inline bool is_marked_as_counted(pthread_mutex_t *mutex, uint64_t bit,
                                        uint64_t process_salt) {
    const struct counted_marks *marks = counted_marks_of(mutex);
    return marks &&
           __atomic_load_n(&marks->stamp, __ATOMIC_ACQUIRE) == stamp_of(mutex, process_salt) &&
           __atomic_load_n(&marks->bits, __ATOMIC_RELAXED) & bit;
}

static inline void mark_as_counted(pthread_mutex_t *mutex, uint64_t bit, uint64_t process_salt) {
    struct counted_marks *marks = counted_marks_of(mutex);
    if (!marks || !bit) return;
    uint32_t stamp = stamp_of(mutex, process_salt);
    if (__atomic_load_n(&marks->stamp, __ATOMIC_ACQUIRE) == stamp)
        bit |= __atomic_load_n(&marks->bits, __ATOMIC_RELAXED);
    __atomic_store_n(&marks->bits, bit, __ATOMIC_RELAXED);
    __atomic_store_n(&marks->stamp, stamp, __ATOMIC_RELEASE);
}

/* For a robust or priority mutex. Its word holds the owner's id, or else a ceiling above two bits
 * of state. */
static inline bool is_held_by_another(const pthread_mutex_t *mutex) {
    enum { KIND_CEILING = 64, STATE_BITS = 3 };
    int word = __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED);
    if (!(word & (mutex_kind(mutex) & KIND_CEILING ? STATE_BITS : FUTEX_TID_MASK))) return false;
    return __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED) != this_thread_id();
}

static inline bool is_swappable(const void *lock, enum lock_kind kind) {
    if (kind == LOCK_RWLOCK) return !((const pthread_rwlock_t *)lock)->__data.__shared;
    return kind == LOCK_MUTEX && mutex_is_ordinary(lock);
}
