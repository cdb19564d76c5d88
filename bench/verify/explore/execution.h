/* One run of simulated threads: its state, its trace, and what went wrong. */
#pragma once
#include "simulator/fibers.h"
#include "verify/explore/memory/shadow.h"
#include "verify/explore/trace.h"

enum { MAX_EXPLORED_THREADS = 256, MAX_CANDIDATES = 256 };

enum memory_model {
    MEMORY_C11,
    MEMORY_SC,        /* Every access counts as sequentially consistent. */
    MEMORY_UNTRACKED, /* The same, for any number of threads, but races go unnoticed. */
};

/* Why a thread's call need not wait, as things stand. */
struct needless_wait {
    const char *call;     /* Such as "acquire". */
    const char *reason;   /* Such as "the lock is free". It is NULL if the call must wait. */
    uint64_t deadline_ns; /* The call's own, or NEVER. */
};

/* What is being explored: a lock in one of its scenarios, or a program. */
struct subject {
    void (*begin)(void);  /* Resets everything, and calls execution_add_thread for each thread. */
    void (*finish)(void); /* After all threads have ended. It may be NULL, like the next six. */
    void (*serve)(unsigned thread, struct operation *own);
    void (*on_waiting)(unsigned thread); /* It pauses or sleeps, having written in this call. */
    const char *(*name_of)(const void *address); /* NULL for an address that it does not know. */
    struct needless_wait (*needless_wait)(unsigned thread);
    /* A hash of its own state, for merging.h. It may use past.h. */
    uint64_t (*digest)(void);
    /* Finds the thread whose own memory, other than a stack or the heap, holds the address. */
    bool (*owner_of)(const void *address, unsigned *thread, size_t *offset);
    bool is_program; /* Then any race fails. In a lock, racing accesses become relaxed atomics. */
};

enum ending {
    ENDING_NONE,
    ENDING_RESTART, /* A lesson was learned, which the execution needed from its start. */
    ENDING_OUT_OF_TIME,
    ENDING_UNSUPPORTED,
    ENDING_VIOLATION,
    ENDING_RACE,
    ENDING_USE_AFTER_FREE,
    ENDING_HANG,
    ENDING_ENDLESS_LOOP,
    ENDING_CRASH,
};

/* Two accesses that nothing orders. */
struct race {
    struct access earlier, later;
    const void *address; /* NULL for the data that a lock protects. */
    const char *item;    /* Without an address, words for what else the scenario shares, or NULL. */
};

enum thread_state { THREAD_RUNS, THREAD_SLEEPS, THREAD_WOKEN, THREAD_ENDED };

struct execution_thread {
    struct operation *operation;
    enum thread_state state;
    enum order written_order; /* The operation's order before the memory model had its say. */
    bool wrote;               /* Since its last OP_OWN. */
    uint32_t idle;            /* Its steps in a row during which no thread changed anything. */
    uint64_t last_seen;       /* execution.changes at its last step. */
};

extern struct execution {
    const struct subject *subject;
    enum memory_model memory;
    unsigned thread_count, current;
    struct execution_thread threads[MAX_EXPLORED_THREADS];
    uint64_t changes;  /* Steps that changed a value, woke a thread, or were the subject's own. */
    uint64_t progress; /* The subject counts here whenever a call of the lock returns. */
    uint64_t plain_writes; /* Those that a thread made outside its own stack. */
    bool has_called_wake;  /* The code itself has, rather than the scenario. */
    bool exited;           /* The program has called exit, or returned from main. The other threads
  may still take steps, as if the exit had come later. */

    /* The threads that the last step woke or started. */
    unsigned enabled[MAX_EXPLORED_THREADS], enabled_count;

    enum ending ending;
    const char *why;
    struct race race;
    struct trace trace;

    /* These last from one execution to the next. A `pc` of zero means that there was none. */
    bool (*may_go_on)(void); /* A search asks this now and then. It may be NULL. */
    bool (*is_late)(void);   /* Its opposite, for a signal handler: this one does nothing else. */
    /* Unless it is NULL, this is called as a thread is about to carry out its operation. Memory
     * then holds what that is to read. */
    void (*on_resume)(unsigned thread);
    /* The order in which threads are gone through. It changes only to see whether they act alike.
     */
    unsigned first_thread;
    bool goes_backwards;
    uint64_t steps;
    struct race tolerated_race;
    uintptr_t volatile_pc;
    uintptr_t abandoned_pc; /* Where a thread waited for ever when the program exited. */
    uintptr_t polling_pc;   /* A sleep that only the code's own timer ends when its wait is over. */
    bool has_own_work; /* The code has written to shared memory other than through a stand-in. */
    bool ignored_wide_race; /* A race was on more bytes than an atomic access can have. */
} execution;

static inline unsigned execution_thread_at(unsigned place) {
    unsigned threads = execution.thread_count;
    unsigned thread = execution.first_thread + (execution.goes_backwards ? threads - place : place);
    return thread < threads ? thread : thread - threads;
}

static inline unsigned execution_place_of(unsigned thread) {
    unsigned threads = execution.thread_count, first = execution.first_thread;
    return (execution.goes_backwards ? first + threads - thread : thread + threads - first) %
           threads;
}

/* Only the first ending counts. */
void execution_end(enum ending ending, const char *why);
void execution_end_in_race(enum ending ending, struct race race);
/* Ends the execution if `may_go_on` says so. */
void execution_check_time(void);
/* For the subject's own steps. */
void execution_note(unsigned thread, const char *words);

/* Whether the thread can go on without another thread's help or a timeout. */
bool execution_can_step(unsigned thread);

void execution_trace(unsigned thread, struct step step);
/* The same for a step that counts towards the thread's idle ones, or towards the changes. */
void execution_record(unsigned thread, struct step step, bool changes);
void execution_announce_waiting(unsigned thread);
/* Ends the execution if the shadow memory has a problem, and returns whether it may go on. */
bool execution_check_shadow(void);
