/* The functions on strings and memory that are too frequent or too irregular for real.c. */
#include "simulator/calls/models.h"

void *model_memset(void *to, int byte, size_t size) {
    library_writes(to, size);
    return memset(to, byte, size);
}

void *model_memmove(void *to, const void *from, size_t size) {
    library_reads(from, size);
    library_writes(to, size);
    return memmove(to, from, size);
}

/* It reads no further than the first match. */
void *model_memchr(const void *bytes, int byte, size_t size) {
    const char *found = memchr(bytes, byte, size);
    library_reads(bytes, found ? (size_t)(found - (const char *)bytes) + 1 : size);
    return (void *)found;
}

static char *copy_and_terminate(char *to, const char *from, size_t length) {
    plain_write(to, length + 1);
    to[length] = 0;
    return memcpy(to, from, length);
}

char *model_strncat(char *to, const char *from, size_t most) {
    char *end = to + library_reads_string(to, SIZE_MAX);
    copy_and_terminate(end, from, library_reads_string(from, most));
    return to;
}

char *model_strcat(char *to, const char *from) {
    return model_strncat(to, from, SIZE_MAX);
}

char *model_strndup(const char *string, size_t most) {
    size_t length = library_reads_string(string, most);
    return copy_and_terminate(model_malloc(length + 1), string, length);
}

char *model_strdup(const char *string) {
    return model_strndup(string, SIZE_MAX);
}

/* The comparisons are the caller's code, whose reads are seen, so the thread may stop in them. */
void model_qsort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    char *first = items, *second = first + count / 2 * size, *end = first + count * size;
    const char *middle = second;
    model_qsort(first, count / 2, size, compare);
    model_qsort(second, count - count / 2, size, compare);
    char *merged = model_malloc(count * size), *next = merged;
    for (; first < middle; next += size) {
        char **least = second < end && compare(first, second) > 0 ? &second : &first;
        model_memmove(next, *least, size);
        *least += size;
    }
    model_memmove(items, merged, (size_t)(next - merged));
    model_free(merged);
}
