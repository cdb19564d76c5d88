/* Splits C or C++ source into tokens, and keeps its spaces and comments, so that it can be changed
 * a little and written out as its author left it. */
#pragma once
#include "system/text.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK };

struct token {
    enum token_kind kind;
    /* Spaces and comments that end the token's line come after it, and all others before a token.
     */
    const char *before, *text, *after;
    size_t offset;         /* It counts the bytes of the source before `text`. */
    unsigned line, column; /* Both start at 1, and a column is a byte. */
    bool in_directive, starts_directive;

    /* These are left for a parser to set. */
    bool is_member, is_tag;
    const char *opens_type; /* A brace may have "struct", "union" or "enum". */
};

struct tokens {
    ARRAY_OF(struct token);
};

/* The last token is a TOKEN_END, which has the final comments before it. */
struct tokens tokens_of(const char *source);
/* The part shares its tokens with the whole. */
struct tokens tokens_part(struct tokens tokens, size_t start, size_t end);
void tokens_write(struct tokens tokens, FILE *out);
/* Returns them on one line, without comments. */
const char *tokens_line(struct tokens tokens);

/* In these, an index may lie outside the tokens, and `choices` has words with spaces between. */
const char *word_at(struct tokens tokens, size_t index);
bool is_one_of(const char *word, const char *choices);
bool word_is(struct tokens tokens, size_t index, const char *choices);
bool word_is_name(struct tokens tokens, size_t index);
bool is_directive(struct tokens tokens, size_t index, const char *choices);

/* Returns the index after the directive that starts at `index`. */
size_t directive_end(struct tokens tokens, size_t index);
/* Returns the index of the bracket that closes the one at `index`, or else the last index. */
size_t closing_of(struct tokens tokens, size_t index);
/* Returns the first of `choices` from `index` on that is in no further brackets, or else the
 * bracket or the end of a directive that stops the search, or else the count. */
size_t next_outside_brackets(struct tokens tokens, size_t index, const char *choices);

/* Returns what must stay of the space before a token that is removed: comments that stand apart
 * from it, and any that speak of a copyright or a licence. */
const char *lasting_comments(const char *before);
