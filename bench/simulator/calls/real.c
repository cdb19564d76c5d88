/* Runs a function of the real C or C++ library, after the accesses that its row describes. */
#include "simulator/calls/models.h"
#include "simulator/calls/table.h"

const struct binding *running_binding;

void library_reads(const void *address, size_t size) {
    if (size) plain_read(address, size);
}

void library_writes(void *address, size_t size) {
    if (size) plain_write(address, size);
}

size_t library_reads_string(const char *string, size_t most) {
    size_t length = most == SIZE_MAX ? strlen(string) : strnlen(string, most);
    library_reads(string, length + (length < most));
    return length;
}

const char *library_reads_cpp_string(const void *string) {
    const struct {
        const char *characters;
        size_t length;
    } *parts = string;
    plain_read(parts, sizeof *parts);
    library_reads(parts->characters, parts->length);
    return parts->characters;
}

static void use_argument(struct argument_use use, char *pointer, char *const *arguments) {
    size_t size = use.number;
    switch (use.extent) {
    case EXTENT_FIXED: break;
    case EXTENT_OPTIONAL: size = pointer ? size : 0; break;
    case EXTENT_COUNTED: size = (size_t)arguments[use.number]; break;
    case EXTENT_COPY: size = strlen(arguments[use.number]) + 1; break;
    case EXTENT_STRING: library_reads_string(pointer, SIZE_MAX); return;
    case EXTENT_SHORT_STRING: library_reads_string(pointer, (size_t)arguments[use.number]); return;
    case EXTENT_CPP_STRING: library_reads_cpp_string(pointer); return;
    }
    if (size && use.use == USE_READ) plain_read(pointer + use.offset, size);
    if (size && use.use == USE_WRITE) plain_write(pointer + use.offset, size);
}

/* The writes come last, since the real function makes them only after the last operation. */
static void use_arguments(const struct library_row *row, char *const *arguments) {
    for (unsigned use = USE_READ; use <= USE_WRITE; use++)
        for (size_t i = 0; i < MOST_ARGUMENTS; i++)
            if (row->uses[i].use == use) use_argument(row->uses[i], arguments[i], arguments);
    errno = running->data->errno_value;
}

memory_value call_real(char *a, char *b, char *c, char *d, char *e, char *f) {
    memory_value (*real)(char *, char *, char *, char *, char *, char *) = NULL;
    *(void **)&real = running_binding->real;
    use_arguments(running_binding->row, (char *[MOST_ARGUMENTS]){a, b, c, d, e, f});
    memory_value result = real(a, b, c, d, e, f);
    running->data->errno_value = errno;
    return result;
}

double call_real_float(char *a, char *b, char *c, char *d, double x, double y, double z) {
    double (*real)(char *, char *, char *, char *, double, double, double) = NULL;
    *(void **)&real = running_binding->real;
    use_arguments(running_binding->row, (char *[MOST_ARGUMENTS]){a, b, c, d});
    double result = real(a, b, c, d, x, y, z);
    running->data->errno_value = errno;
    return result;
}
