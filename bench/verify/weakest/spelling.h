/* Finds the call that a place in the debug information stands for, and how it gives its orders. */
#pragma once
#include "simulator/operation.h"
#include "system/c_tokens.h"

enum spelling {
    SPELLED_ELSEWHERE, /* The order is a variable, a constant or a macro. */
    SPELLED_BY_DEFAULT,
    SPELLED_OUT,
};

/* Each size_t is the index of a token. */
struct source_call {
    size_t name, closing;
    bool is_standard; /* It is C's, C++'s or the compiler's, and no wrapper of the user's. */
    bool is_method;
    bool is_nested; /* It stands among the arguments of the call that the place names. */
    enum spelling spelling;
    unsigned literal_count;
    size_t literals[2];           /* The last word of each order that is spelled out. */
    uint8_t order, failure_order; /* Unless they are spelled elsewhere. */
};

struct source_calls {
    ARRAY_OF(struct source_call);
};

/* A compiler gives all that a macro expands to the place of its name, so there may be several.
 * There is none for an operator, or for a macro that does not take its order as an argument. */
struct source_calls calls_at(struct tokens tokens, unsigned line, unsigned column,
                             enum operation_kind kind);
/* Returns the order in the style of that literal, such as __ATOMIC_ACQUIRE. */
const char *order_spelled_like(const char *literal, enum order order);
/* Returns the first token of a name such as std::memory_order::acquire, given its last. */
size_t qualified_start(struct tokens tokens, size_t last);
