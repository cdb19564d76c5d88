/* The parts of the library that measures a program's locks. */
#pragma once
#include "program/preload/hooks.h"
#include "program/preload/profile/area.h"

extern struct profile_area *area; /* NULL until it is mapped, or when lockbench is gone */

/* call_paths.c */
void call_paths_start(void);
/* The number of the path by which this request was made. It leaves errno alone. */
uint32_t call_path_of(const struct lock_request *request, enum lock_kind kind);

/* threads.c */
void threads_start(void);
/* A slot for the calling thread, or NULL when there is none. It leaves errno alone. */
struct thread_slot *thread_slot_open(void);
void threads_after_fork(void);
