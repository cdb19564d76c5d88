/* A fiber's own memory: its stack, and above that its thread_data and thread-local variables. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fiber;

/* The stack that the C library gives a thread unless it is asked for another size. */
size_t stack_default_bytes(void);
/* The stack that a program's main thread may use. */
size_t stack_main_bytes(void);

/* Gives the fiber its memory, with a stack for code that natively has one of `stack_bytes`. When a
 * fiber overflows it, `on_overflow` is called on another stack, and must not return. */
void stack_provide(struct fiber *fiber, size_t stack_bytes, void (*on_overflow)(const char *why));
/* Finds the thread whose stack or thread-local variables hold this address. */
bool fiber_owning(const void *address, unsigned *thread);

/* Zeroed private memory that is only backed once it is touched. It is at `address`, unless that is
 * zero or taken, so that a lock that hashes addresses does the same in every run. */
char *map_near(uintptr_t address, size_t bytes);
