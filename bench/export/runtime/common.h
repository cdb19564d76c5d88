/* The rest gives the source its memory, and has the public calls. */

#define LB_LINES(bytes) (((size_t)(bytes) + LB_CACHE_LINE - 1) / LB_CACHE_LINE * LB_CACHE_LINE)

/* Returns zeroed cache lines, or NULL. */
static inline void *lb_allocate(size_t bytes) {
    void *memory = aligned_alloc(LB_CACHE_LINE, LB_LINES(bytes));
    return memory ? memset(memory, 0, LB_LINES(bytes)) : NULL;
}

/* This stands in for a node of no bytes, whose address may still be taken for the thread's name. */
static inline void *lb_thread_address(void) {
    return (void *)pthread_self();
}

#ifdef LB_KNOWS_NUMA
/* A machine with more NUMA nodes has several of them treated as one. */
enum { LB_NUMA_NODES = 8 };
#else
enum { LB_NUMA_NODES = 1 };
#endif

static inline struct lb_context lb_context_of(unsigned threads, unsigned permits) {
    struct lb_context context = {sizeof context, threads, 0, 0, permits, lb_params, LB_NUMA_NODES};
#ifdef LB_KNOWS_NUMA
    syscall(SYS_getcpu, NULL, &context.numa_node, NULL);
    context.numa_node %= LB_NUMA_NODES;
#endif
    return context;
}
