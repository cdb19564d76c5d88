/* The compiler does not instrument inline assembly, or builtins such as a pause. So its assembly is
 * rewritten: each such instruction first calls the simulator with what it is about to do. */
#pragma once
#include "simulator/assembly/entry.h"
#include "system/error.h"

#include <stdio.h>

struct rewritten {
    const char *assembly;
    bool has_unknown_order; /* Assembly touches memory or fences it. */
};

/* It fails with ERROR_UNSUPPORTED, and names the instruction, for one that it cannot follow. */
bool rewrite_assembly(const char *assembly, bool shortens_delays, struct rewritten *result,
                      struct error *error);

/* Writes a call that tells the simulator of an access to the operand `address`. */
void write_access(FILE *out, enum assembly_request request, const char *address, int size);
