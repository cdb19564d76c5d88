/* Divides C source into its top-level items, and says which names each declares. This is no full
 * parser. Whatever it gets wrong makes a header that does not compile, which is then refused. */
#pragma once
#include "system/c_tokens.h"

enum item_kind {
    ITEM_OTHER,       /* It has no name, like an assertion, or a directive other than a macro's. */
    ITEM_GENERATED,   /* A macro writes it, so what it declares is not known. */
    ITEM_DECLARATION, /* It only announces a function, a variable or a structure. */
    ITEM_MACRO,       /* It is a #define or an #undef. */
    ITEM_TYPE,
    ITEM_VARIABLE,
    ITEM_FUNCTION,
};

struct item {
    enum item_kind kind;
    struct tokens tokens;
    struct words names; /* They are spelled as by name_at. */
    struct {
        ARRAY_OF(size_t);
    } declarators;      /* This is where its functions, variables or typedefs are named. */
    struct tokens body; /* A function has this, with its braces. */
};

struct macro {
    const char *name;
    bool takes_arguments;
    struct tokens parameters, body;
};

struct items {
    ARRAY_OF(struct item);
    struct {
        ARRAY_OF(struct macro);
    } macros;
};

struct items items_of(const char *source);
const char *items_text(struct items items);
/* These keep the comments that last, and leave an item that is good only for items_text. */
void item_remove(struct item *item);
void item_replace(struct item *item, const char *source);

/* Returns the name that a token may refer to at the top level: "x", or "struct x" for any tag. It
 * is NULL for a member, and for whatever else is no such name. */
const char *name_at(struct items items, struct tokens tokens, size_t index);
/* These return NULL when there is none. The second does so too when there are several. */
const struct macro *macro_named(struct items items, const char *name);
struct item *only_item_named(struct items items, enum item_kind kind, const char *name);
/* Says whether one of `choices` is among the tokens, or in a macro that they use. */
bool mentions(struct items items, struct tokens tokens, const char *choices);
bool item_is_static(struct items items, const struct item *item);
bool is_type_keyword(const char *word);
