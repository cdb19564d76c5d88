/* The source sees a fixed set of threads, which are these seats. A caller takes a free one for each
 * round, so any threads may make up a round. A seat is free only between two of its rounds, and a
 * thread prefers the one that it had before. */
struct lb_seat {
    unsigned char self[LB_THREAD_SIZE + 1];
    atomic_bool is_taken;
    bool is_set_up;
} __attribute__((aligned(LB_CACHE_LINE)));

typedef LB_ATOMIC(void *) lb_owner;

/* Each file that includes this header has its own copy of the code, and of every static variable.
 * So a barrier is always run by the copy that set it up, through the first two members. */
struct lb_house {
    void (*wait)(struct lb_house *), (*destroy)(struct lb_house *);
    unsigned threads;
    atomic_uint seats_set_up;
    lb_owner *owners; /* who had each seat last */
    struct lb_seat *seats;
    char *memory; /* the source's own barrier, and then its NUMA blocks */
};

struct PREFIX {
    struct lb_house *house;
};

static inline size_t lb_barrier_bytes(unsigned threads) {
    return LB_LINES(LB_SIZE + (size_t)threads * LB_SIZE_PER_THREAD);
}

static inline struct lb_context lb_context_in(struct lb_house *house, unsigned index) {
    struct lb_context context = lb_context_of(house->threads, 1);
    context.thread_index = index;
#ifdef LB_HAS_NUMA_MEMORY
    context.numa_memory = house->memory + lb_barrier_bytes(house->threads);
    context.numa_stride = LB_LINES(LB_NUMA_SIZE);
#endif
    return context;
}

/* Taking a seat pairs with the store that frees it. */
static inline bool lb_try_seat(struct lb_seat *seat) {
    return !atomic_load_explicit(&seat->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&seat->is_taken, true, memory_order_acquire);
}

static inline unsigned lb_take_seat(struct lb_house *house) {
    void *me = lb_thread_address();
    for (unsigned i = 0; i < house->threads; i++)
        if (atomic_load_explicit(&house->owners[i], memory_order_relaxed) == me &&
            lb_try_seat(&house->seats[i]))
            return i;
    for (;; lb_yield()) {
        for (unsigned i = 0; i < house->threads; i++) {
            if (!lb_try_seat(&house->seats[i])) continue;
            atomic_store_explicit(&house->owners[i], me, memory_order_relaxed);
            return i;
        }
    }
}

#ifdef LB_THREAD_INIT
/* The source expects every thread to be set up before any starts the first round. */
__attribute__((cold)) static inline void lb_set_up_seat(struct lb_house *house, unsigned index) {
    struct lb_context context = lb_context_in(house, index);
    if (LB_THREAD_INIT(house->memory, house->seats[index].self, &context) != 0)
        lb_stop("the set-up of a thread failed");
    house->seats[index].is_set_up = true;
    unsigned count = atomic_fetch_add(&house->seats_set_up, 1) + 1;
    if (count == house->threads) lb_futex_wake(&house->seats_set_up, LB_WAKE_ALL);
    for (; count != house->threads; count = atomic_load(&house->seats_set_up))
        lb_futex_wait(&house->seats_set_up, count);
}
#endif

static inline void lb_wait(struct lb_house *house) {
    unsigned index = lb_take_seat(house);
    struct lb_seat *seat = &house->seats[index];
#ifdef LB_THREAD_INIT
    if (!seat->is_set_up) lb_set_up_seat(house, index);
#else
    seat->is_set_up = true;
#endif
    LB_WAIT(house->memory, seat->self);
    atomic_store_explicit(&seat->is_taken, false, memory_order_release);
}

/* Other threads may not have returned from the last round yet. */
static inline void lb_destroy(struct lb_house *house) {
    for (unsigned i = 0; i < house->threads; i++)
        while (!lb_try_seat(&house->seats[i])) lb_yield();
#ifdef LB_THREAD_DESTROY
    for (unsigned i = 0; i < house->threads && house->seats[i].is_set_up; i++) {
        struct lb_context of_thread = lb_context_in(house, i);
        LB_THREAD_DESTROY(house->memory, house->seats[i].self, &of_thread);
    }
#endif
#ifdef LB_DESTROY
    struct lb_context context = lb_context_in(house, 0);
    LB_DESTROY(house->memory, &context);
#endif
    free(house);
}

static inline int PREFIX_init(struct PREFIX *barrier, unsigned threads) {
    if (threads == 0) return EINVAL;
#ifdef LB_HAS_STATE
    /* The source may keep the number of threads in a static variable. */
    static atomic_uint threads_of_all;
    unsigned earlier = 0;
    if (!atomic_compare_exchange_strong(&threads_of_all, &earlier, threads) && earlier != threads)
        return ENOTSUP;
#endif
    size_t to_owners = LB_LINES(sizeof(struct lb_house));
    size_t to_seats = to_owners + LB_LINES(threads * sizeof(lb_owner));
    size_t to_memory = to_seats + threads * sizeof(struct lb_seat);
    char *block = (char *)lb_allocate(to_memory + lb_barrier_bytes(threads) +
                                      LB_NUMA_NODES * LB_LINES(LB_NUMA_SIZE));
    if (!block) return ENOMEM;
    struct lb_house *house = (struct lb_house *)block;
    house->wait = lb_wait;
    house->destroy = lb_destroy;
    house->threads = threads;
    house->owners = (lb_owner *)(block + to_owners);
    house->seats = (struct lb_seat *)(block + to_seats);
    house->memory = block + to_memory;
#ifdef LB_INIT
    struct lb_context context = lb_context_in(house, 0);
    int result = LB_INIT(house->memory, &context);
    if (result != 0) {
        free(house);
        return result;
    }
#endif
    barrier->house = house;
    return 0;
}

static inline void PREFIX_destroy(struct PREFIX *barrier) {
    barrier->house->destroy(barrier->house);
    barrier->house = NULL;
}

static inline void PREFIX_wait(struct PREFIX *barrier) {
    barrier->house->wait(barrier->house);
}
