/* Formats, splits, joins and compares strings, and makes them safe to print. */
#include "system/text.h"

#include "system/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

char *text(const char *format, ...) {
    va_list arguments;
    char *formatted = NULL;
    va_start(arguments, format);
    int length = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (length < 0) out_of_memory();
    char *kept = memcpy(pool_alloc((size_t)length + 1, 1), formatted, (size_t)length);
    free(formatted);
    return kept;
}

const char *text_counted(size_t count, const char *noun) {
    const char *plural = text_ends_with(noun, "ss") ? "es" : "s";
    return text("%zu %s%s", count, noun, count == 1 ? "" : plural);
}

bool text_starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

bool text_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    return length >= strlen(suffix) && strcmp(string + length - strlen(suffix), suffix) == 0;
}

bool text_is_utf8(const char *string) {
    return mbstowcs(NULL, string, 0) != (size_t)-1;
}

/* Returns the character's length in bytes, and its width as -1 when it is not printable. */
static size_t next_character(const char *at, int *width) {
    wchar_t character = (unsigned char)*at;
    int length = isascii(*at) ? 1 : mbtowc(&character, at, MB_CUR_MAX);
    *width = length > 0 && iswprint((wint_t)character) ? wcwidth(character) : -1;
    return length > 0 ? (size_t)length : 1;
}

const char *text_printable(const char *string) {
    char *copy = NULL;
    int width = 0;
    for (size_t at = 0, length = 0; string[at]; at += length) {
        length = next_character(string + at, &width);
        if (width >= 0) continue;
        if (!copy) copy = text("%s", string);
        memset(copy + at, '?', length);
    }
    return copy ? copy : string;
}

size_t text_width(const char *string) {
    size_t total = 0;
    while (*string) {
        int width = 0;
        size_t length = next_character(string, &width);
        total += width < 0 ? length : (size_t)width;
        string += length;
    }
    return total;
}

const char *text_for_shell(const char *string) {
    bool plain = *string != '\0';
    for (const char *at = string; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,:/%@", *at));
    if (plain) return string;
    char *quoted = pool_alloc(4 * strlen(string) + 3, 1);
    char *end = stpcpy(quoted, "'");
    for (; *string; string++)
        end = *string == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, string, 1);
    *end = '\'';
    return quoted;
}

const char *path_for_shell(const char *path) {
    return text_for_shell(*path == '-' && path[1] ? text("./%s", path) : path);
}

bool is_label(const char *string) {
    size_t length = 0;
    while (string[length] &&
           (isalnum((unsigned char)string[length]) || strchr("_.+-", string[length])))
        length++;
    return length >= 1 && length <= 64 && !string[length];
}

static int name_letter(char letter) {
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

bool same_name(const char *a, const char *b) {
    while (*a && name_letter(*a) == name_letter(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

/* Counts the letters that are missing, extra or wrong, and the neighbours that changed places. */
static size_t count_typos(const char *typed, const char *meant) {
    size_t length = strlen(meant);
    size_t *row = pool_alloc(3 * (length + 1), sizeof *row);
    size_t *previous = row + length + 1, *earlier = previous + length + 1;
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (size_t i = 1; typed[i - 1]; i++) {
        size_t *spare = earlier;
        earlier = previous;
        previous = row;
        row = spare;
        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            int letter = name_letter(typed[i - 1]), wanted = name_letter(meant[j - 1]);
            bool swapped = i > 1 && j > 1 && letter == name_letter(meant[j - 2]) &&
                           wanted == name_letter(typed[i - 2]);
            size_t replaced = swapped ? earlier[j - 2] + 1 : previous[j - 1] + (letter != wanted);
            size_t skipped = 1 + (previous[j] < row[j - 1] ? previous[j] : row[j - 1]);
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[length];
}

/* Returns the one name that has a word which starts with `part`, or NULL if none or several do. */
static const char *only_name_with(const char *part, struct words names) {
    const char *found = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const char *at = strcasestr(names.at[i], part);
        if (!at || (at > names.at[i] && name_letter(at[-1]) != '-')) continue;
        if (found) return NULL;
        found = names.at[i];
    }
    return found;
}

/* Short names lie close together: two letters turn "seqlock" into "hemlock". */
const char *suggest_name(const char *name, struct words names) {
    const char *stem = name + strspn(name, "-"), *nearest = NULL;
    if (strlen(stem) < 3) return "";
    size_t too_many = strlen(stem) < 9 ? 2 : 3;
    for (size_t i = 0; i < names.count; i++) {
        size_t typos = count_typos(stem, names.at[i] + strspn(names.at[i], "-"));
        if (typos >= too_many) continue;
        too_many = typos;
        nearest = names.at[i];
    }
    if (!nearest) nearest = only_name_with(stem, names);
    return nearest ? text("; did you mean '%s'?", nearest) : "";
}

void words_add(struct words *words, const char *word) {
    ARRAY_ADD(words, word);
}

void words_add_all(struct words *words, struct words more) {
    for (size_t i = 0; i < more.count; i++) words_add(words, more.at[i]);
}

void words_add_once(struct words *words, const char *word) {
    if (!words_have(*words, word)) words_add(words, word);
}

bool words_have(struct words words, const char *word) {
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.at[i], word) == 0) return true;
    return false;
}

struct words words_of(const char *const *array) {
    struct words words = {0};
    for (; *array; array++) words_add(&words, *array);
    return words;
}

char *text_lower(char *string) {
    for (char *at = string; *at; at++) *at = (char)tolower((unsigned char)*at);
    return string;
}

char *text_trimmed(char *string) {
    string += strspn(string, " ");
    for (size_t end = strlen(string); end > 0 && string[end - 1] == ' '; end--) string[end - 1] = 0;
    return string;
}

struct words words_split(const char *string, char separator) {
    struct words words = {0};
    for (char *rest = text("%s", string); rest;)
        words_add(&words, text_trimmed(strsep(&rest, (char[]){separator, '\0'})));
    return words;
}

void text_buffer_open(struct text_buffer *buffer) {
    *buffer = (struct text_buffer){0};
    buffer->out = open_memstream(&buffer->bytes, &buffer->size);
    if (!buffer->out) out_of_memory();
}

char *text_buffer_close(struct text_buffer *buffer) {
    if (fclose(buffer->out) != 0) out_of_memory();
    char *kept = memcpy(pool_alloc(buffer->size + 1, 1), buffer->bytes, buffer->size);
    free(buffer->bytes);
    return kept;
}

const char *words_join(struct words words, const char *separator) {
    size_t length = 1;
    for (size_t i = 0; i < words.count; i++) length += strlen(words.at[i]) + strlen(separator);
    char *joined = pool_alloc(length, 1);
    char *end = joined;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words.at[i]);
    return joined;
}

const char *words_in_prose(struct words words, size_t most) {
    if (words.count < 2) return words_join(words, "");
    bool cut = words.count > most + 1;
    const char *last = cut ? text("%zu more", words.count - most) : words.at[words.count - 1];
    words.count = cut ? most : words.count - 1;
    return text("%s and %s", words_join(words, ", "), last);
}
