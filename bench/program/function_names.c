/* Shortens the names of functions, and knows those of the languages' own libraries. */
#include "program/function_names.h"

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

/* Rust's older symbols look like those of C++. They end in a hash, and spell punctuation out. */
static const char *as_in_rust(const char *function) {
    static const char *const spellings[][2] = {
        {"_$LT$", "<"}, {"$LT$", "<"}, {"$GT$", ">"},  {"_$u7b$", "{"}, {"$u7b$", "{"},
        {"$u7d$", "}"}, {"$RF$", "&"}, {"$u20$", " "}, {"$C$", ","},    {"$LP$", "("},
        {"$RP$", ")"},  {"..", "::"},  {"$u5b$", "["}, {"$u5d$", "]"}};
    enum { HASH_DIGITS = 16, SPELLINGS = sizeof spellings / sizeof *spellings };
    const char *hash = strrchr(function, 'h');
    if (!hash || hash - function < 2 || strncmp(hash - 2, "::", 2) != 0 ||
        strspn(hash + 1, "0123456789abcdef") != HASH_DIGITS)
        return NULL;
    char *name = text("%s", function), *end = name;
    for (const char *at = function; at < hash - 2;) {
        size_t i = 0;
        while (i < SPELLINGS && strncmp(at, spellings[i][0], strlen(spellings[i][0])) != 0) i++;
        end = i < SPELLINGS ? mempcpy(end, spellings[i][1], strlen(spellings[i][1]))
                            : mempcpy(end, at, 1);
        at += i < SPELLINGS ? strlen(spellings[i][0]) : 1;
    }
    *end = '\0';
    return name;
}

const char *short_function_name(const char *function) {
    const char *in_rust = as_in_rust(function);
    return in_rust ? in_rust : without_types(function);
}

static bool starts_with_any(const char *name, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(name, *prefixes, strlen(*prefixes)) == 0) return true;
    return false;
}

/* Those of C and OpenMP are needed only for a program that is linked statically. */
bool is_library_function(const char *short_name) {
    static const char *const prefixes[] = {
        "std::",   "core::", "__gnu_cxx::", "__gthread_",  "__lll_",     "__futex_",
        "__libc_", "__GI_",  "__pthread_",  "___pthread_", "__new_sem_", "__clone",
        "_IO_",    "_int_",  "GOMP_",       "gomp_",       NULL};
    static const char *const names[] = {"_start",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "syscall",
                                        "do_futex_wait",
                                        "sem_wait",
                                        "sem_timedwait",
                                        "pthread_mutex_lock",
                                        "pthread_rwlock_rdlock",
                                        "pthread_rwlock_wrlock",
                                        "pthread_cond_wait",
                                        "pthread_cond_timedwait",
                                        "pthread_barrier_wait",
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
