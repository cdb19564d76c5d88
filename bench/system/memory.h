/* Allocates memory. Running out of it ends the program with exit code 2, so nothing here returns
 * NULL. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* The pool holds what lives as long as the command, so nobody has to free it. Its memory is zeroed.
 * Only the main thread may use it. */
void *pool_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void pool_free(void *block);
void pool_free_all(void);

/* Returns zeroed, page-aligned memory that a forked child shares with its parent. */
void *shared_alloc(size_t bytes) __attribute__((returns_nonnull));
void shared_free(void *block, size_t bytes);
/* Returns what it costs on this machine to get such memory, touch it and free it. The first call
 * measures. */
double shared_memory_ns_per_byte(void);

_Noreturn void out_of_memory(void);
/* A child process that then runs out sets this shared flag, and leaves the message to its parent.
 */
void tell_parent_when_out_of_memory(bool *flag);
