/* What the exhaustive search has learned of the code, in all of its executions so far.
 *
 * Each reduction starts from an assumption that suits it, such as that nobody frees some word. The
 * first step that breaks an assumption is always run, since all steps before it were reduced
 * rightly. It is noted here, and what rested on the assumption is then done again. */
#pragma once
#include "simulator/operation.h"

enum { MOST_ADVANCES = 4 };

/* How the rounds of a loop are searched when they change only the thread's locals. See rounds.h. */
enum treatment { ROUNDS_DROPPED, ROUNDS_LEAPT, ROUNDS_FOLLOWED };

/* A place in the code. */
struct site {
    enum treatment treatment;
    bool scans; /* It loads one word after another. */
    /* It reads the clock, and this little time since the last leap makes a difference. */
    uint64_t advances_ns[MOST_ADVANCES];
    unsigned advance_count;
    bool needs_advance; /* These two are for twins.c. */
    uint64_t needed_ns;
};

/* These are the bits of what is known of a word of 8 bytes. */
enum word_habit {
    WORD_READ = 1,
    WORD_WRITTEN = 2,
    WORD_LOADED = 4,
    WORD_STORED = 8,
    WORD_FREED = 16,
    WORD_SHARED = 32,       /* Two threads use it, or one uses it on another's stack. */
    WORD_SCANNED = 64,      /* A load of it was passed over, because nobody writes it. */
    WORD_REFILLED = 128,    /* A round was dropped that stored the value which was there. */
    WORD_CONTESTED = 256,   /* Another thread's write can come just before such a store. */
    WORD_OVERWRITTEN = 512, /* By an atomic store, which does not read it. */
    WORD_CHAINED = 1024,  /* The order of the threads rests on each write of it reading the last. */
    WORD_GIVEN_UP = 2048, /* An execution was dropped since none of its writers was left. */
};

extern struct habits {
    uint64_t discoveries; /* It rises with everything that is learned. */
    bool has_seq_cst_access, frees, has_scans;
    bool shares_stacks;      /* So a thread's state can change between its moves. */
    bool has_too_many_moves; /* So no twins can be checked. */
    enum { SYMMETRY_UNTRIED, SYMMETRY_ASSUMED, SYMMETRY_REFUTED } symmetry;
    bool has_late_writer; /* Of a word that was given up. The search must start again, but not at
                             once. */
    unsigned
        writing_threads; /* A bit for each that makes an atomic write. It is only for programs. */
    bool has_middle_advance; /* It lies between standing still and a leap. */
    bool has_one_clock;      /* Its use of the time is beyond the search, so all readings leap. */
} habits;

void habits_forget(void);
struct site *habits_of_site(uintptr_t pc);
unsigned habits_of_word(const void *address);
/* A bit for each thread that writes to any of these bytes, or tries to. */
unsigned habits_writers_of(const void *address, size_t size);
/* The search relies on there being no others. */
void habits_give_up(const void *address, size_t size);
/* It starts the search again if the habit contradicts what that has assumed of the word. */
void habits_add_to_word(const void *address, enum word_habit habit);
/* Call this as the thread is about to carry out the operation. */
void habits_note_step(unsigned thread, const struct operation *operation);

/* Whether the operation is a load in a scan, of a static variable that nobody writes. */
bool habits_pass_over(const struct operation *operation);
