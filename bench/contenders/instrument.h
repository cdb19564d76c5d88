/* Compiles a lock with the compiler's thread instrumentation, which both ThreadSanitizer and the
 * simulator build on, and finds what that instrumentation cannot see. */
#pragma once
#include "contenders/compiler.h"

struct instrumented {
    const char *object;           /* This is its path in the build folder. */
    struct words outside_symbols; /* It uses these and does not define them. */
    bool has_thread_locals;
    bool has_opaque_assembly;
};

/* The lock must have source. `flags` are more flags for the compiler, ended by NULL. It fails with
 * ERROR_UNSUPPORTED for a lock that cannot be instrumented. */
bool instrument(const struct build_dir *build_dir, const struct lock_entry *entry,
                const char *const *flags, struct instrumented *result, struct error *error);

/* Says whether the compiler's assembly holds inline assembly other than spin hints. */
bool has_opaque_assembly(const char *assembly);
/* Fills in what the symbols show, from a file's table of type SHT_SYMTAB or SHT_DYNSYM. */
bool read_symbols(const char *path, unsigned table_type, struct instrumented *result,
                  struct error *error);
