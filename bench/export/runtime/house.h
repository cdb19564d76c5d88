struct PREFIX {
    struct lb_house *house;
};

/* Each file that includes this header has its own copy of the code, and of every static and
 * thread-local variable. So a lock is always run by the copy that set it up, through `calls`. */
struct lb_house {
    const struct lb_calls *calls;
    unsigned permits;
#ifdef LB_OWN_SEATS
    lb_slot seats[LB_FIRST_CHUNK + 1]; /* by the thread's number */
#endif
#ifdef LB_HAS_GUESTS
    atomic_uint gate __attribute__((aligned(LB_CACHE_LINE)));
#endif
};

/* The source's own lock follows, on cache lines of its own, and then its NUMA blocks. */
#define LB_LOCK_BYTES LB_LINES(LB_SIZE + LB_THREADS * LB_SIZE_PER_THREAD)

static inline char *lb_memory(struct lb_house *house) {
    return (char *)house + LB_LINES(sizeof *house);
}

static inline struct lb_context lb_context_in(struct lb_house *house) {
    struct lb_context context = lb_context_of(LB_THREADS, house->permits);
#ifdef LB_HAS_NUMA_MEMORY
    context.numa_memory = lb_memory(house) + LB_LOCK_BYTES;
    context.numa_stride = LB_LINES(LB_NUMA_SIZE);
#endif
    return context;
}

#if defined(LB_OWN_SEATS) || defined(LB_SHARED_SEATS)
#ifdef LB_SHARED_SEATS
/* One seat serves a thread for all locks. */
static lb_slot lb_seats[LB_FIRST_CHUNK + 1];
#endif

/* A seat holds a thread's node. It outlasts the thread, since the node may have passed to others.
 */
struct lb_seat {
    unsigned char self[LB_THREAD_SIZE + 1];
#ifdef LB_OWN_SEATS
    atomic_bool is_busy; /* from the start of a lock call to the end of the unlock */
#endif
    unsigned number;
#ifdef LB_KNOWS_THREADS
    unsigned long serial;  /* The source can tell threads apart, so a new one gets a new seat. */
    struct lb_seat *older; /* of the same number */
#endif
};

__attribute__((cold)) static inline struct lb_seat *lb_new_seat(struct lb_house *house,
                                                                lb_slot *slot, unsigned number) {
    int saved = errno;
    struct lb_seat *seat = (struct lb_seat *)lb_allocate(sizeof *seat);
    if (!seat) lb_stop("out of memory");
    seat->number = number;
#ifdef LB_KNOWS_THREADS
    seat->serial = lb_me.serial;
    seat->older = (struct lb_seat *)atomic_load_explicit(slot, memory_order_relaxed);
#endif
#ifdef LB_THREAD_INIT
    struct lb_context context = lb_context_in(house);
    context.thread_index = number;
#ifdef LB_OWN_SEATS
    int result = LB_THREAD_INIT(lb_memory(house), seat->self, &context);
#else
    context.numa_memory = NULL;
    int result = LB_THREAD_INIT(NULL, seat->self, &context);
#endif
    if (result != 0) lb_stop("the set-up of a thread failed");
#endif
    atomic_store_explicit(slot, (void *)seat, memory_order_release);
    errno = saved;
    return seat;
}

static inline struct lb_seat *lb_my_seat(struct lb_house *house) {
    unsigned number = lb_my_number();
#ifdef LB_HAS_GUESTS
    if (number >= LB_THREADS) number = LB_THREADS - 1;
#endif
#ifdef LB_OWN_SEATS
    lb_slot *slot = lb_slot_of(house->seats, number);
#else
    lb_slot *slot = lb_slot_of(lb_seats, number);
#endif
    struct lb_seat *seat = (struct lb_seat *)atomic_load_explicit(slot, memory_order_relaxed);
#ifdef LB_KNOWS_THREADS
    if (seat && seat->serial != lb_me.serial) seat = NULL;
#endif
    return seat ? seat : lb_new_seat(house, slot, number);
}

static inline void *lb_self(struct lb_house *house) {
    return lb_my_seat(house)->self;
}
#else
static inline void *lb_self(struct lb_house *house) {
    return lb_thread_address();
}
#endif

#ifdef LB_HAS_GUESTS
/* The lock has room for a fixed number of threads. Its last seat is shared by all further ones, who
 * take turns through a gate. That is a futex mutex: 0 is free, 1 held, and 2 held with sleepers. */
static inline bool lb_is_guest(void) {
    return lb_my_number() >= LB_THREADS - 1;
}

static inline bool lb_take_gate(atomic_uint *gate, uint64_t deadline_ns) {
    unsigned state = 0;
    if (atomic_compare_exchange_strong(gate, &state, 1)) return true;
    if (deadline_ns == 0) return false;
    for (bool in_time = true; atomic_exchange(gate, 2) != 0;) {
        if (!in_time) return false;
        if (deadline_ns == UINT64_MAX)
            lb_futex_wait(gate, 2);
        else
            in_time = lb_futex_wait_until(gate, 2, deadline_ns);
    }
    return true;
}
#endif

/* Starts a use of the lock, and returns the thread's node, or NULL if that is not free in time. */
static inline void *lb_enter(struct lb_house *house, uint64_t deadline_ns) {
#ifdef LB_HAS_GUESTS
    if (lb_is_guest() && !lb_take_gate(&house->gate, deadline_ns)) return NULL;
#endif
#ifdef LB_OWN_SEATS
    struct lb_seat *seat = lb_my_seat(house);
    if (atomic_load_explicit(&seat->is_busy, memory_order_relaxed)) {
        if (deadline_ns == UINT64_MAX) lb_stop("a thread takes a lock that it already holds");
        return NULL;
    }
    atomic_store_explicit(&seat->is_busy, true, memory_order_relaxed);
    lb_me.holds++;
    return seat->self;
#elif defined(LB_SHARED_SEATS)
    lb_me.holds++;
    return lb_self(house);
#else
    return lb_self(house);
#endif
}

/* Ends it. The lock may be destroyed from then on. */
static inline void lb_leave(struct lb_house *house, void *self) {
#if defined(LB_OWN_SEATS) || defined(LB_SHARED_SEATS)
    lb_me.holds--;
#endif
#ifdef LB_OWN_SEATS
    atomic_store_explicit(&((struct lb_seat *)self)->is_busy, false, memory_order_release);
#endif
#ifdef LB_HAS_GUESTS
    if (lb_is_guest() && atomic_exchange(&house->gate, 0) == 2) lb_futex_wake(&house->gate, 1);
#endif
}

#ifdef LB_RELEASE_N
/* Any thread may give a permit back, so each call is a use by itself. */
static inline bool lb_took(struct lb_house *house, void *self, bool has_permit) {
    lb_leave(house, self);
    return has_permit;
}

static inline void *lb_holder(struct lb_house *house) {
    return lb_enter(house, UINT64_MAX);
}
#else
/* A use that has taken the lock goes on until the unlock. */
static inline bool lb_took(struct lb_house *house, void *self, bool has_lock) {
    if (!has_lock) lb_leave(house, self);
    return has_lock;
}

static inline void *lb_holder(struct lb_house *house) {
#ifdef LB_OWN_SEATS
    struct lb_seat *seat = lb_my_seat(house);
    if (!atomic_load_explicit(&seat->is_busy, memory_order_relaxed))
        lb_stop("a thread gives up a lock that it does not hold");
    return seat->self;
#else
    return lb_self(house);
#endif
}
#endif

#ifdef LB_OWN_SEATS
static inline void lb_for_each_seat(struct lb_house *house,
                                    void (*visit)(struct lb_house *, struct lb_seat *)) {
    lb_slot *chunk = house->seats;
    for (size_t length = LB_FIRST_CHUNK; chunk; length *= 4) {
        for (size_t i = 0; i < length; i++) {
            struct lb_seat *seat = (struct lb_seat *)atomic_load(&chunk[i]);
#ifdef LB_KNOWS_THREADS
            for (struct lb_seat *older = NULL; seat; seat = older) {
                older = seat->older;
                visit(house, seat);
            }
#else
            if (seat) visit(house, seat);
#endif
        }
        chunk = (lb_slot *)atomic_load(&chunk[length]);
    }
}

/* An earlier holder may not have returned from its unlock yet. */
static inline void lb_await_seat(struct lb_house *house, struct lb_seat *seat) {
    while (atomic_load_explicit(&seat->is_busy, memory_order_acquire)) lb_yield();
}

#ifdef LB_THREAD_DESTROY
static inline void lb_tear_down_seat(struct lb_house *house, struct lb_seat *seat) {
    struct lb_context context = lb_context_in(house);
    context.thread_index = seat->number;
    LB_THREAD_DESTROY(lb_memory(house), seat->self, &context);
}
#endif

static inline void lb_free_seat(struct lb_house *house, struct lb_seat *seat) {
    free(seat);
}

static inline void lb_free_chunks(lb_slot *chunk, size_t length) {
    lb_slot *next = (lb_slot *)atomic_load(&chunk[length]);
    if (next) lb_free_chunks(next, 4 * length);
    free(next);
}
#endif

static inline void lb_destroy(struct lb_house *house) {
#ifdef LB_OWN_SEATS
#ifdef LB_HAS_GUESTS
    lb_take_gate(&house->gate, UINT64_MAX);
#endif
    lb_for_each_seat(house, lb_await_seat);
#ifdef LB_THREAD_DESTROY
    lb_for_each_seat(house, lb_tear_down_seat);
#endif
#endif
#ifdef LB_DESTROY
    struct lb_context context = lb_context_in(house);
    LB_DESTROY(lb_memory(house), &context);
#endif
#ifdef LB_OWN_SEATS
    lb_for_each_seat(house, lb_free_seat);
    lb_free_chunks(house->seats, LB_FIRST_CHUNK);
#endif
    free(house);
}
