/* Reads labels, directives, prefixes, mnemonics and operands. */
#include "simulator/assembly/statements.h"

#include <fnmatch.h>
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

bool matches_any(const char *name, const char *patterns) {
    char pattern[32];
    for (int used = 0; sscanf(patterns, "%31s%n", pattern, &used) == 1; patterns += used)
        if (fnmatch(pattern, name, 0) == 0) return true;
    return false;
}

const char *statement_memory_operand(const struct statement *instruction) {
    for (size_t i = 0; i < instruction->operands.count; i++) {
        const char *operand = instruction->operands.at[i];
        if (strchr(operand, ':') || !strchr("%$", *operand)) return operand;
    }
    return NULL;
}

static int size_of_suffix(char suffix) {
    const char *suffixes = "bwlq", *found = suffix ? strchr(suffixes, suffix) : NULL;
    return found ? 1 << (found - suffixes) : 0;
}

static int size_of_register(const char *name) {
    if (matches_any(name, "%[a-d][lh] %[sd]il %[sb]pl %r*[0-9]b")) return 1;
    if (matches_any(name, "%[a-d]x %[sd]i %[sb]p %r*[0-9]w")) return 2;
    if (matches_any(name, "%e?? %r*[0-9]d")) return 4;
    return matches_any(name, "%r? %r??") ? 8 : 0;
}

int statement_access_size(const struct statement *instruction) {
    static const char *const bases[] = {
        "mov", "cmp", "test", "add", "sub", "adc", "sbb", "and",  "or",   "xor",     "inc",
        "dec", "neg", "not",  "bt",  "bts", "btr", "btc", "xchg", "xadd", "cmpxchg", NULL};
    const char *name = instruction->name;
    if (matches_any(name, "cmpxchg8b")) return 8;
    if (matches_any(name, "cmpxchg16b")) return 16;
    if (matches_any(name, "mov[zs][bwl][wlq] mov[zs][bw]")) return size_of_suffix(name[4]);
    if (matches_any(name, "set*")) return 1;
    /* A bit number in a register can reach past the operand. */
    if (matches_any(name, "bt*") && *instruction->operands.at[0] != '$') return 0;
    for (const char *const *base = bases; *base; base++) {
        if (!statement_is(instruction, *base)) continue;
        int size = size_of_suffix(name[strlen(*base)]);
        for (size_t i = 0; !size && i < instruction->operands.count; i++)
            size = size_of_register(instruction->operands.at[i]);
        return size;
    }
    return 0;
}
