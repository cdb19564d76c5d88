/* Reads labels, directives, prefixes, mnemonics and operands. */
#include "simulator/assembly/statements.h"

#include <string.h>

struct reader {
    struct statements statements;
    bool is_inline, is_locked, is_repeated;
};

struct words operands_of(char *rest, const char *opening, const char *closing) {
    struct words operands = {0};
    int depth = 0;
    bool is_quoted = false;
    char *start = rest;
    for (char *at = rest; *at; at++) {
        is_quoted ^= *at == '"';
        if (is_quoted) continue;
        depth += (strchr(opening, *at) != NULL) - (strchr(closing, *at) != NULL);
        if (depth > 0 || (depth == 0 && *at != ',')) continue;
        *at = '\0';
        if (depth < 0) break;
        words_add(&operands, text_trimmed(start));
        start = at + 1;
    }
    start = text_trimmed(start);
    if (*start) words_add(&operands, start);
    return operands;
}

static void add(struct reader *reader, struct statement statement) {
    statement.is_inline = reader->is_inline;
    ARRAY_ADD(&reader->statements, statement);
}

static void read_instruction(struct reader *reader, const char *name, char *rest) {
    const char *whole = text("%s%s%s %s", reader->is_locked ? "lock " : "",
                             reader->is_repeated ? "rep " : "", name, rest);
    add(reader,
        (struct statement){STATEMENT_INSTRUCTION, .text = whole, .name = name,
                           .is_locked = reader->is_locked, .is_repeated = reader->is_repeated,
                           .operands = operands_of(rest, "(", ")")});
    reader->is_locked = reader->is_repeated = false;
}

static void read_statement(struct reader *reader, char *rest) {
    while (*(rest += strspn(rest, " \t"))) {
        size_t length = strcspn(rest, " \t:");
        char *name = text("%.*s", (int)length, rest);
        if (rest[length] == ':') {
            add(reader,
                (struct statement){STATEMENT_LABEL, .text = text("%s:", name), .name = name});
            rest += length + 1;
            continue;
        }
        if (*name == '.') {
            add(reader, (struct statement){STATEMENT_DIRECTIVE, .text = rest, .name = name});
            return;
        }
        rest += length;
        if (strcmp(text_lower(name), "lock") == 0) {
            reader->is_locked = true;
        } else if (strcmp(name, "rep") == 0 || strcmp(name, "repz") == 0) {
            reader->is_repeated = true;
        } else {
            read_instruction(reader, name, text_trimmed(rest));
            return;
        }
    }
}

/* A line with a quoted string is a directive, and is kept whole. */
static void read_line(struct reader *reader, char *line) {
    line += strspn(line, " \t");
    if (strcmp(line, "#APP") == 0 || strcmp(line, "# Start of file scope inline assembly") == 0)
        reader->is_inline = true;
    if (strcmp(line, "#NO_APP") == 0 || strcmp(line, "# End of file scope inline assembly") == 0)
        reader->is_inline = false;
    if (line[strcspn(line, "\"#")] == '"') {
        read_statement(reader, line);
        return;
    }
    line[strcspn(line, "#")] = '\0';
    for (char *tab = line; (tab = strchr(tab, '\t'));) *tab = ' ';
    for (char *start = NULL, *end = NULL;
         (start = strstr(line, "/*")) && (end = strstr(start, "*/"));)
        memset(start, ' ', (size_t)(end + 2 - start));
    for (char *piece = NULL; (piece = strsep(&line, ";"));) read_statement(reader, piece);
}

struct statements statements_of(const char *assembly) {
    struct reader reader = {0};
    char *copy = text("%s", assembly);
    for (char *line = NULL; (line = strsep(&copy, "\n"));) read_line(&reader, line);
    return reader.statements;
}

bool statement_is(const struct statement *statement, const char *base) {
    size_t length = strlen(base);
    if (statement->kind != STATEMENT_INSTRUCTION || strncmp(statement->name, base, length) != 0)
        return false;
    const char *suffix = statement->name + length;
    return !*suffix || (strchr("bwlq", *suffix) && !suffix[1]);
}

bool statement_is_spin_hint(const struct statement *statement) {
    return statement_is(statement, "pause") ||
           (statement->is_repeated && statement_is(statement, "nop"));
}
