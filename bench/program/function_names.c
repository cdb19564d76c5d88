/* Shortens the names of functions, and knows those of the languages' own libraries. */
#include "program/function_names.h"

#include "program/rust_names.h"
#include "system/text.h"

#include <string.h>

static const char *without_types(const char *function) {
    static const char anonymous[] = "(anonymous namespace)::", operator_word[] = "operator";
    char *name = text("%s", function), *end = name;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0) {
            at += strlen(anonymous) - 1;
        } else if (depth == 0 && strncmp(at, operator_word, strlen(operator_word)) == 0) {
            /* An operator's own brackets and spaces are part of its name. */
            size_t length = strlen(operator_word);
            length += strncmp(at + length, "()", 2) == 0 ? 2 : strcspn(at + length, "(");
            end = mempcpy(end, at, length);
            at += length - 1;
        } else if (strchr("(<[", *at)) {
            depth++;
        } else if (strchr(")>]", *at)) {
            depth--;
        } else if (depth == 0 && *at == ' ') {
            /* What came before was the return type, unless a qualifier or a remark follows. */
            bool after_arguments = at > function && at[-1] == ')' && !strstr(function, "decltype");
            if (!after_arguments && !strchr("[&", at[1])) end = name;
            if (after_arguments) at += strcspn(at + 1, ":");
        } else if (depth == 0) {
            *end++ = *at;
        }
    }
    *end = '\0';
    name[strcspn(name, ".")] = '\0'; /* the compiler's copies, such as lookup.part.0 */
    return *name ? name : function;
}

const char *short_function_name(const char *function) {
    const char *in_rust = rust_path(function);
    return in_rust ? in_rust : without_types(function);
}

static bool starts_with_any(const char *name, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0) return true;
    return false;
}

bool is_library_function(const char *short_name) {
    static const char *const prefixes[] = {"std::",
                                           "core::",
                                           "alloc::",
                                           "__gnu_cxx::",
                                           "__gthread_",
                                           "__interceptor_",
                                           "os::PlatformEvent::",
                                           NULL};
    return starts_with_any(short_name, prefixes) || strcmp(short_name, "_start") == 0;
}

/* C reserves the names that start with an underscore, and most of glibc's have such an alias. */
bool is_in_c_library(const char *short_name) {
    static const char *const prefixes[] = {"_", "pthread_", "sem_", "GOMP_", "gomp_", NULL};
    static const char *const names[] = {"start_thread",
                                        "clone",
                                        "clone3",
                                        "syscall",
                                        "do_futex_wait",
                                        "usleep",
                                        "nanosleep",
                                        "clock_nanosleep",
                                        "malloc",
                                        "calloc",
                                        "realloc",
                                        "free",
                                        "cfree",
                                        "tcache_init",
                                        "arena_get2",
                                        "printf",
                                        "fprintf",
                                        "vfprintf",
                                        "fwrite",
                                        "fputs",
                                        "puts",
                                        "fflush",
                                        "rand",
                                        "random",
                                        NULL};
    return starts_with_any(short_name, prefixes) || words_have(words_of(names), short_name);
}

bool is_library_source(const char *file) {
    static const char *const folders[] = {"/usr/include/", "/rustc/", NULL};
    return starts_with_any(file, folders) || strstr(file, "/include/c++/");
}

bool is_library_module(const char *path) {
    static const char *const names[] = {"libc.so",   "libpthread.so", "ld-linux",   "libstdc++.so",
                                        "libc++.so", "libgcc_s.so",   "libgomp.so", NULL};
    return starts_with_any(basename(path), names);
}
