/* Looks at a program's file for what would keep a preloaded library out of it. lockbench does that
 * for the command, and the library for each program that the command starts. It may run in a child
 * of vfork, so it keeps nothing and never allocates. */
#pragma once
#include "program/preload/run_state.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline void note_unseen(struct run_state *run, enum obstacle obstacle, const char *path) {
    struct unseen_programs *unseen = &run->unseen[obstacle];
    const char *name = file_name_of(path);
    if (obstacle != OBSTACLE_NONE && unseen->count++ == 0)
        memcpy(unseen->first_name, name, strnlen(name, PROGRAM_NAME_BYTES - 1));
}

static inline bool is_executable_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* Returns the file that execvp would run, or else the name itself. */
static inline const char *file_on_path(const char *name, char found[PATH_MAX]) {
    const char *folder = getenv("PATH");
    if (strchr(name, '/')) return name;
    if (!folder) folder = "/bin:/usr/bin";
    for (size_t name_bytes = strlen(name) + 1;; folder++) {
        size_t length = strcspn(folder, ":");
        if (length + 1 + name_bytes <= PATH_MAX) {
            char *end = mempcpy(found, folder, length);
            if (length) *end++ = '/';
            memcpy(end, name, name_bytes);
            if (is_executable_file(found)) return found;
        }
        folder += length;
        if (!*folder) return name;
    }
}

/* Plain system calls are no cancellation points. */
static inline bool read_at(long file, void *bytes, size_t size, uint64_t offset) {
    return syscall(SYS_pread64, file, bytes, size, offset) > 0;
}

/* The loader names no loader either, but it can be run as a program, and then loads libraries. */
static inline enum obstacle obstacle_in_elf(long file, const char *path) {
    Elf64_Ehdr header = {0};
    if (!read_at(file, &header, sizeof header, 0)) return OBSTACLE_NONE;
    if (header.e_ident[EI_CLASS] != ELFCLASS64) return OBSTACLE_OTHER_LIBC;
    for (uint64_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment = {0};
        char loader[256] = "";
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            return OBSTACLE_NONE;
        if (segment.p_type != PT_INTERP) continue;
        read_at(file, loader, sizeof loader - 1, segment.p_offset);
        return strstr(loader, "ld-linux") ? OBSTACLE_NONE : OBSTACLE_OTHER_LIBC;
    }
    const char *name = file_name_of(path);
    bool is_loader = strncmp(name, "ld-", 3) == 0 || strcmp(name, "ld.so") == 0;
    return is_loader ? OBSTACLE_NONE : OBSTACLE_STATIC;
}

static inline bool changes_identity(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid());
}

/* A script is judged by its interpreter, which may be a script too. */
static inline enum obstacle obstacle_in_file(const char *path) {
    enum { MOST_INTERPRETERS = 4 };
    char start[256];
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        char head[sizeof start] = "";
        long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        read_at(file, head, sizeof head - 1, 0);
        bool is_elf = memcmp(head, ELFMAG, SELFMAG) == 0;
        enum obstacle obstacle = is_elf ? obstacle_in_elf(file, path) : OBSTACLE_NONE;
        if (file >= 0) syscall(SYS_close, file);
        if (strncmp(head, "#!", 2) != 0)
            return obstacle == OBSTACLE_NONE && changes_identity(path) ? OBSTACLE_SETUID : obstacle;
        memcpy(start, head, sizeof start);
        char *interpreter = start + 2 + strspn(start + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return OBSTACLE_NONE;
}
