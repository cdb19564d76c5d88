/* Reads the tokens of C source, and finds its brackets and directives. */
#include "system/c_tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character & 0x80;
}

static size_t splice_length(const char *at) {
    return text_starts_with(at, "\\\n") ? 2 : text_starts_with(at, "\\\r\n") ? 3 : 0;
}

/* Skips spaces and comments, up to the end of the line. */
static const char *skip_in_line(const char *at) {
    for (;;) {
        if (splice_length(at)) {
            at += splice_length(at);
        } else if (text_starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (text_starts_with(at, "//")) {
            while (*at && *at != '\n') at += splice_length(at) ? splice_length(at) : 1;
        } else if (*at != '\n' && isspace((unsigned char)*at)) {
            at++;
        } else {
            return at;
        }
    }
}

static const char *end_of_quoted(const char *at, char closer) {
    for (at++; *at && *at != '\n'; at++) {
        if (*at == closer) return at + 1;
        if (*at == '\\' && at[1]) at++;
    }
    return at;
}

/* It reads R"DELIMITER(...)DELIMITER". */
static const char *end_of_raw_string(const char *at) {
    const char *closer = text(")%.*s\"", (int)strcspn(at + 2, "("), at + 2);
    const char *end = strstr(at, closer);
    return end ? end + strlen(closer) : at + strlen(at);
}

/* In C++ a number may have quotes between its digits. */
static const char *end_of_number(const char *at) {
    while (is_name_character(*at) || *at == '.' || (*at == '\'' && is_name_character(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

static size_t mark_length(const char *at) {
    static const char *const longer[] = {
        "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
        "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "##", "::", NULL};
    for (const char *const *mark = longer; *mark; mark++)
        if (text_starts_with(at, *mark)) return strlen(*mark);
    return 1;
}

static const char *read_token(const char *at, bool names_header, struct token *token) {
    const char *end = at;
    if (*at == '"' || *at == '\'' || (names_header && *at == '<')) {
        token->kind = TOKEN_STRING;
        end = *at == '<' ? end_of_quoted(at, '>') : end_of_quoted(at, *at);
    } else if (text_starts_with(at, "R\"")) {
        token->kind = TOKEN_STRING;
        end = end_of_raw_string(at);
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        token->kind = TOKEN_NUMBER;
        end = end_of_number(at);
    } else if (is_name_character(*at)) {
        token->kind = TOKEN_NAME;
        while (is_name_character(*end)) end++;
    } else if (*at) {
        token->kind = TOKEN_MARK;
        end += mark_length(at);
    }
    token->text = text("%.*s", (int)(end - at), at);
    return end;
}

struct tokens tokens_of(const char *source) {
    struct tokens tokens = {0};
    const char *at = source, *counted = source, *line_start = source;
    bool in_directive = false;
    for (unsigned line = 1;;) {
        const char *start = at;
        bool starts_line = at == source;
        for (; *(at = skip_in_line(at)) == '\n'; at++) starts_line = true;
        for (; counted < at; counted++) {
            line += *counted == '\n';
            if (*counted == '\n') line_start = counted + 1;
        }
        struct token token = {.before = text("%.*s", (int)(at - start), start),
                              "",
                              "",
                              (size_t)(at - source),
                              line,
                              (unsigned)(at - line_start) + 1};
        at = read_token(at, is_directive(tokens, tokens.count - 2, "include"), &token);
        token.starts_directive = starts_line && strcmp(token.text, "#") == 0;
        if (starts_line || token.kind == TOKEN_END) in_directive = token.starts_directive;
        token.in_directive = in_directive;
        const char *next = skip_in_line(at);
        if (*next == '\n' && next > at) {
            token.after = text("%.*s", (int)(next - at), at);
            at = next;
        }
        ARRAY_ADD(&tokens, token);
        if (token.kind == TOKEN_END) return tokens;
    }
}

struct tokens tokens_part(struct tokens tokens, size_t start, size_t end) {
    if (end > tokens.count) end = tokens.count;
    if (start > end) start = end;
    return (struct tokens){tokens.at + start, end - start};
}

void tokens_write(struct tokens tokens, FILE *out) {
    for (size_t i = 0; i < tokens.count; i++)
        fprintf(out, "%s%s%s", tokens.at[i].before, tokens.at[i].text, tokens.at[i].after);
}

const char *tokens_line(struct tokens tokens) {
    struct text_buffer line;
    text_buffer_open(&line);
    for (size_t i = 0; i < tokens.count; i++)
        fprintf(line.out, "%s%s", i > 0 && *tokens.at[i].before ? " " : "", tokens.at[i].text);
    return text_buffer_close(&line);
}

const char *word_at(struct tokens tokens, size_t index) {
    return index < tokens.count ? tokens.at[index].text : "";
}

bool is_one_of(const char *word, const char *choices) {
    size_t length = strlen(word);
    for (const char *at = choices; length && (at = strstr(at, word)); at++)
        if ((at == choices || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

bool word_is(struct tokens tokens, size_t index, const char *choices) {
    return is_one_of(word_at(tokens, index), choices);
}

bool word_is_name(struct tokens tokens, size_t index) {
    return index < tokens.count && tokens.at[index].kind == TOKEN_NAME;
}

bool is_directive(struct tokens tokens, size_t index, const char *choices) {
    return index < tokens.count && tokens.at[index].starts_directive &&
           word_is(tokens, index + 1, choices) && tokens.at[index + 1].in_directive;
}

size_t directive_end(struct tokens tokens, size_t index) {
    do index++;
    while (index < tokens.count && tokens.at[index].in_directive &&
           !tokens.at[index].starts_directive);
    return index;
}

size_t closing_of(struct tokens tokens, size_t index) {
    size_t end = next_outside_brackets(tokens, index + 1, "");
    return end < tokens.count ? end : tokens.count - 1;
}

size_t next_outside_brackets(struct tokens tokens, size_t index, const char *choices) {
    /* A part that is the body of a macro starts within its directive. */
    size_t from = index > 0 ? index - 1 : 0;
    bool in_directive =
        from < tokens.count && tokens.at[from].in_directive && directive_end(tokens, from) > index;
    size_t end = in_directive ? directive_end(tokens, from) : tokens.count;
    for (size_t depth = 0; index < end; index++) {
        if (tokens.at[index].in_directive != in_directive) continue;
        bool closes = word_is(tokens, index, ") ] }");
        if (depth == 0 && (closes || word_is(tokens, index, choices))) return index;
        depth = depth + word_is(tokens, index, "( [ {") - closes;
    }
    return end;
}

const char *lasting_comments(const char *before) {
    if (strcasestr(before, "copyright") || strcasestr(before, "licen")) return text("%s\n", before);
    const char *end = before;
    for (const char *at = before; *(at = skip_in_line(at)) == '\n'; at++)
        if (at[1 + strspn(at + 1, " \t\r")] == '\n') end = at + 1;
    return text("%.*s", (int)(end - before), before);
}
