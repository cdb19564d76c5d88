/* The rows of table.def, which says what becomes of each call that leaves a loaded library. */
#pragma once
#include "simulator/calls/calls.h"

enum { MOST_ARGUMENTS = 6 };

/* What a real function does with the memory that one of its arguments points to. */
struct argument_use {
    enum { USE_NONE, USE_READ, USE_WRITE } use;
    enum {
        EXTENT_FIXED,        /* `number` bytes, from `offset` on. */
        EXTENT_OPTIONAL,     /* The same, but the pointer may be NULL. */
        EXTENT_COUNTED,      /* As many bytes as argument `number` says. */
        EXTENT_STRING,       /* A string. */
        EXTENT_SHORT_STRING, /* A string, but no more bytes than argument `number` says. */
        EXTENT_COPY,         /* As many bytes as the string in argument `number` has. */
        EXTENT_CPP_STRING,   /* A std::string and its characters. */
    } extent;
    unsigned number, offset;
};

struct library_row {
    enum {
        ROW_END,
        ROW_SECTION,
        ROW_MODEL,
        ROW_REAL,
        ROW_FORWARD,
        ROW_LINKED,
        ROW_SYSTEM_CALL
    } kind;
    const char *symbols;    /* Separated by spaces. Only those of ROW_LINKED may have wildcards. */
    void (*function)(void); /* The model, or what makes the accesses of a real function. */
    const char *target;     /* The symbol to forward to, or the virtual table of what is thrown. */
    struct argument_use uses[MOST_ARGUMENTS];
    long number; /* Of a system call. */

    /* A section says these of the rows that follow it. */
    const char *stand_in; /* What users are told is modelled instead of run, or NULL. */
    bool is_for_programs; /* A lock may not call them. */
};

extern const struct library_row library_table[];

/* One symbol of a row whose function serves several rows. Its stub sets `running_binding`. */
struct binding {
    const struct library_row *row;
    void *real; /* The address of the row's target if it has one, and otherwise of the symbol. */
};
extern const struct binding *running_binding;
