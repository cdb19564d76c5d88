/* Searches a stream's buffer from its end.
 *
 * regexec tries each start in turn, so a line that nearly matches takes it quadratic time. But one
 * try says whether there is any match, if the expression begins by skipping anything. That question
 * finds the last place where a match can start, and only there is the match itself sought. */
#include "program/last_match.h"

#include "system/memory.h"
#include "system/text.h"

#include <regex.h>
#include <string.h>
#include <wchar.h>

enum { BUFFER_BYTES = 2 * LONGEST_MATCH, PIECE_BYTES = 1024 };

struct last_match {
    regex_t exact, anywhere;
    const char *needed; /* Every match has this text in it. It may be empty. */
    bool skips;         /* `anywhere` does its own skipping. */
    char *bytes;
    size_t size;
    size_t clean;   /* The bytes before this are whole characters. */
    size_t first;   /* The bytes before this have been searched, and are kept as context. */
    bool has_ended; /* No more bytes will come. */
    char *found;
    size_t match_start, match_end; /* if the last search of the buffer found a match */
};

/* POSIX has no \d, and glibc would silently take it for the letter. */
static const char *with_digit_classes(const char *pattern) {
    char *result = pool_alloc(3 * strlen(pattern) + 1, 1), *end = result;
    bool in_brackets = false;
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '\\' && at[1] == 'd') {
            end = stpcpy(end, in_brackets ? "0-9" : "[0-9]");
            at++;
            continue;
        }
        if (*at == '[' || (*at == ']' && at > pattern && at[-1] != ':')) in_brackets = *at == '[';
        if (at[0] == '\\' && at[1] && !in_brackets) *end++ = *at++;
        *end++ = *at;
    }
    return result;
}

static int compile(regex_t *compiled, const char *pattern, int flags) {
    return regcomp(compiled, with_digit_classes(pattern), REG_EXTENDED | REG_NEWLINE | flags);
}

bool pattern_check(const char *pattern, struct error *error) {
    regex_t compiled;
    char why[200];
    int result = compile(&compiled, pattern, 0);
    if (result == 0) {
        regfree(&compiled);
        return true;
    }
    regerror(result, &compiled, why, sizeof why);
    return fail(error, "'%s' is not a POSIX extended regular expression: %s", pattern, why);
}

static bool has_back_reference(const char *pattern) {
    for (const char *at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (at[1] >= '1' && at[1] <= '9') return true;
    return false;
}

/* Returns the last character of the escape, bracket expression or count that starts here. */
static const char *end_of_item(const char *at) {
    if (*at == '\\') return at[1] ? at + 1 : at;
    if (*at == '{') return at + strcspn(at + 1, "}");
    if (*at != '[') return at;
    at += at[1] == '^' ? 3 : 2;
    for (; *at != ']'; at++)
        if (at[0] == '[' && strchr(":.=", at[1])) at = strstr(at + 2, (char[]){at[1], ']', 0}) + 1;
    return at;
}

/* The longest run of plain characters outside all groups. Output without it is passed over quickly,
 * which matters because the program waits while its output is searched. */
static const char *needed_text(const char *pattern) {
    const char *best = "";
    size_t run = 0;
    int depth = 0;
    for (const char *at = pattern; *at; at = end_of_item(at) + 1) {
        if (*at == '|' && depth <= 0) return "";
        depth += (*at == '(') - (*at == ')');
        bool is_plain = *at > 0 && *at < 0x7f && !strchr("\\[]{}()|.*+?^$", *at);
        bool is_repeated = at[1] && strchr("*+?{", at[1]);
        run = depth == 0 && is_plain && !is_repeated ? run + 1 : 0;
        if (run > strlen(best)) best = text("%.*s", (int)run, at + 1 - run);
    }
    return best;
}

/* Further groups would renumber back-references. */
struct last_match *last_match_open(const char *pattern) {
    struct last_match *search = pool_alloc(1, sizeof *search);
    search->needed = needed_text(with_digit_classes(pattern));
    search->skips = !has_back_reference(pattern);
    const char *skipping = search->skips ? text("(.|\n)*(%s)", pattern) : pattern;
    if (compile(&search->exact, pattern, 0) != 0 || compile(&search->anywhere, skipping, REG_NOSUB))
        out_of_memory();
    search->bytes = pool_alloc(BUFFER_BYTES + 1, 1);
    return search;
}

/* A character that is cut off at the end waits for its other bytes. */
static void clean_new_bytes(struct last_match *search) {
    while (search->clean < search->size) {
        char *at = search->bytes + search->clean;
        if (*at == '\0') *at = '\n';
        bool is_ascii = (unsigned char)*at < 0x80;
        size_t length = is_ascii ? 1 : mbrlen(at, search->size - search->clean, &(mbstate_t){0});
        if (length == (size_t)-2 && !search->has_ended) return;
        if (length >= (size_t)-2) *at = '?';
        search->clean += length >= (size_t)-2 ? 1 : length;
    }
}

/* The start of the character that lies so far before `position`, but not before the first. */
static size_t back_from(const struct last_match *search, size_t position, size_t distance) {
    if (position <= search->first + distance) return search->first;
    position -= distance;
    while (position > search->first && (search->bytes[position] & 0xc0) == 0x80) position--;
    return position;
}

static bool starts_line(const struct last_match *search, size_t position) {
    return position == 0 || search->bytes[position - 1] == '\n';
}

static bool ends_line(const struct last_match *search, size_t end) {
    return end < search->clean || search->has_ended;
}

/* Unlike regexec, glibc's re_search can be told how many starts to try. */
static bool has_match(struct last_match *search, size_t start, size_t end) {
    const char *bytes = search->bytes + start;
    regoff_t size = (regoff_t)(end - start);
    if (!memmem(bytes, end - start, search->needed, strlen(search->needed))) return false;
    search->anywhere.not_bol = !starts_line(search, start);
    search->anywhere.not_eol = !ends_line(search, end);
    return re_search(&search->anywhere, bytes, size, 0, search->skips ? 0 : size, NULL) >= 0;
}

/* This is a little before the position, and at the start of a line if one is near. */
static size_t start_of_piece(const struct last_match *search, size_t position) {
    size_t start = back_from(search, position, PIECE_BYTES);
    const char *line_end = memchr(search->bytes + start, '\n', position - start);
    return line_end && start > search->first ? (size_t)(line_end + 1 - search->bytes) : start;
}

/* Takes one match after another from `start`, as long as one can start before `high`. */
static bool keep_last_in_piece(struct last_match *search, size_t start, size_t high, size_t end) {
    size_t context = start > 0 ? start - 1 : 0;
    const char *bytes = search->bytes + context;
    int flags = REG_STARTEND | (ends_line(search, end) ? 0 : REG_NOTEOL);
    bool is_found = false;
    while (start < high) {
        regmatch_t places[2] = {{(regoff_t)(start - context), (regoff_t)(end - context)}};
        if (regexec(&search->exact, bytes, 2, places, flags) != 0) break;
        regmatch_t part = places[search->exact.re_nsub > 0 ? 1 : 0];
        if (part.rm_eo > part.rm_so) {
            if (search->found) pool_free(search->found);
            search->found = text("%.*s", part.rm_eo - part.rm_so, bytes + part.rm_so);
            search->match_start = context + (size_t)places[0].rm_so;
            search->match_end = context + (size_t)places[0].rm_eo;
            is_found = true;
        }
        start = context + (size_t)places[0].rm_eo + (places[0].rm_eo == places[0].rm_so);
    }
    return is_found;
}

/* A match may run on over the end of a line, as with \s, so this looks a piece further. */
static size_t end_of_look(const struct last_match *search, size_t high) {
    size_t least = high + PIECE_BYTES;
    if (least >= search->clean) return search->clean;
    const char *line_end = memchr(search->bytes + least, '\n', search->clean - least);
    return line_end ? (size_t)(line_end - search->bytes) : search->clean;
}

/* No match starts at `high` or later. The step back doubles until it takes in a match, and is then
 * halved. */
static bool search_buffer(struct last_match *search) {
    bool is_narrowing = false;
    clean_new_bytes(search);
    for (size_t high = search->clean, step = PIECE_BYTES; high > search->first;) {
        size_t low = back_from(search, high, step), end = end_of_look(search, high);
        if (!has_match(search, low, end)) {
            high = low;
            if (!is_narrowing) step *= 2;
        } else if (step > 1) {
            step /= 2;
            is_narrowing = true;
        } else {
            size_t start = start_of_piece(search, low);
            if (keep_last_in_piece(search, start, high, end)) return true;
            high = start;
            is_narrowing = false;
        }
    }
    return false;
}

/* A match that starts in the first half is whole. One that starts later may yet grow, and is found
 * again. One byte stays in front, to tell whether a line or a word starts there. */
static void make_room(struct last_match *search) {
    bool is_found = search_buffer(search);
    size_t kept_from = back_from(search, search->clean, LONGEST_MATCH);
    if (is_found && search->match_start < kept_from && search->match_end > kept_from)
        kept_from = search->match_end;
    size_t dropped = kept_from - 1;
    memmove(search->bytes, search->bytes + dropped, search->size - dropped);
    search->size -= dropped;
    search->clean -= dropped;
    search->first = 1;
}

void last_match_add(struct last_match *search, const char *bytes, size_t size) {
    while (size > 0) {
        if (search->size == BUFFER_BYTES) make_room(search);
        size_t room = BUFFER_BYTES - search->size, taken = size < room ? size : room;
        memcpy(search->bytes + search->size, bytes, taken);
        search->size += taken;
        bytes += taken;
        size -= taken;
    }
}

const char *last_match_finish(struct last_match *search) {
    search->has_ended = true;
    search_buffer(search);
    regfree(&search->exact);
    regfree(&search->anywhere);
    pool_free(search->bytes);
    return search->found;
}
