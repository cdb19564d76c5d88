/* The running fiber, as the simulator's own functions see it when the loaded library calls them. */
#pragma once
#include "simulator/operation.h"
#include "simulator/thread_data.h"
#include "simulator/world.h"

enum { THREAD_LOCAL_BYTES = 256 << 10 };

/* What the `address` of an OP_SPAWN points to. */
struct spawn {
    void (*body)(unsigned thread);
    void *(*start)(void *);
    void *argument;
    size_t stack_bytes; /* Zero gives the C library's default. */
};

struct fiber {
    struct operation operation;
    void *stack_pointer;
    char *stack_top;
    const char *deepest; /* The lowest stack pointer at which it has stopped. */
    void (*body)(unsigned thread);
    struct thread_data *data;
    char *thread_locals;
    unsigned number;
    uint64_t pauses; /* Since its last operation other than a plain read. */
    const void *last_read;
    uint64_t hidden_changes; /* To state that no operation shows, such as its heap's. */
};

/* Code outside any fiber runs as one more, whose number is MAX_FIBERS. */
extern struct fiber *running;
/* The return address of the library's current call into the simulator. */
extern uintptr_t running_caller;

struct fiber *fiber_numbered(unsigned thread);
/* Hands running->operation to the driver, and returns as fiber_perform does. */
uint64_t fiber_stop(void);

/* As a function's last statement, this leaves no frame on the stack to disturb a fingerprint. */
#define PERFORM(...) (running->operation = (struct operation){__VA_ARGS__}, fiber_stop())

_Noreturn void fiber_fail(enum operation_kind kind, const char *message);

/* Every fiber's thread-local variables start as a copy of `image`, and then zeros up to `size`. */
void fibers_set_thread_locals(const void *image, size_t image_size, size_t size);
/* Makes the memory of code outside any fiber ready, and starts its thread-local variables anew. */
void fibers_reset_outside(void);

/* Finds the thread from whose arena this address was allocated. */
bool heap_owning(const void *address, unsigned *thread, size_t *offset);
