/* Learns from the preprocessor's line markers which file each include led to, and copies those. */
#include "export/includes.h"

#include "system/c_tokens.h"
#include "system/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 1 << 20 };

struct inclusion {
    const char *path;
    const char *parent; /* It is a name in angle brackets for a file that a flag includes. */
    unsigned line;
    bool is_own;
};

struct inclusions {
    ARRAY_OF(struct inclusion); /* They are in the order in which they begin. */
    size_t next;
    struct words definitions; /* These come from the flags. */
};

bool is_reserved(const char *name) {
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

bool is_feature_macro(const char *name) {
    return is_reserved(name) && (text_ends_with(name, "_SOURCE") ||
                                 is_one_of(name, "_FILE_OFFSET_BITS _TIME_BITS _REENTRANT"));
}

bool preprocess(const struct build_dir *build_dir, const char *source, const char **output,
                struct error *error) {
    const char *path = build_dir_path(build_dir, "preprocessed.i"), *messages = NULL;
    const char *arguments[] = {"-E", "-dD", "-w", "-o", path, NULL};
    if (!build_dir_compile(build_dir, source, arguments, &messages, error))
        return *messages ? fail(error, "the preprocessor stops: %s", first_complaint(messages))
                         : false;
    *output = file_text_or_empty(path);
    return true;
}

/* A marker reads: # LINE "PATH" FLAGS, where 1 enters a file, 2 returns to one, and 3 says that it
 * is the system's. */
struct marker {
    unsigned line;
    const char *path, *flags;
};

static bool read_marker(const char *line, struct marker *marker) {
    if (!text_starts_with(line, "# ") || !isdigit((unsigned char)line[2])) return false;
    char *at = NULL, *path = text("%s", line), *end = path;
    marker->line = (unsigned)strtoul(line + 2, &at, 10);
    if (!text_starts_with(at, " \"")) return false;
    for (at += 2; *at && *at != '"'; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *end++ = (char)strtol(text("%.3s", at + 1), NULL, 8);
            at += 3;
        } else {
            at += *at == '\\' && at[1];
            *end++ = *at;
        }
    }
    *end = '\0';
    marker->path = path;
    marker->flags = at;
    return true;
}

static struct inclusions inclusions_in(const char *output) {
    struct inclusions found = {0};
    struct {
        ARRAY_OF(size_t);
    } open = {0};
    struct words lines = words_split(output, '\n');
    struct marker marker = {.path = ""};
    for (size_t i = 0; i < lines.count; i++) {
        struct inclusion *innermost = open.count ? &found.at[open.at[open.count - 1]] : NULL;
        if (!read_marker(lines.at[i], &marker)) {
            const char *name = strchr(lines.at[i], ' ');
            if (text_starts_with(marker.path, "<command") && name && !is_reserved(name + 1))
                words_add(&found.definitions, lines.at[i]);
        } else if (strchr(marker.flags, '1')) {
            bool is_own = !strchr(marker.flags, '3') && *marker.path != '<' &&
                          strcmp(basename(marker.path), "lockbench.h") != 0 &&
                          (!innermost || innermost->is_own || *innermost->path == '<');
            ARRAY_ADD(&open, found.count);
            ARRAY_ADD(&found, (struct inclusion){marker.path, "", 0, is_own});
        } else if (strchr(marker.flags, '2') && innermost) {
            innermost->parent = marker.path;
            innermost->line = marker.line - 1;
            open.count--;
        }
    }
    return found;
}

static const struct inclusion *next_own(struct inclusions *all) {
    while (all->next < all->count && !all->at[all->next].is_own) all->next++;
    return all->next < all->count ? &all->at[all->next] : NULL;
}

/* The compiler passes over a header that it has read before, and leaves no marker. */
static bool names_own_header(const struct inclusions *all, const char *operand) {
    const char *name = text("/%.*s", (int)strlen(operand) - 2, operand + (*operand != '\0'));
    bool is_own = false;
    for (const struct inclusion *one = all->at; one < all->at + all->count; one++) {
        if (one->is_own)
            is_own |= strcmp(basename(one->path), basename(name)) == 0;
        else if (*operand == '<' && text_ends_with(one->path, name))
            return false;
    }
    return is_own;
}

static bool is_left_out(const struct inclusions *all, struct tokens directive) {
    const char *operand = word_at(directive, 2);
    if (is_directive(directive, 0, "include")) return names_own_header(all, operand);
    if (is_directive(directive, 0, "define undef")) return is_feature_macro(operand);
    return is_directive(directive, 0, "line") ||
           (is_directive(directive, 0, "pragma") && strcmp(operand, "once") == 0);
}

static bool copy_file(struct inclusions *all, const char *path, FILE *out, struct error *error) {
    struct file_content content;
    if (!file_read(path, &content, error)) return false;
    if (content.size + (size_t)ftell(out) > MAX_SOURCE_BYTES)
        return fail(error, "its source and headers are past the limit, 1 MiB");
    const char *byte_order_mark = "\xef\xbb\xbf";
    struct tokens tokens =
        tokens_of(content.bytes + (text_starts_with(content.bytes, byte_order_mark) ? 3 : 0));
    /* The opening comment is set apart, so that it stays whatever becomes of the code after it. */
    tokens.at->before = text("\n\n%s\n\n", tokens.at->before);
    for (size_t i = 0, end = 0; i < tokens.count; i = end) {
        end = tokens.at[i].starts_directive ? directive_end(tokens, i) : i + 1;
        struct tokens part = tokens_part(tokens, i, end);
        const struct inclusion *next = next_own(all);
        bool enters = next && is_directive(part, 0, "include include_next import") &&
                      strcmp(next->parent, path) == 0 && next->line <= tokens.at[end - 1].line;
        if (!enters && !is_left_out(all, part)) {
            tokens_write(part, out);
            continue;
        }
        fputs(lasting_comments(part.at->before), out);
        all->next += enters;
        if (enters && !copy_file(all, next->path, out, error)) return false;
    }
    fputc('\n', out);
    return true;
}

bool with_own_headers(const struct build_dir *build_dir, const char *source, const char **whole,
                      struct error *error) {
    const char *output = NULL;
    if (!preprocess(build_dir, source, &output, error)) return false;
    struct inclusions all = inclusions_in(output);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    fprintf(buffer.out, "%s\n", words_join(all.definitions, "\n"));
    bool ok = true;
    while (ok && next_own(&all) && *next_own(&all)->parent == '<')
        ok = copy_file(&all, all.at[all.next++].path, buffer.out, error);
    ok = ok && copy_file(&all, source, buffer.out, error);
    *whole = text_buffer_close(&buffer);
    if (ok && next_own(&all))
        return fail(error, "cannot tell where it includes %s", next_own(&all)->path);
    return ok;
}
