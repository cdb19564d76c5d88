/* Simulated threads, which are fibers on one real thread. A fiber stops before each operation, and
 * goes on only when its driver steps it:
 *
 *     for (each thread) fiber_start(thread, body);
 *     while (some thread is not at OP_END) fiber_step(the thread that the driver picks);
 *
 * So the driver is the schedule, the memory model and the cost model, and the same steps in the
 * same order give the same run. Operations act on real memory. That is sequentially consistent
 * unless the driver puts an older value there before a step. Use all of this in a child process. */
#pragma once
#include "simulator/operation.h"
#include "simulator/stacks.h"
#include "simulator/world.h"

/* Runs `body` on a fresh fiber up to its first operation. Whatever had that number is forgotten. */
struct operation *fiber_start(unsigned thread, void (*body)(unsigned thread));
/* The same for the thread that this OP_SPAWN asks for. */
struct operation *fiber_start_spawned(unsigned thread, const struct operation *spawn);

/* Carries out the thread's operation, and runs the thread up to its next one. That overwrites the
 * operation, which always has the same address for one thread. */
struct operation *fiber_step(unsigned thread);
struct operation *fiber_operation(unsigned thread);

/* For the driver's own code on a fiber: stops until the driver steps it. It returns the value that
 * an atomic access found, and otherwise `result`. The caller itself makes a plain access
 * afterwards. Outside any fiber, as in a lock's init, every operation is carried out at once. */
uint64_t fiber_perform(const struct operation *operation);

/* A hash of the thread's registers, stack and next operation. When it comes back to an earlier
 * value and the thread has written to nothing but its stack in between, the thread is in a loop
 * that only a change in memory can end. */
uint64_t fiber_fingerprint(unsigned thread);
/* The same, but each word of the registers and the stack counts as what `view` makes of it. */
uint64_t fiber_fingerprint_through(unsigned thread, uint64_t (*view)(uint64_t word));
bool fiber_stack_holds(unsigned thread, const void *address);
/* "stack", "thread_local" or "heap", with whose it is and how far into it the address lies, or
 * NULL. The thread is MAX_FIBERS for code outside any fiber. */
const char *fiber_region_of(const void *address, unsigned *thread, size_t *offset);

/* The operation at which code outside any fiber aborted the process, or NULL. It is an OP_FAIL or
 * an OP_UNSUPPORTED. */
const struct operation *fiber_outside_failure(void);
