/* Throws the exceptions that libstdc++'s headers leave to its functions such as
 * __throw_length_error. The objects are of the real classes, and lie on the simulated heap like any
 * that is thrown. */
#include "simulator/calls/models.h"
#include "simulator/calls/table.h"

#include <dlfcn.h>

enum { LONGEST_MESSAGE = 1024 };

struct virtual_table {
    ptrdiff_t offset_to_top;
    const void *type;
    void (*destroy)(void *), (*destroy_and_free)(void *), (*what)(void);
};

/* The simplest classes have only the first member, and most have only two. */
struct standard_error {
    const void *functions;
    const char *message;
    int code;
    const void *category;
};

/* std::logic_error and std::runtime_error keep their messages alike. */
void real_construct_error(void *error, const char *message) __asm__("_ZNSt13runtime_errorC2EPKc");
const void *cpp_generic_category(void) __asm__("_ZNSt3_V216generic_categoryEv");
const void *cpp_future_category(void) __asm__("_ZSt15future_categoryv");

static const struct virtual_table *table_of(const struct standard_error *error) {
    return (const void *)((const char *)error->functions - offsetof(struct virtual_table, destroy));
}

static void destroy_and_free(void *error) {
    table_of(error)->destroy(error);
    cpp_delete(error);
}

/* The real class would hand the object to the real heap when it is deleted. */
struct standard_error *cpp_construct_error(struct standard_error *error, char *source) {
    call_real((char *)error, source, NULL, NULL, NULL, NULL);
    unsigned thread = 0;
    size_t offset = 0;
    if (!heap_owning(error, &thread, &offset)) return error;
    struct virtual_table *copy = heap_take(sizeof *copy);
    *copy = *table_of(error);
    copy->destroy_and_free = destroy_and_free;
    error->functions = &copy->destroy;
    return error;
}

_Noreturn static void throw_error(const struct virtual_table *table, struct standard_error parts) {
    struct standard_error *error = cpp_allocate_exception(sizeof *error);
    *error = parts;
    if (parts.message) real_construct_error(error, parts.message);
    error->functions = &table->destroy;
    cpp_throw(error, table->type, table->destroy);
}

void cpp_throw_plain(void) {
    throw_error(running_binding->real, (struct standard_error){0});
}

void cpp_throw_message(const char *message) {
    const struct virtual_table *table = running_binding->real;
    library_reads_string(message, SIZE_MAX);
    throw_error(table, (struct standard_error){.message = message});
}

void cpp_throw_formatted(const char *format, ...) {
    const struct virtual_table *table = running_binding->real;
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    model_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    throw_error(table, (struct standard_error){.message = message});
}

void cpp_throw_bad_alloc(void) {
    throw_error(dlsym(RTLD_DEFAULT, "_ZTVSt9bad_alloc"), (struct standard_error){0});
}

void cpp_throw_system_error(int number) {
    throw_error(dlsym(RTLD_DEFAULT, "_ZTVSt12system_error"),
                (struct standard_error){NULL, strerror(number), number, cpp_generic_category()});
}

/* The numbers are those of std::future_errc. */
void cpp_throw_future_error(int number) {
    static const char *const causes[] = {"Unknown error", "Future already retrieved",
                                         "Promise already satisfied", "No associated state",
                                         "Broken promise"};
    char message[LONGEST_MESSAGE];
    snprintf(message, sizeof message, "std::future_error: %s",
             causes[(size_t)number < sizeof causes / sizeof *causes ? number : 0]);
    throw_error(dlsym(RTLD_DEFAULT, "_ZTVSt12future_error"),
                (struct standard_error){NULL, message, number, cpp_future_category()});
}
