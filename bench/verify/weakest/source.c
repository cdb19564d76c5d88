/* Reads each file when it is first asked for. */
#include "verify/weakest/source.h"

#include "system/files.h"
#include "system/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct source *source_at(const char *path) {
    static struct { ARRAY_OF(struct source *); } known;
    char real[PATH_MAX];
    if (realpath(path, real)) path = real;
    for (size_t i = 0; i < known.count; i++)
        if (strcmp(known.at[i]->path, path) == 0) return known.at[i];
    struct source *source = pool_alloc(1, sizeof *source);
    *source = (struct source){text("%s", path), file_text_or_empty(path)};
    struct tokens all = tokens_of(source->text);
    for (size_t i = 0; i < all.count; i++)
        if (!all.at[i].in_directive) ARRAY_ADD(&source->tokens, all.at[i]);
    ARRAY_ADD(&known, source);
    return source;
}

size_t token_at(struct tokens tokens, unsigned line, unsigned column) {
    size_t index = 0;
    while (index < tokens.count &&
           (tokens.at[index].line != line || tokens.at[index].column != column))
        index++;
    return index;
}
