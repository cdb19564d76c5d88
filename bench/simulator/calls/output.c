/* Formatting, and printing to the standard streams of C and C++, which are the only ones that a
 * library can have. The same output from thousands of runs would help nobody, so it is dropped. */
#include "simulator/calls/models.h"
#include "simulator/lasting_state.h"
#include "system/text.h"

#include <dlfcn.h>

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* Reads a width or a precision, which is negative if there is none. */
static long take_number(const char **at, va_list *arguments) {
    if (**at == '*') {
        ++*at;
        return va_arg(*arguments, int);
    }
    char *end = (char *)*at;
    long number = **at >= '0' && **at <= '9' ? strtol(*at, &end, 10) : 0;
    *at = end;
    return number;
}

static size_t integer_size(const char *modifiers) {
    if (*modifiers == 'h') return modifiers[1] == 'h' ? sizeof(char) : sizeof(short);
    return *modifiers == 'n' ? sizeof(int) : sizeof(long);
}

/* Makes the access of the conversion that begins after a percent sign, and returns its end. Every
 * integer takes up one argument of 64 bits, whatever its type. */
static const char *follow_conversion(const char *start, va_list *arguments) {
    const char *at = start + strspn(start, "#0- +'I");
    long precision = -1;
    take_number(&at, arguments);
    if (*at == '.') {
        at++;
        precision = take_number(&at, arguments);
    }
    const char *modifiers = at;
    at += strspn(at, "hlqLjzZt");
    if (*at == 's' && at == modifiers) {
        const char *string = va_arg(*arguments, const char *);
        if (string) library_reads_string(string, precision < 0 ? SIZE_MAX : (size_t)precision);
    } else if (*at == 'n') {
        plain_write(va_arg(*arguments, void *), integer_size(modifiers));
    } else if (*at && strchr("diouxXbBcp", *at)) { // NOLINT(bugprone-branch-clone)
        (void)va_arg(*arguments, long);
    } else if (*at && strchr("eEfFgGaA", *at) && *modifiers == 'L') {
        (void)va_arg(*arguments, long double);
    } else if (*at && strchr("eEfFgGaA", *at)) {
        (void)va_arg(*arguments, double);
    } else if (*at != '%' && *at != 'm') {
        fiber_fail(OP_UNSUPPORTED, text("it formats with %%%.*s, which is not modelled",
                                        (int)(at - start) + 1, start));
    }
    return at + 1;
}

static int format_into(char *buffer, size_t size, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    errno = running->data->errno_value;
    int length = vsnprintf(buffer, size, format, copy);
    running->data->errno_value = errno;
    va_end(copy);
    return length;
}

/* Makes the accesses of the format and its arguments, and returns the length of the output. */
static int follow_format(const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    library_reads_string(format, SIZE_MAX);
    for (const char *at = format; (at = strchr(at, '%'));) at = follow_conversion(at + 1, &copy);
    va_end(copy);
    return format_into(NULL, 0, format, arguments);
}

int model_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    int length = follow_format(format, arguments);
    if (length < 0) return length;
    if (size > (size_t)length) size = (size_t)length + 1;
    library_writes(buffer, size);
    return format_into(buffer, size, format, arguments);
}

int model_vsprintf(char *buffer, const char *format, va_list arguments) {
    return model_vsnprintf(buffer, SIZE_MAX, format, arguments);
}

static void check_stream(const FILE *stream) {
    if (stream != stdout && stream != stderr)
        fiber_fail(OP_UNSUPPORTED, "it prints to a stream other than stdout and stderr");
}

int model_vfprintf(FILE *stream, const char *format, va_list arguments) {
    check_stream(stream);
    return follow_format(format, arguments);
}

int model_vprintf(const char *format, va_list arguments) {
    return follow_format(format, arguments);
}

#define RETURN_WITH_ARGUMENTS(call)                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int length = (call);                                                                           \
    va_end(arguments);                                                                             \
    return length

int model_snprintf(char *buffer, size_t size, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(model_vsnprintf(buffer, size, format, arguments));
}

int model_sprintf(char *buffer, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(model_vsprintf(buffer, format, arguments));
}

int model_fprintf(FILE *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(model_vfprintf(stream, format, arguments));
}

int model_printf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(model_vprintf(format, arguments));
}

int model_puts(const char *string) {
    return (int)library_reads_string(string, SIZE_MAX) + 1;
}

int model_fputs(const char *string, FILE *stream) {
    check_stream(stream);
    library_reads_string(string, SIZE_MAX);
    return 1;
}

int model_putchar(int character) {
    return (unsigned char)character;
}

int model_fputc(int character, FILE *stream) {
    check_stream(stream);
    return (unsigned char)character;
}

size_t model_fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    check_stream(stream);
    library_reads(items, size * count);
    return size ? count : 0;
}

int model_fflush(FILE *stream) {
    if (stream) check_stream(stream);
    return 0;
}

int model_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    check_stream(stream);
    if (buffer) fiber_fail(OP_UNSUPPORTED, "it gives a stream a buffer of its own");
    return mode == _IOFBF || mode == _IOLBF || mode == _IONBF ? 0 : EOF;
}

void model_setbuf(FILE *stream, char *buffer) {
    model_setvbuf(stream, buffer, _IONBF, 0);
}

void model_perror(const char *prefix) {
    if (prefix) library_reads_string(prefix, SIZE_MAX);
}

ssize_t model_write(int file, const void *bytes, size_t count) {
    if (file != STDOUT_FILENO && file != STDERR_FILENO)
        fiber_fail(OP_UNSUPPORTED, "it writes to a file other than standard output and error");
    library_reads(bytes, count);
    return (ssize_t)count;
}

/* This is libstdc++'s std::ostream. The library's inline code reads and sets its format. C++ lets
 * threads print to a standard stream at the same time, so printing itself makes no access to it. */
struct cpp_stream {
    const void *functions;
    struct {
        const void *functions;
        long precision, width;
        char rest[240];
    } format;
};

enum { CPP_STREAMS = 3 };
static struct cpp_stream *cpp_streams[CPP_STREAMS], remembered_streams[CPP_STREAMS];

void streams_remember(void) {
    static const char *const names[CPP_STREAMS] = {"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
    for (size_t i = 0; i < CPP_STREAMS; i++) {
        cpp_streams[i] = dlsym(RTLD_DEFAULT, names[i]);
        remembered_streams[i] = *cpp_streams[i];
    }
}

void streams_visit(state_visitor *visit) {
    for (size_t i = 0; i < CPP_STREAMS && cpp_streams[i]; i++)
        visit(cpp_streams[i], sizeof *cpp_streams[i]);
}

void streams_reset(void) {
    for (size_t i = 0; i < CPP_STREAMS; i++) *cpp_streams[i] = remembered_streams[i];
}

char cpp_widen(const void *format, char character) {
    return character;
}

void *cpp_leave_stream(void *stream) {
    return stream;
}

void *cpp_print_value(void *stream) {
    ((struct cpp_stream *)stream)->format.width = 0;
    return stream;
}

void *cpp_print_string(void *stream, const char *string) {
    if (string) library_reads_string(string, SIZE_MAX);
    return cpp_print_value(stream);
}

void *cpp_print_cpp_string(void *stream, const void *string) {
    library_reads_cpp_string(string);
    return cpp_print_value(stream);
}

void *cpp_write_bytes(void *stream, const char *bytes, long count) {
    library_reads(bytes, (size_t)count);
    return stream;
}

void *cpp_print_bytes(void *stream, const char *bytes, long count) {
    return cpp_print_value(cpp_write_bytes(stream, bytes, count));
}

void *cpp_manipulate_stream(void *stream, void *(*manipulator)(void *)) {
    return manipulator(stream);
}

void *cpp_manipulate_format(void *stream, void *(*manipulator)(void *)) {
    manipulator(&((struct cpp_stream *)stream)->format);
    return stream;
}
