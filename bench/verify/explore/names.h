/* Addresses and values in words that read the same in every run. For the process that has loaded
 * the library. */
#pragma once
#include "simulator/library.h"
#include "verify/explore/execution.h"

void names_use_library(const struct library *library);

/* "mcs.c:12", or "flag.h:6, from ttas.c:8" for inlined code. "" for the scenario's own code. */
const char *name_of_code(uintptr_t pc);
/* " at " and the same, or "". */
const char *at_code(uintptr_t pc);
/* "lock+8", "self[1]+0", "a_static+4", or a rougher description. */
const char *name_of_address(const void *address);
const char *name_of_value(memory_value value);
/* "load", "plain write", "compare-and-swap" and so on. */
const char *name_of_access(enum operation_kind kind, enum origin origin);
/* "thread 1's load at mcs.c:12". */
const char *access_in_words(struct access access);
/* "relaxed", "acquire" and so on; or for an access with no order of its own, what it is. */
const char *name_of_order(enum order order, enum origin origin);
