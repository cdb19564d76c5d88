/* The waits that libstdc++ does not keep in its headers: those of futures, and from gcc 16 on those
 * of std::atomic, on which its latches, barriers and semaphores are built. */
#include "simulator/calls/words.h"

/* Returns false if the time ran out. */
static bool wait_for_future(uint32_t *word, uint32_t value, clockid_t clock, bool has_deadline,
                            struct timespec deadline) {
    uint64_t deadline_ns = has_deadline ? deadline_at(clock, &deadline) : NEVER;
    return word_sleep(word, value, deadline_ns, false) != WAIT_TIMED_OUT;
}

bool cpp_future_wait(void *unused, uint32_t *word, uint32_t value, bool has_deadline, long seconds,
                     long nanoseconds) {
    return wait_for_future(word, value, CLOCK_REALTIME, has_deadline,
                           (struct timespec){seconds, nanoseconds});
}

bool cpp_future_wait_steadily(void *unused, uint32_t *word, uint32_t value, bool has_deadline,
                              long seconds, long nanoseconds) {
    return wait_for_future(word, value, CLOCK_MONOTONIC, has_deadline,
                           (struct timespec){seconds, nanoseconds});
}

void cpp_future_notify(uint32_t *word) {
    word_wake_sleepers(word, INT32_MAX);
}

/* Every std::packaged_task links to this, so it is refused only once it is called. */
void cpp_refuse_delayed_future(void) {
    fiber_fail(OP_UNSUPPORTED, "it makes a future ready at a thread's exit, which is not modelled");
}

/* This is std::__detail::__wait_args_base, which <bits/atomic_wait.h> describes. */
struct atomic_wait {
    uint32_t flags;
    int order;
    uint64_t old;
    void *state;
    uint32_t *word;
    unsigned char size;
};

enum { SPINS_ONLY = 8, ABI_VERSION_SHIFT = 24 }; /* In the flags of a wait. */
enum { HAS_VALUE = 1, TIMED_OUT = 2 };           /* In those of its result. */

static void read_request(const struct atomic_wait *wait) {
    plain_read(&wait->flags, sizeof wait->flags);
    if (wait->flags >> ABI_VERSION_SHIFT)
        fiber_fail(OP_UNSUPPORTED, "its std::atomic::wait is newer than the one that is modelled");
}

static bool is_futex(const struct atomic_wait *wait, const void *address) {
    return wait->size == sizeof(uint32_t) && (uintptr_t)address % sizeof(uint32_t) == 0;
}

/* An object that is no futex is waited for by proxy, on a count of its notifications. */
static uint32_t *proxy_for(const void *address) {
    return &process->atomic_wait_proxies[(uintptr_t)address / sizeof(void *) % ATOMIC_WAIT_PROXIES];
}

/* A null address asks for the count again. */
bool cpp_atomic_choose_proxy(struct atomic_wait *wait, const void *address) {
    read_request(wait);
    if (address && is_futex(wait, address)) return false;
    if (address) wait->word = proxy_for(address);
    wait->old = word_load(wait->word, ORDER_ACQUIRE);
    return true;
}

/* The caller looks at the object itself after a result without a value. */
static struct atomic_wait_result wait_until(struct atomic_wait *wait, uint64_t deadline_ns) {
    read_request(wait);
    if (wait->flags & SPINS_ONLY) {
        uint32_t value = word_load(wait->word, (enum order)wait->order);
        return (struct atomic_wait_result){
            value, value == (uint32_t)wait->old ? HAS_VALUE | TIMED_OUT : HAS_VALUE};
    }
    bool timed_out =
        word_sleep(wait->word, (uint32_t)wait->old, deadline_ns, false) == WAIT_TIMED_OUT;
    return (struct atomic_wait_result){.flags = timed_out ? TIMED_OUT : 0};
}

struct atomic_wait_result cpp_atomic_wait(const void *address, struct atomic_wait *wait) {
    return wait_until(wait, NEVER);
}

struct atomic_wait_result cpp_atomic_wait_until(const void *address, struct atomic_wait *wait,
                                                const int64_t *deadline_ns) {
    plain_read(deadline_ns, sizeof *deadline_ns);
    return wait_until(wait, *deadline_ns > 0 ? (uint64_t)*deadline_ns : 0);
}

/* Several objects share a proxy, so all of its waiters are woken. */
void cpp_atomic_notify(const void *address, bool wakes_all, const struct atomic_wait *wait) {
    read_request(wait);
    if (is_futex(wait, address)) {
        word_wake_sleepers((void *)address, wakes_all ? INT32_MAX : 1);
        return;
    }
    word_update(proxy_for(address), UPDATE_ADD, 1, ORDER_RELEASE);
    word_wake_sleepers(proxy_for(address), INT32_MAX);
}
