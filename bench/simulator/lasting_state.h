/* Where a loaded lock can keep state besides its own memory. Each returns the start of a range that
 * is aligned to 8 bytes, and sets `bytes` to its size, which may be zero. */
#pragma once
#include <stddef.h>

/* The library's static variables. */
void *library_variables(size_t *bytes);
/* What code outside any fiber, such as a lock's init, has allocated. */
void *heap_outside_arena(size_t *bytes);

typedef void state_visitor(const void *start, size_t bytes);
/* Visits all that code can have changed, but for the stacks and what the driver has given it: the
 * library's variables, the heap, and the data of so many threads. The others visit a part each. */
void simulator_visit_state(unsigned threads, state_visitor *visit);
void streams_visit(state_visitor *visit);
void heap_visit(state_visitor *visit);
void fiber_visit_data(unsigned thread, state_visitor *visit);
