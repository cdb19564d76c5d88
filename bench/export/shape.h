/* Decides what a lock needs around it in a program that knows nothing of lockbench. */
#pragma once
#include "contenders/registry.h"

enum seating {
    NO_SEATS,
    OWN_SEATS,    /* Each lock has a node for each thread that has used it. */
    SHARED_SEATS, /* A thread has one node for all locks. */
};

struct shape {
    bool is_barrier;
    /* The user's structure is the lock itself. Otherwise it points to memory from the heap. */
    bool is_in_place;
    bool has_state;     /* It matters which copy of the code runs the lock. */
    bool knows_threads; /* The source can tell a thread from the one whose node it would inherit. */
    bool knows_numa;
    enum seating seating;
    unsigned threads; /* The lock has room for so many threads, or for any number with 0. */
    bool has_guests;  /* Further threads share a seat. Otherwise they end the program. */
};

/* `measured` is the source before with_constant_parameters, and `source` after it. `threads` is
 * what the user asked for, or 0. */
bool shape_of(const struct lock_entry *entry, const char *measured, const char *source,
              unsigned threads, struct shape *shape, struct error *error);
/* Returns the macros that tell the header's own code about the shape. */
struct words shape_macros(const struct shape *shape, const struct lb_lock *lock);
