/* Reads both of rustc's formats for symbols. The newer is in "v0 Symbol Format" of the rustc book.
 */
#include "program/rust_names.h"

#include "system/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The older symbols have been demangled as C++. They end in a hash, and spell punctuation out. */
static const char *older_path(const char *function) {
    static const char *const spellings[][2] = {
        {"_$LT$", "<"}, {"$LT$", "<"}, {"$GT$", ">"},  {"_$u7b$", "{"}, {"$u7b$", "{"},
        {"$u7d$", "}"}, {"$RF$", "&"}, {"$u20$", " "}, {"$C$", ","},    {"$LP$", "("},
        {"$RP$", ")"},  {"..", "::"},  {"$u5b$", "["}, {"$u5d$", "]"}};
    enum { HASH_DIGITS = 16, SPELLINGS = sizeof spellings / sizeof *spellings };
    const char *hash = strrchr(function, 'h');
    if (!hash || hash - function < 2 || strncmp(hash - 2, "::", 2) != 0 ||
        strspn(hash + 1, "0123456789abcdef") != HASH_DIGITS)
        return NULL;
    char *name = text("%s", function), *end = name;
    for (const char *at = function; at < hash - 2;) {
        size_t i = 0;
        while (i < SPELLINGS && strncmp(at, spellings[i][0], strlen(spellings[i][0])) != 0) i++;
        end = i < SPELLINGS ? mempcpy(end, spellings[i][1], strlen(spellings[i][1]))
                            : mempcpy(end, at, 1);
        at += i < SPELLINGS ? strlen(spellings[i][0]) : 1;
    }
    *end = '\0';
    return name;
}

enum { MOST_PARTS = 500 };

struct symbol_reader {
    const char *at;
    unsigned parts;
};

static bool skip_letter(struct symbol_reader *reader, char letter) {
    if (*reader->at != letter) return false;
    reader->at++;
    return true;
}

static bool skip_base_62(struct symbol_reader *reader) {
    while (isalnum((unsigned char)*reader->at)) reader->at++;
    return skip_letter(reader, '_');
}

static bool skip_disambiguator(struct symbol_reader *reader) {
    return !skip_letter(reader, 's') || skip_base_62(reader);
}

/* Only a closure has no name. */
static bool read_identifier(struct symbol_reader *reader, struct words *path) {
    if (!skip_disambiguator(reader) || !isdigit((unsigned char)*reader->at)) return false;
    if (skip_letter(reader, '0')) {
        words_add(path, "{{closure}}");
        return true;
    }
    char *name = NULL;
    size_t length = strtoul(reader->at, &name, 10);
    if (*name == '_') name++;
    if (length > strlen(name)) return false;
    words_add(path, text("%.*s", (int)length, name));
    reader->at = name + length;
    return true;
}

/* Reads a path or a type. A method goes by the module of its `impl`, and its type's own name. A
 * reference to an earlier part adds nothing. */
// NOLINTNEXTLINE(misc-no-recursion): the parts are counted
static bool read_part(struct symbol_reader *reader, struct words *path) {
    struct words other = {0};
    if (!*reader->at || ++reader->parts > MOST_PARTS) return false;
    char tag = *reader->at++;
    switch (tag) {
    case 'C': return read_identifier(reader, path);
    case 'N':
        if (!*reader->at++) return false;
        return read_part(reader, path) && read_identifier(reader, path);
    case 'M':
    case 'X':
        if (!skip_disambiguator(reader) || !read_part(reader, path) || !read_part(reader, &other))
            return false;
        if (other.count) words_add(path, other.at[other.count - 1]);
        return tag == 'M' || read_part(reader, &other);
    case 'Y': return read_part(reader, &other) && read_part(reader, path);
    case 'I':
    case 'T':
        if (tag == 'I' && !read_part(reader, path)) return false;
        while (!skip_letter(reader, 'E'))
            if (!read_part(reader, &other)) return false;
        return true;
    case 'R':
    case 'Q': return (!skip_letter(reader, 'L') || skip_base_62(reader)) && read_part(reader, path);
    case 'O':
    case 'P':
    case 'S': return read_part(reader, path);
    case 'B':
    case 'L': return skip_base_62(reader);
    default: return islower((unsigned char)tag); /* a basic type */
    }
}

const char *rust_path(const char *symbol) {
    if (strncmp(symbol, "_R", 2) != 0) return older_path(symbol);
    struct words path = {0};
    bool is_read = read_part(&(struct symbol_reader){symbol + 2}, &path);
    if (path.count == 0) return NULL;
    return text("%s%s", words_join(path, "::"), is_read ? "" : "::?");
}
