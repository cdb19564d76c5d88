/* Splits the x86-64 assembly that a compiler wrote, in AT&T syntax, into statements. */
#pragma once
#include "system/text.h"

enum statement_kind { STATEMENT_DIRECTIVE, STATEMENT_LABEL, STATEMENT_INSTRUCTION };

struct statement {
    enum statement_kind kind;
    bool is_inline;   /* It comes from an asm statement in the source. */
    const char *text; /* All of it, without a comment. */
    const char *name; /* The directive, the label without its colon, or the mnemonic. */

    /* Of an instruction. A prefix that stood alone has been joined to it. */
    bool is_locked, is_repeated;
    struct words operands;
};

struct statements {
    ARRAY_OF(struct statement);
};

struct statements statements_of(const char *assembly);

/* Splits `rest` in place at the commas outside quotes and brackets, up to a bracket that was opened
 * before it. */
struct words operands_of(char *rest, const char *opening, const char *closing);

/* Whether the mnemonic is `base`, with or without a suffix for the size. */
bool statement_is(const struct statement *statement, const char *base);
bool statement_is_spin_hint(const struct statement *statement);
/* The operand of an instruction that lies in memory, or NULL, and its size, or zero if unknown. */
const char *statement_memory_operand(const struct statement *instruction);
int statement_access_size(const struct statement *instruction);

/* The patterns are a shell's, separated by spaces. */
bool matches_any(const char *name, const char *patterns);
