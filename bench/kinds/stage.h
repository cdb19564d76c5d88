/* The stage is where a scenario meets the engine that runs it: `check`, its harness for
 * ThreadSanitizer, or `explore`. An engine supplies threads, time and memory, and knows no kind.
 *
 * What is shared here is written with relaxed order, apart from the meetings, because an ordering
 * of ours could hide one that the primitive lacks. */
#pragma once
#include "kinds/scenario.h"
#include "threads/carries.h"

#include <stdalign.h>

enum { MAX_STAGE_THREADS = 262, MAX_DATA_ITEMS = 2 * MAX_STAGE_THREADS, DATA_WORDS = 2 };
enum { NOBODY = -1 };
static const uint64_t NO_DEADLINE = UINT64_MAX;

enum delay {
    DELAY_INSIDE,  /* Others depend on the thread to go on. This is mostly short, or nothing. */
    DELAY_BETWEEN, /* The same, but nobody waits for it. */
    DELAY_UNTIL_OTHERS_WAIT, /* Only thread 0 asks for this. Now and then it is cut short. */
};

/* Each function acts on the thread that calls it. */
struct engine {
    /* Threads. A step may switch threads, and a trace shows its words. */
    void (*step)(const char *words);
    void (*end_call)(bool succeeded);
    void (*wait)(atomic_uint *word, unsigned seen);
    void (*wake)(atomic_uint *word, int count);
    void (*end)(const struct error *error); /* It ends the scenario, and does not return. */

    /* Time and chance. */
    uint64_t (*now_ns)(void);
    void (*sleep_ns)(uint64_t duration_ns);
    void (*delay)(enum delay delay);
    bool (*has_time)(void);
    uint64_t (*any_timeout_ns)(void);
    uint32_t (*draw)(uint32_t limit);

    /* Memory. The protected data is a row of items, and the engine checks that the primitive orders
     * each access after those that conflict with it. The first returns a thread whose access
     * might just as well be going on still, or NOBODY. */
    int (*begin_access)(size_t item, bool writes);
    void (*end_access)(size_t item, bool writes);
    void (*free_primitive)(void); /* Only an engine for scenarios that free needs this. */
    /* Only one for carries needs this. It sets the stride, the real uses and the areas. */
    void (*prepare_walk)(struct carry_walk *walk, bool each_use_waits);
    /* Only one with a memory model of its own needs these, for stage_load and stage_store. */
    uint64_t (*load)(_Atomic uint64_t *word);
    void (*store)(_Atomic uint64_t *word, uint64_t value);

    /* Only one that searches needs these, for stage_note_return and stage_clear. */
    void (*note_return)(bool succeeded);
    void (*keep)(const void *start, size_t bytes);
};

/* This is a thread's call into the primitive. */
struct thread_call {
    alignas(LB_CACHE_LINE) _Atomic(const char *) function; /* It is NULL between calls. */
    size_t instance;
    unsigned way;
    uint64_t deadline_ns;
    /* It may be NULL. It says why the call could return as things stand, or gives NULL. */
    const char *(*need_not_wait)(const struct thread_call *call);
    /* With `knows_order`, these count events. The second is 0 unless the thread is seen to wait. */
    uint64_t began_at, waits_since;
};

extern struct stage_state {
    /* The engine sets these. */
    const struct engine *engine;
    const struct lock_set *locks;
    struct scenario scenario;
    bool is_fixed; /* It is a search, which tries each result of a draw, and each `variant`. */
    uint64_t variant;
    bool turns_vary, knows_order;
    bool has_exact_deadlines; /* Nothing but its deadline can make a timed call give up. */

    /* A body may use these as it likes. They are zero at the start of each round. */
    atomic_uint flags[2];
    _Atomic uint64_t uses;

    /* A body sets these, for the words of a finding. A count that changes is also progress. */
    _Atomic uint64_t count;
    _Atomic(const char *) hang_means;
    atomic_bool
        is_rehearsal; /* The body has changed the primitive's memory, and is trying it out. */

    uint64_t events;
    atomic_uint arrivals;
    bool goes_on;
    struct data_word {
        alignas(LB_CACHE_LINE) _Atomic uint64_t value;
    } words[DATA_WORDS];
    struct thread_call calls[MAX_STAGE_THREADS];
} * stage;

/* Call these around each call into the primitive. */
struct thread_call *stage_begin_call(unsigned thread, const char *function, uint64_t deadline_ns);
void stage_end_call(unsigned thread, bool succeeded);
/* This is for a call that has returned, but is not ended. */
void stage_note_return(bool succeeded);

/* A kind's `reset` must clear every variable of its scenarios in this way. A search takes two
 * states for the same if they agree in what was cleared. */
void stage_clear(void *start, size_t bytes);

/* Returns once all threads have come here. The second returns to each what thread 0 passed in. */
void stage_meet(void);
bool stage_all_go_on(unsigned thread, bool go_on);
void stage_await_flag(atomic_uint *flag);
void stage_raise_flag(atomic_uint *flag);
void stage_take_flag(atomic_uint *flag); /* It awaits the flag, and lowers it again. */

/* These are relaxed accesses to data that may be read while it is written. It starts as zero. */
uint64_t stage_load(size_t word);
void stage_store(size_t word, uint64_t value);

/* Returns how many turns a thread is to take, as long as the engine has time. */
unsigned stage_turns(void);

/* ERROR_LOCK_FAILED makes this a finding, and ERROR_UNSUPPORTED ends without a verdict. */
_Noreturn void stage_end(enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline void stage_count(uint64_t count) {
    atomic_store_explicit(&stage->count, count, memory_order_relaxed);
}

static inline void stage_delay(enum delay delay) {
    stage->engine->delay(delay);
}

static inline uint32_t stage_draw(uint32_t limit) {
    return stage->engine->draw(limit);
}
