/* Finds the function, file and line of an address in an ELF file, with elfutils' libdw. */
#pragma once
#include "system/error.h"
#include "system/text.h"

#include <stdint.h>

struct source_place {
    const char *function;  /* It is demangled. A stripped file gives NULL. */
    const char *file;      /* It is NULL without debug information. */
    unsigned line, column; /* Each starts at 1, and is 0 if it is not known. */
};

/* The innermost place comes first, and then each function that it was inlined into. */
struct source_places {
    ARRAY_OF(struct source_place);
};

struct symbols {
    struct Dwfl *session;
    struct Dwfl_Module *module;
};

bool symbols_open(const char *path, struct symbols *symbols, struct error *error);
void symbols_close(struct symbols *symbols);
bool symbols_define(const struct symbols *symbols, const char *name);

/* An address is one of the file's own: the address at run time less the load bias. For a return
 * address, subtract 1 to get the call. There is always at least one place. */
struct source_places symbols_places(const struct symbols *symbols, uint64_t address);
/* Returns the function or variable that holds the address, or NULL. `offset` receives how far into
 * it the address is. */
const char *symbols_name(const struct symbols *symbols, uint64_t address, uint64_t *offset);
/* Returns a symbol of C++ as it is written in source, and any other name, or NULL, as it is. */
const char *symbols_demangled(const char *name);
