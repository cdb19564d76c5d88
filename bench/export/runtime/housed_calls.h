#ifdef LB_ACQUIRE
static inline void lb_lock(struct lb_house *house) {
    void *self = lb_enter(house, UINT64_MAX);
    LB_ACQUIRE(lb_memory(house), self);
    lb_took(house, self, true);
}

static inline void lb_unlock(struct lb_house *house) {
    void *self = lb_holder(house);
    LB_RELEASE(lb_memory(house), self);
    lb_leave(house, self);
}
#endif

#ifdef LB_TRY_ACQUIRE
static inline bool lb_try_lock(struct lb_house *house) {
    void *self = lb_enter(house, 0);
    return self && lb_took(house, self, LB_TRY_ACQUIRE(lb_memory(house), self));
}
#endif

#ifdef LB_ACQUIRE_UNTIL
static inline bool lb_lock_until(struct lb_house *house, uint64_t deadline_ns) {
    void *self = lb_enter(house, deadline_ns);
    return self && lb_took(house, self, LB_ACQUIRE_UNTIL(lb_memory(house), self, deadline_ns));
}
#endif

#ifdef LB_RELEASE_N
static inline void lb_unlock_n(struct lb_house *house, unsigned permits) {
    void *self = lb_holder(house);
    LB_RELEASE_N(lb_memory(house), self, permits);
    lb_leave(house, self);
}
#endif

#ifdef LB_ACQUIRE_SHARED
static inline void lb_lock_shared(struct lb_house *house) {
    void *self = lb_enter(house, UINT64_MAX);
    LB_ACQUIRE_SHARED(lb_memory(house), self);
    lb_took(house, self, true);
}

static inline void lb_unlock_shared(struct lb_house *house) {
    void *self = lb_holder(house);
    LB_RELEASE_SHARED(lb_memory(house), self);
    lb_leave(house, self);
}
#endif

#ifdef LB_TRY_ACQUIRE_SHARED
static inline bool lb_try_lock_shared(struct lb_house *house) {
    void *self = lb_enter(house, 0);
    return self && lb_took(house, self, LB_TRY_ACQUIRE_SHARED(lb_memory(house), self));
}
#endif

#ifdef LB_READ_BEGIN
static inline uint64_t lb_read_begin(struct lb_house *house) {
    return LB_READ_BEGIN(lb_memory(house), lb_self(house));
}

static inline bool lb_read_retry(struct lb_house *house, uint64_t begun) {
    return LB_READ_RETRY(lb_memory(house), lb_self(house), begun);
}
#endif

#ifdef LB_EXECUTE
static inline void lb_execute(struct lb_house *house, void (*section)(void *), void *argument) {
    void *self = lb_enter(house, UINT64_MAX);
    LB_EXECUTE(lb_memory(house), self, section, argument);
    lb_leave(house, self);
}
#endif

#ifdef LB_CONDITION_WAIT
static inline int lb_condition_init(struct lb_house *house, void *condition) {
#ifdef LB_CONDITION_INIT
    struct lb_context context = lb_context_in(house);
    return LB_CONDITION_INIT(condition, &context);
#else
    return 0;
#endif
}

static inline void lb_condition_destroy(struct lb_house *house, void *condition) {
#ifdef LB_CONDITION_DESTROY
    struct lb_context context = lb_context_in(house);
    LB_CONDITION_DESTROY(condition, &context);
#endif
    free(condition);
}

static inline void lb_condition_wait(struct lb_house *house, void *condition) {
    LB_CONDITION_WAIT(condition, lb_memory(house), lb_self(house));
}

#ifdef LB_CONDITION_WAIT_UNTIL
static inline bool lb_condition_wait_until(struct lb_house *house, void *condition,
                                           uint64_t deadline_ns) {
    return LB_CONDITION_WAIT_UNTIL(condition, lb_memory(house), lb_self(house), deadline_ns);
}
#endif

static inline void lb_condition_signal(struct lb_house *house, void *condition) {
    LB_CONDITION_SIGNAL(condition, lb_memory(house), lb_self(house));
}

static inline void lb_condition_broadcast(struct lb_house *house, void *condition) {
    LB_CONDITION_BROADCAST(condition, lb_memory(house), lb_self(house));
}
#endif

struct lb_calls {
    void (*destroy)(struct lb_house *);
#ifdef LB_ACQUIRE
    void (*lock)(struct lb_house *), (*unlock)(struct lb_house *);
#endif
#ifdef LB_TRY_ACQUIRE
    bool (*try_lock)(struct lb_house *);
#endif
#ifdef LB_ACQUIRE_UNTIL
    bool (*lock_until)(struct lb_house *, uint64_t);
#endif
#ifdef LB_RELEASE_N
    void (*unlock_n)(struct lb_house *, unsigned);
#endif
#ifdef LB_ACQUIRE_SHARED
    void (*lock_shared)(struct lb_house *), (*unlock_shared)(struct lb_house *);
#endif
#ifdef LB_TRY_ACQUIRE_SHARED
    bool (*try_lock_shared)(struct lb_house *);
#endif
#ifdef LB_READ_BEGIN
    uint64_t (*read_begin)(struct lb_house *);
    bool (*read_retry)(struct lb_house *, uint64_t);
#endif
#ifdef LB_EXECUTE
    void (*execute)(struct lb_house *, void (*)(void *), void *);
#endif
#ifdef LB_CONDITION_WAIT
    int (*cond_init)(struct lb_house *, void *);
    void (*cond_destroy)(struct lb_house *, void *), (*cond_wait)(struct lb_house *, void *);
    void (*cond_signal)(struct lb_house *, void *), (*cond_broadcast)(struct lb_house *, void *);
#endif
#ifdef LB_CONDITION_WAIT_UNTIL
    bool (*cond_wait_until)(struct lb_house *, void *, uint64_t);
#endif
};

static inline const struct lb_calls *lb_calls_here(void) {
    static const struct lb_calls calls = {
        lb_destroy,
#ifdef LB_ACQUIRE
        lb_lock,
        lb_unlock,
#endif
#ifdef LB_TRY_ACQUIRE
        lb_try_lock,
#endif
#ifdef LB_ACQUIRE_UNTIL
        lb_lock_until,
#endif
#ifdef LB_RELEASE_N
        lb_unlock_n,
#endif
#ifdef LB_ACQUIRE_SHARED
        lb_lock_shared,
        lb_unlock_shared,
#endif
#ifdef LB_TRY_ACQUIRE_SHARED
        lb_try_lock_shared,
#endif
#ifdef LB_READ_BEGIN
        lb_read_begin,
        lb_read_retry,
#endif
#ifdef LB_EXECUTE
        lb_execute,
#endif
#ifdef LB_CONDITION_WAIT
        lb_condition_init,
        lb_condition_destroy,
        lb_condition_wait,
        lb_condition_signal,
        lb_condition_broadcast,
#endif
#ifdef LB_CONDITION_WAIT_UNTIL
        lb_condition_wait_until,
#endif
    };
    return &calls;
}

static inline int lb_init(struct PREFIX *lock, unsigned permits) {
#if defined(LB_OWN_SEATS) || defined(LB_SHARED_SEATS)
    int result = lb_prepare_numbers();
    if (result != 0) return result;
#else
    int result = 0;
#endif
    size_t bytes = LB_LINES(sizeof(struct lb_house)) + LB_LOCK_BYTES;
#ifdef LB_HAS_NUMA_MEMORY
    bytes += LB_NUMA_NODES * LB_LINES(LB_NUMA_SIZE);
#endif
    struct lb_house *house = (struct lb_house *)lb_allocate(bytes);
    if (!house) return ENOMEM;
    house->calls = lb_calls_here();
    house->permits = permits;
#ifdef LB_INIT
    struct lb_context context = lb_context_in(house);
    result = LB_INIT(lb_memory(house), &context);
    if (result != 0) free(house);
#endif
    lock->house = result == 0 ? house : NULL;
    return result;
}

static inline int PREFIX_init(struct PREFIX *lock) {
    return lb_init(lock, 1);
}

#ifdef LB_RELEASE_N
static inline int PREFIX_init_permits(struct PREFIX *lock, unsigned permits) {
    return lb_init(lock, permits);
}
#endif

static inline void PREFIX_destroy(struct PREFIX *lock) {
    lock->house->calls->destroy(lock->house);
    lock->house = NULL;
}

#ifdef LB_ACQUIRE
static inline void PREFIX_lock(struct PREFIX *lock) {
    lock->house->calls->lock(lock->house);
}

static inline void PREFIX_unlock(struct PREFIX *lock) {
    lock->house->calls->unlock(lock->house);
}
#endif

#ifdef LB_TRY_ACQUIRE
static inline bool PREFIX_try_lock(struct PREFIX *lock) {
    return lock->house->calls->try_lock(lock->house);
}
#endif

#ifdef LB_ACQUIRE_UNTIL
static inline bool PREFIX_lock_until(struct PREFIX *lock, uint64_t deadline_ns) {
    return lock->house->calls->lock_until(lock->house, deadline_ns);
}
#endif

#ifdef LB_RELEASE_N
static inline void PREFIX_unlock_n(struct PREFIX *lock, unsigned permits) {
    lock->house->calls->unlock_n(lock->house, permits);
}
#endif

#ifdef LB_ACQUIRE_SHARED
static inline void PREFIX_lock_shared(struct PREFIX *lock) {
    lock->house->calls->lock_shared(lock->house);
}

static inline void PREFIX_unlock_shared(struct PREFIX *lock) {
    lock->house->calls->unlock_shared(lock->house);
}
#endif

#ifdef LB_TRY_ACQUIRE_SHARED
static inline bool PREFIX_try_lock_shared(struct PREFIX *lock) {
    return lock->house->calls->try_lock_shared(lock->house);
}
#endif

#ifdef LB_READ_BEGIN
static inline uint64_t PREFIX_read_begin(struct PREFIX *lock) {
    return lock->house->calls->read_begin(lock->house);
}

static inline bool PREFIX_read_retry(struct PREFIX *lock, uint64_t begun) {
    return lock->house->calls->read_retry(lock->house, begun);
}
#endif

#ifdef LB_EXECUTE
static inline void PREFIX_execute(struct PREFIX *lock, void (*section)(void *), void *argument) {
    lock->house->calls->execute(lock->house, section, argument);
}
#endif

#ifdef LB_CONDITION_WAIT
struct PREFIX_cond {
    struct lb_house *house;
    void *memory;
};

static inline int PREFIX_cond_init(struct PREFIX_cond *cond, struct PREFIX *lock) {
    cond->house = lock->house;
    cond->memory = lb_allocate(LB_CONDITION_SIZE + 1);
    int result = cond->memory ? cond->house->calls->cond_init(cond->house, cond->memory) : ENOMEM;
    if (result != 0) free(cond->memory);
    return result;
}

static inline void PREFIX_cond_destroy(struct PREFIX_cond *cond) {
    cond->house->calls->cond_destroy(cond->house, cond->memory);
}

static inline void PREFIX_cond_wait(struct PREFIX_cond *cond) {
    cond->house->calls->cond_wait(cond->house, cond->memory);
}

#ifdef LB_CONDITION_WAIT_UNTIL
static inline bool PREFIX_cond_wait_until(struct PREFIX_cond *cond, uint64_t deadline_ns) {
    return cond->house->calls->cond_wait_until(cond->house, cond->memory, deadline_ns);
}
#endif

static inline void PREFIX_cond_signal(struct PREFIX_cond *cond) {
    cond->house->calls->cond_signal(cond->house, cond->memory);
}

static inline void PREFIX_cond_broadcast(struct PREFIX_cond *cond) {
    cond->house->calls->cond_broadcast(cond->house, cond->memory);
}
#endif

#if defined(LB_ACQUIRE_UNTIL) || defined(LB_CONDITION_WAIT_UNTIL)
static inline uint64_t PREFIX_now_ns(void) {
    return lb_now_ns();
}
#endif
