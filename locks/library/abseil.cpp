/* Abseil's absl::Mutex, with its absl::CondVar. Unfair; it has a shared mode.
 * Type: absl::Mutex in <absl/synchronization/mutex.h>
 * Needs: libabsl-dev -labsl_synchronization -labsl_time -lstdc++
 */

/* Without this, current headers call a function that only a debug build of the library has. */
#ifndef NDEBUG
#define NDEBUG
#endif

#include "parts/lockable.h"

#include <absl/synchronization/mutex.h>
#include <type_traits>

/* Current Abseil has the standard names for its methods, and deprecates the older ones. This gives
 * the standard names to a release that lacks them. */
template <class Base> struct with_standard_names : Base {
    void lock() {
        Base::Lock();
    }
    void unlock() {
        Base::Unlock();
    }
    bool try_lock() {
        return Base::TryLock();
    }
    void lock_shared() {
        Base::ReaderLock();
    }
    void unlock_shared() {
        Base::ReaderUnlock();
    }
    bool try_lock_shared() {
        return Base::ReaderTryLock();
    }
};

template <class Base> constexpr bool has_standard_names = requires(Base mutex) {
    mutex.try_lock_shared();
};

using Mutex = std::conditional_t<has_standard_names<absl::Mutex>, absl::Mutex,
                                 with_standard_names<absl::Mutex>>;

/* A library built without NDEBUG tracks the lock order on every call, as no release build does. */
static int init(void *lock, const lb_context *context) {
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    return lockable<Mutex>::init(lock, context);
}

static void acquire_shared(void *lock, void *self) {
    static_cast<Mutex *>(lock)->lock_shared();
}

static void release_shared(void *lock, void *self) {
    static_cast<Mutex *>(lock)->unlock_shared();
}

static bool try_acquire_shared(void *lock, void *self) {
    return static_cast<Mutex *>(lock)->try_lock_shared();
}

static int condition_init(void *condition, const lb_context *context) {
    new (condition) absl::CondVar;
    return 0;
}

static void condition_destroy(void *condition, const lb_context *context) {
    static_cast<absl::CondVar *>(condition)->~CondVar();
}

static void condition_wait(void *condition, void *lock, void *self) {
    static_cast<absl::CondVar *>(condition)->Wait(static_cast<Mutex *>(lock));
}

/* Abseil may report a timeout for a wait that also took a signal. So every wait counts as woken,
 * and only a call that comes after the deadline gives up. */
static bool condition_wait_until(void *condition, void *lock, void *self, uint64_t deadline_ns) {
    Mutex *mutex = static_cast<Mutex *>(lock);
    uint64_t now_ns = lb_now_ns();
    if (now_ns < deadline_ns) {
        static_cast<absl::CondVar *>(condition)->WaitWithTimeout(
            mutex, absl::Nanoseconds(deadline_ns - now_ns));
        return true;
    }
    mutex->unlock();
    mutex->lock();
    return false;
}

static void condition_signal(void *condition, void *lock, void *self) {
    static_cast<absl::CondVar *>(condition)->Signal();
}

static void condition_broadcast(void *condition, void *lock, void *self) {
    static_cast<absl::CondVar *>(condition)->SignalAll();
}

LOCKBENCH_LOCK(.name = "abseil", .summary = "Abseil's Mutex and CondVar", .size = sizeof(Mutex),
               .acquire = lockable<Mutex>::acquire, .release = lockable<Mutex>::release,
               .init = init, .destroy = lockable<Mutex>::destroy,
               .try_acquire = lockable<Mutex>::try_acquire, .acquire_shared = acquire_shared,
               .release_shared = release_shared, .waits = "spins, sleeps", .sleeps = true,
               .try_acquire_shared = try_acquire_shared, .condition_size = sizeof(absl::CondVar),
               .condition_wait = condition_wait, .condition_signal = condition_signal,
               .condition_broadcast = condition_broadcast,
               .condition_wait_until = condition_wait_until, .condition_init = condition_init,
               .condition_destroy = condition_destroy);
