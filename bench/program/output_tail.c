/* Keeps the last bytes of a stream, and cuts them into lines. */
#include "program/output_tail.h"

#include <string.h>

void output_tail_add(struct output_tail *tail, const char *bytes, size_t size) {
    size_t added = size < TAIL_BYTES ? size : TAIL_BYTES;
    size_t kept = tail->size < TAIL_BYTES - added ? tail->size : TAIL_BYTES - added;
    memmove(tail->bytes, tail->bytes + tail->size - kept, kept);
    memcpy(tail->bytes + kept, bytes + size - added, added);
    tail->size = kept + added;
}

struct words output_tail_lines(const struct output_tail *tail, size_t most) {
    char whole[TAIL_BYTES + 1] = "";
    for (size_t i = 0; i < tail->size; i++)
        whole[i] = (char)(strchr("\r\n", tail->bytes[i]) ? '\n' : tail->bytes[i]);
    struct words pieces = words_split(whole, '\n'), lines = {0};
    for (size_t i = 0; i < pieces.count; i++)
        if (*pieces.at[i]) words_add(&lines, text_printable(text("%.200s", pieces.at[i])));
    if (lines.count <= most) return lines;
    return (struct words){.at = lines.at + lines.count - most, .count = most};
}
