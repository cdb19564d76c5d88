/* Tells a lock that can be exported from one that a library provides. */
#include "analysis/adoption.h"

#include "system/files.h"

#include <string.h>

static const char *line_after(const char *source_text, const char *heading) {
    const char *line = strstr(source_text, heading);
    if (!line) return NULL;
    line += strlen(heading);
    return text("%.*s", (int)strcspn(line, "\n"), line);
}

struct library_type library_type_of(const char *source_text) {
    const char *needs = line_after(source_text, "\n * Needs: ");
    if (!needs) needs = "libc6-dev";
    size_t length = strcspn(needs, " ");
    return (struct library_type){line_after(source_text, "\n * Type: "),
                                 text("%.*s", (int)length, needs),
                                 needs + length + (needs[length] == ' ')};
}

/* The source of a lock is there even where its library was missing at the build. */
static const char *built_in_source(const char *name) {
    for (const struct embedded *file = embedded_files; file->path; file++) {
        struct words parts = words_split(file->path, '/');
        if (parts.count == 3 && strcmp(parts.at[0], "locks") == 0 &&
            !text_ends_with(file->path, ".h") &&
            same_name(words_split(parts.at[2], '.').at[0], name))
            return file->text;
    }
    return NULL;
}

/* The `compiler` column has the user's flags after the last of lockbench's own. */
static const char *flags_of_plugin(const struct row *row) {
    return row_has(row, C_COMPILER) ? line_after(row->at[C_COMPILER].text, " -fno-plt ") : NULL;
}

static bool names_file(const char *contender, const char *extension) {
    return text_ends_with(contender, extension) || strstr(contender, text("%s:", extension));
}

struct adoption adoption_of(const struct row *row) {
    const char *contender = row->at[row_has(row, C_CONTENDER) ? C_CONTENDER : C_LOCK].text;
    const char *name = words_split(contender, ':').at[0], *source = built_in_source(name);
    struct adoption adoption = {ADOPT_UNKNOWN, row->at[C_LOCK].text, contender,
                                row_is_of_barrier(row) ? "my_barrier" : "my_lock"};
    if (source) {
        adoption.library = library_type_of(source);
        adoption.way = adoption.library.type ? ADOPT_LIBRARY : ADOPT_EXPORT;
        adoption.is_our_own = same_name(name, "lockbench-mutex");
    } else if (names_file(contender, ".c")) {
        adoption.way = ADOPT_EXPORT;
        adoption.cflags = flags_of_plugin(row);
    } else if (row_has(row, C_SOURCE_HASH)) {
        adoption.way = ADOPT_AS_IT_IS;
    }
    return adoption;
}
