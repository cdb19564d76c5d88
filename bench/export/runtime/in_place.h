#define LB_BYTES(name, size)                                                                       \
    unsigned char name[size] __attribute__((aligned((size) % 16 == 0 ? 16                          \
                                                    : (size) > 4     ? 8                           \
                                                    : (size) > 2     ? 4                           \
                                                                     : (size))))

struct PREFIX {
    LB_BYTES(bytes, LB_SIZE);
};

#ifdef LB_RELEASE_N
static inline int PREFIX_init_permits(struct PREFIX *lock, unsigned permits) {
    memset(lock, 0, sizeof *lock);
#ifdef LB_INIT
    struct lb_context context = lb_context_of(LB_THREADS, permits);
    return LB_INIT(lock, &context);
#else
    return permits == 1 ? 0 : EINVAL;
#endif
}

static inline int PREFIX_init(struct PREFIX *lock) {
    return PREFIX_init_permits(lock, 1);
}
#else
static inline int PREFIX_init(struct PREFIX *lock) {
    memset(lock, 0, sizeof *lock);
#ifdef LB_INIT
    struct lb_context context = lb_context_of(LB_THREADS, 1);
    return LB_INIT(lock, &context);
#else
    return 0;
#endif
}
#endif

static inline void PREFIX_destroy(struct PREFIX *lock) {
#ifdef LB_DESTROY
    struct lb_context context = lb_context_of(LB_THREADS, 1);
    LB_DESTROY(lock, &context);
#endif
}

#ifdef LB_ACQUIRE
static inline void PREFIX_lock(struct PREFIX *lock) {
    LB_ACQUIRE(lock, lb_thread_address());
}

static inline void PREFIX_unlock(struct PREFIX *lock) {
    LB_RELEASE(lock, lb_thread_address());
}
#endif

#ifdef LB_TRY_ACQUIRE
static inline bool PREFIX_try_lock(struct PREFIX *lock) {
    return LB_TRY_ACQUIRE(lock, lb_thread_address());
}
#endif

#ifdef LB_ACQUIRE_UNTIL
static inline bool PREFIX_lock_until(struct PREFIX *lock, uint64_t deadline_ns) {
    return LB_ACQUIRE_UNTIL(lock, lb_thread_address(), deadline_ns);
}
#endif

#ifdef LB_RELEASE_N
static inline void PREFIX_unlock_n(struct PREFIX *lock, unsigned permits) {
    LB_RELEASE_N(lock, lb_thread_address(), permits);
}
#endif

#ifdef LB_ACQUIRE_SHARED
static inline void PREFIX_lock_shared(struct PREFIX *lock) {
    LB_ACQUIRE_SHARED(lock, lb_thread_address());
}

static inline void PREFIX_unlock_shared(struct PREFIX *lock) {
    LB_RELEASE_SHARED(lock, lb_thread_address());
}
#endif

#ifdef LB_TRY_ACQUIRE_SHARED
static inline bool PREFIX_try_lock_shared(struct PREFIX *lock) {
    return LB_TRY_ACQUIRE_SHARED(lock, lb_thread_address());
}
#endif

#ifdef LB_READ_BEGIN
static inline uint64_t PREFIX_read_begin(struct PREFIX *lock) {
    return LB_READ_BEGIN(lock, lb_thread_address());
}

static inline bool PREFIX_read_retry(struct PREFIX *lock, uint64_t begun) {
    return LB_READ_RETRY(lock, lb_thread_address(), begun);
}
#endif

#ifdef LB_EXECUTE
static inline void PREFIX_execute(struct PREFIX *lock, void (*section)(void *), void *argument) {
    LB_EXECUTE(lock, lb_thread_address(), section, argument);
}
#endif

#ifdef LB_CONDITION_WAIT
struct PREFIX_cond {
    LB_BYTES(bytes, LB_CONDITION_SIZE);
    struct PREFIX *lock;
};

static inline int PREFIX_cond_init(struct PREFIX_cond *cond, struct PREFIX *lock) {
    memset(cond, 0, sizeof *cond);
    cond->lock = lock;
#ifdef LB_CONDITION_INIT
    struct lb_context context = lb_context_of(LB_THREADS, 1);
    return LB_CONDITION_INIT(cond, &context);
#else
    return 0;
#endif
}

static inline void PREFIX_cond_destroy(struct PREFIX_cond *cond) {
#ifdef LB_CONDITION_DESTROY
    struct lb_context context = lb_context_of(LB_THREADS, 1);
    LB_CONDITION_DESTROY(cond, &context);
#endif
}

static inline void PREFIX_cond_wait(struct PREFIX_cond *cond) {
    LB_CONDITION_WAIT(cond, cond->lock, lb_thread_address());
}

#ifdef LB_CONDITION_WAIT_UNTIL
static inline bool PREFIX_cond_wait_until(struct PREFIX_cond *cond, uint64_t deadline_ns) {
    return LB_CONDITION_WAIT_UNTIL(cond, cond->lock, lb_thread_address(), deadline_ns);
}
#endif

static inline void PREFIX_cond_signal(struct PREFIX_cond *cond) {
    LB_CONDITION_SIGNAL(cond, cond->lock, lb_thread_address());
}

static inline void PREFIX_cond_broadcast(struct PREFIX_cond *cond) {
    LB_CONDITION_BROADCAST(cond, cond->lock, lb_thread_address());
}
#endif

#if defined(LB_ACQUIRE_UNTIL) || defined(LB_CONDITION_WAIT_UNTIL)
static inline uint64_t PREFIX_now_ns(void) {
    return lb_now_ns();
}
#endif
