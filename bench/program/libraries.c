/* Makes files in memory that other processes can open. */
#include "program/libraries.h"

#include "system/files.h"
#include "system/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "lockbench"

/* /proc may number processes differently from getpid, as in some containers. */
static const char *path_for_others(int fd) {
    char process[32] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0) return NULL;
    return text("/proc/%s/fd/%d", process, fd);
}

static bool create_file(int *fd, const char **path, struct error *error) {
    *fd = memfd_create(FILE_NAME, MFD_CLOEXEC);
    if (*fd < 0) return fail(error, "cannot create a file in memory: %s", strerror(errno));
    *path = path_for_others(*fd);
    if (!*path) return fail(error, "this command needs /proc: %s", strerror(errno));
    return true;
}

static bool library_from_bytes(const char *bytes, size_t size, const char **path,
                               struct error *error) {
    int fd = -1;
    return create_file(&fd, path, error) && file_write(*path, bytes, size, error);
}

bool library_from_embedded(const char *name, const char **path, struct error *error) {
    for (const struct embedded_library *library = embedded_libraries; library->name; library++)
        if (strcmp(library->name, name) == 0)
            return library_from_bytes(library->bytes, library->size, path, error);
    return fail(error, "this lockbench was built without the library for %s", name);
}

bool library_from_file(const char *file, const char **path, struct error *error) {
    struct file_content content;
    return file_read(file, &content, error) &&
           library_from_bytes(content.bytes, content.size, path, error);
}

bool shared_file_open(struct shared_file *file, size_t size, struct error *error) {
    *file = (struct shared_file){.size = size, .memory = MAP_FAILED};
    if (!create_file(&file->fd, &file->path, error)) return false;
    if (ftruncate(file->fd, (off_t)(AREA_OFFSET + size)) == 0)
        file->memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, AREA_OFFSET);
    if (file->memory != MAP_FAILED) return true;
    fail(error, "cannot reserve %zu MiB to share with the program (see ulimit -f and -v): %s",
         (size >> 20) + 1, strerror(errno));
    close(file->fd);
    return false;
}

void shared_file_close(struct shared_file *file) {
    munmap(file->memory, file->size);
    close(file->fd);
}

bool run_state_open(const char *path, struct run_state **state, struct error *error) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) return fail(error, "cannot open %s: %s", path, strerror(errno));
    *state = mmap(NULL, sizeof **state, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (*state == MAP_FAILED) out_of_memory();
    return true;
}

const char *path_through_this_process(const char *path) {
    return path_for_others((int)strtol(strrchr(path, '/') + 1, NULL, 10));
}

const char *shared_file_address(const char *path) {
    struct stat status = {0};
    path = path_through_this_process(path);
    stat(path, &status);
    return text("%ju:%ju:%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, path);
}

void close_all_but_files_in_memory(void) {
    DIR *files = opendir("/proc/self/fd");
    if (!files) return;
    for (const struct dirent *entry = readdir(files); entry; entry = readdir(files)) {
        char target[sizeof "/memfd:" FILE_NAME] = "";
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (readlinkat(dirfd(files), entry->d_name, target, sizeof target - 1) > 0 &&
            fd != dirfd(files) && strcmp(target, "/memfd:" FILE_NAME) != 0)
            close(fd);
    }
    closedir(files);
}
