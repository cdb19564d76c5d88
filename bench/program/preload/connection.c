/* Finds lockbench's shared file through the environment, and makes sure that it is lockbench's. */
#include "program/preload/connection.h"

#include "program/preload/modules.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct run_state *run_state;

static struct {
    dev_t device;
    ino_t inode;
    char path[64];
} shared_file;
static const char *library_path;

char *value_in(char *const *environment, const char *name) {
    size_t length = strlen(name);
    for (char *const *entry = environment; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    return NULL;
}

/* The loader splits the list at colons and spaces. */
char *this_library_in(char *list) {
    while (library_path && list && *list) {
        size_t length = strcspn(list, ": ");
        if (length == strlen(library_path) && strncmp(list, library_path, length) == 0) return list;
        list += length + (list[length] != '\0');
    }
    return NULL;
}

void remove_this_library(char *list) {
    for (char *found = NULL; (found = this_library_in(list));) {
        const char *rest = found + strlen(library_path);
        if (*rest)
            rest++;
        else if (found > list)
            found--;
        memmove(found, rest, strlen(rest) + 1);
    }
}

void clean_own_environment(void) {
    char *list = value_in(environ, "LD_PRELOAD");
    if (this_library_in(list)) {
        remove_this_library(list);
        if (!*list) unsetenv("LD_PRELOAD");
    }
    if (value_in(environ, AREA_VARIABLE)) unsetenv(AREA_VARIABLE);
}

static bool is_shared_file(const struct stat *status) {
    return status->st_dev == shared_file.device && status->st_ino == shared_file.inode;
}

/* Unlike stat, access ignores the capabilities that a process loses when it starts a program. */
bool lockbench_is_in_reach(void) {
    struct stat status;
    return stat(shared_file.path, &status) == 0 && is_shared_file(&status) &&
           access(shared_file.path, R_OK | W_OK) == 0;
}

void path_of_lockbench_file(const char *number, char *path, size_t size) {
    int folder_length = (int)(strrchr(shared_file.path, '/') - shared_file.path);
    snprintf(path, size, "%.*s/%.10s", folder_length, shared_file.path, number);
}

static bool read_variable(void) {
    char *rest = value_in(environ, AREA_VARIABLE);
    if (!rest) return false;
    shared_file.device = strtoull(rest, &rest, 10);
    if (*rest != ':') return false;
    shared_file.inode = strtoull(rest + 1, &rest, 10);
    if (strncmp(rest, ":/", 2) != 0 || strlen(rest) > sizeof shared_file.path) return false;
    memcpy(shared_file.path, rest + 1, strlen(rest));
    return true;
}

/* The file is closed again, so the program's own descriptors get the numbers they always had. */
static struct run_state *map_shared_file(void) {
    int fd = lockbench_is_in_reach() ? open(shared_file.path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return NULL;
    struct stat status;
    struct run_state *state = MAP_FAILED;
    if (fstat(fd, &status) == 0 && is_shared_file(&status))
        state = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (state == MAP_FAILED) return NULL;
    madvise(state, (size_t)status.st_size, MADV_DONTDUMP);
    if (!state->has_ended) return state;
    munmap(state, (size_t)status.st_size);
    return NULL;
}

void *connect_to_lockbench(void) {
    library_path = module_with(&run_state)->l_name;
    if (read_variable()) run_state = map_shared_file();
    if (!run_state) return NULL;
    run_state->processes++;
    return (char *)run_state + AREA_OFFSET;
}
