/* Finds the places where a lock may keep state outside the memory that it was given. */
#pragma once
#include "contenders/registry.h"
#include "threads/carries.h"

/* This is where malloc serves the main thread, which runs the lock's init. It may be empty. */
struct walked_area area_of_heap(void);
/* These are the static variables of a loaded plug-in. A built-in lock gets an empty area. */
struct walked_area area_of_variables(const struct lock_entry *entry);
