/* A table has a slot for any number. It is a chain of chunks, each four times as long as the last,
 * and each with one more slot for the link. It grows without a lock, and no slot ever moves. */
typedef LB_ATOMIC(void *) lb_slot;
enum { LB_FIRST_CHUNK = 5 };

static inline lb_slot *lb_next_chunk(lb_slot *link, size_t length) {
    void *next = atomic_load_explicit(link, memory_order_acquire);
    if (next) return (lb_slot *)next;
    void *chunk = lb_allocate((length + 1) * sizeof(lb_slot));
    if (!chunk) lb_stop("out of memory");
    if (atomic_compare_exchange_strong(link, &next, chunk)) return (lb_slot *)chunk;
    free(chunk);
    return (lb_slot *)next;
}

static inline lb_slot *lb_slot_of(lb_slot *chunk, size_t number) {
    for (size_t length = LB_FIRST_CHUNK; number >= length; length *= 4) {
        number -= length;
        chunk = lb_next_chunk(&chunk[length], 4 * length);
    }
    return &chunk[number];
}

/* A thread takes the lowest free number at its first call, and gives it back when it ends. */
static lb_slot lb_numbers[LB_FIRST_CHUNK + 1];
static __thread struct {
    bool has_number;
    unsigned number;
    unsigned holds;
#ifdef LB_KNOWS_THREADS
    unsigned long serial; /* No later thread has the same. */
#endif
} lb_me;

static pthread_key_t lb_key;
static int lb_key_result = -1;

/* A later destructor may still unlock what the thread holds, and needs the same number for that. */
static inline void lb_thread_ends(void *slot) {
    if (lb_me.holds > 0) {
        pthread_setspecific(lb_key, slot);
        return;
    }
    lb_me.has_number = false;
    atomic_store_explicit((lb_slot *)slot, NULL, memory_order_release);
}

static inline void lb_create_key(void) {
    lb_key_result = pthread_key_create(&lb_key, lb_thread_ends);
}

/* Threads may outlive the shared object that has this code. */
__attribute__((destructor)) static void lb_delete_key(void) {
    if (lb_key_result == 0) pthread_key_delete(lb_key);
}

static inline int lb_prepare_numbers(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, lb_create_key);
    return lb_key_result;
}

/* Taking a number pairs with giving it back, so a thread sees the nodes as the last one left
 * them. */
__attribute__((cold)) static inline void lb_take_number(void) {
    int saved = errno;
    for (lb_me.number = 0;; lb_me.number++) {
        lb_slot *slot = lb_slot_of(lb_numbers, lb_me.number);
        void *nobody = NULL;
        if (atomic_load_explicit(slot, memory_order_relaxed) ||
            !atomic_compare_exchange_strong(slot, &nobody, (void *)slot))
            continue;
        pthread_setspecific(lb_key, slot);
        break;
    }
#ifdef LB_KNOWS_THREADS
    static atomic_ulong serials;
    lb_me.serial = atomic_fetch_add_explicit(&serials, 1, memory_order_relaxed);
#endif
#ifdef LB_STOPS_PAST_LIMIT
    if (lb_me.number >= LB_THREADS) lb_stop("too many threads; export it with more --threads");
#endif
    lb_me.has_number = true;
    errno = saved;
}

static inline unsigned lb_my_number(void) {
    if (__builtin_expect(!lb_me.has_number, 0)) lb_take_number();
    return lb_me.number;
}
