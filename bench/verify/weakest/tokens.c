/* Splits a file into tokens. Of the operators, only :: and -> are more than one character. */
#include "verify/weakest/tokens.h"

#include "system/files.h"
#include "system/memory.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_word(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *past(const char *at, const char *closing) {
    const char *found = strstr(at, closing);
    return found ? found + strlen(closing) : at + strlen(at);
}

/* Returns the next `closing` or line break that has no backslash before it. */
static const char *unescaped(const char *at, char closing) {
    for (; *at && *at != closing && *at != '\n'; at++)
        if (*at == '\\' && at[1]) at += at[1] == '\r' && at[2] ? 2 : 1;
    return at;
}

/* Returns the end of the comment or the literal that starts here, or else `at`. */
static const char *past_prose(const char *at) {
    if (strncmp(at, "/*", 2) == 0) return past(at + 2, "*/");
    if (strncmp(at, "//", 2) == 0) return unescaped(at, '\n');
    if (strncmp(at, "R\"", 2) == 0)
        return past(at, text(")%.*s\"", (int)strcspn(at + 2, "("), at + 2));
    if (*at != '"' && *at != '\'') return at;
    const char *end = unescaped(at + 1, *at);
    return end + (*end == *at);
}

static const char *past_directive(const char *at) {
    while (*at && *at != '\n') {
        const char *end = past_prose(at);
        if (*at == '\\') end = at + 1 + strspn(at + 1, "\r") + 1;
        at = end > at && end[-1] ? end : at + 1;
    }
    return at;
}

/* A number may have quotes between its digits. */
static const char *past_token(const char *at) {
    if (strncmp(at, "::", 2) == 0 || strncmp(at, "->", 2) == 0) return at + 2;
    if (!is_in_word(*at)) return at + 1;
    bool is_number = isdigit((unsigned char)*at);
    while (is_in_word(*at) || (is_number && *at == '\'')) at++;
    return at;
}

static void split(struct source *source) {
    const char *start = source->text, *line_start = start;
    unsigned line = 1, parentheses = 0;
    for (const char *at = start; *at;) {
        const char *end = *at == '#' ? past_directive(at) : past_prose(at);
        if (end == at && isspace((unsigned char)*at)) end++;
        if (end == at) {
            end = past_token(at);
            parentheses -= *at == ')' && parentheses > 0;
            ARRAY_ADD(source, (struct token){(size_t)(at - start), (size_t)(end - start), line,
                                             (unsigned)(at - line_start) + 1, parentheses});
            parentheses += *at == '(';
        }
        for (; at < end; at++) {
            line += *at == '\n';
            if (*at == '\n') line_start = at + 1;
        }
    }
}

const struct source *source_at(const char *path) {
    static struct { ARRAY_OF(struct source *); } known;
    char real[PATH_MAX];
    if (realpath(path, real)) path = real;
    for (size_t i = 0; i < known.count; i++)
        if (strcmp(known.at[i]->path, path) == 0) return known.at[i];
    struct source *source = pool_alloc(1, sizeof *source);
    *source = (struct source){text("%s", path), file_text_or_empty(path)};
    split(source);
    ARRAY_ADD(&known, source);
    return source;
}

const char *token_text(const struct source *source, size_t index) {
    if (index >= source->count) return "";
    const struct token *token = &source->at[index];
    return text("%.*s", (int)(token->end - token->start), source->text + token->start);
}

bool token_is(const struct source *source, size_t index, const char *spelling) {
    if (index >= source->count) return false;
    const struct token *token = &source->at[index];
    return token->end - token->start == strlen(spelling) &&
           strncmp(source->text + token->start, spelling, strlen(spelling)) == 0;
}

bool token_is_word(const struct source *source, size_t index) {
    return index < source->count && is_in_word(source->text[source->at[index].start]);
}

size_t token_at(const struct source *source, unsigned line, unsigned column) {
    size_t index = 0;
    while (index < source->count &&
           (source->at[index].line != line || source->at[index].column != column))
        index++;
    return index;
}

size_t token_closing(const struct source *source, size_t opening) {
    size_t index = opening;
    for (int depth = 0; index < source->count; index++) {
        char first = source->text[source->at[index].start];
        depth += (strchr("([{", first) != NULL) - (strchr(")]}", first) != NULL);
        if (depth == 0) break;
    }
    return index;
}
