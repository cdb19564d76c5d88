/* Keeps the executable mappings of /proc/PID/maps, and opens their files when they are needed. */
#include "program/sampler/address_space.h"

#include "system/clock.h"
#include "system/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

struct mapping {
    uint64_t start, end, offset;
    struct code_file *file;
    SLIST_ENTRY(mapping) link;
    char path[]; /* It does not start with a slash if the code was made at run time. */
};

void address_space_forget(struct address_space *space) {
    while (!SLIST_EMPTY(&space->code)) {
        struct mapping *first = SLIST_FIRST(&space->code);
        SLIST_REMOVE_HEAD(&space->code, link);
        pool_free(first);
    }
}

/* A line is "start-end rwxp offset device inode path". */
static void add_mapping(struct address_space *space, char *line) {
    struct mapping found = {strtoull(line, &line, 16)};
    found.end = strtoull(line + 1, &line, 16);
    if (strlen(line) < sizeof " rwxp" || line[3] != 'x') return;
    found.offset = strtoull(line + sizeof " rwxp", &line, 16);
    line += strcspn(line, "/[\n");
    size_t length = strcspn(line, "\n");
    struct mapping *mapping = pool_alloc(1, sizeof *mapping + length + 1);
    *mapping = found;
    memcpy(mapping->path, line, length);
    SLIST_INSERT_HEAD(&space->code, mapping, link);
}

static FILE *open_in_process(const struct address_space *space, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", space->process, name);
    return fopen(path, "re");
}

static void read_program(struct address_space *space) {
    char name[64] = "";
    FILE *file = open_in_process(space, "comm");
    if (file && fgets(name, sizeof name, file)) name[strcspn(name, "\n")] = '\0';
    if (file) fclose(file);
    if (!space->program || (*name && strcmp(space->program, name) != 0))
        space->program = text("%s", name);
}

static void read_mappings(struct address_space *space) {
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    address_space_forget(space);
    read_program(space);
    FILE *maps = open_in_process(space, "maps");
    char *line = NULL;
    for (size_t size = 0; maps && getline(&line, &size, maps) > 0;) add_mapping(space, line);
    free(line);
    if (maps) fclose(maps);
    space->reading_took_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    space->read_at_ns = now_ns();
}

static struct mapping *mapping_at(const struct address_space *space, uint64_t address) {
    struct mapping *mapping = SLIST_FIRST(&space->code);
    while (mapping && (address < mapping->start || address >= mapping->end))
        mapping = SLIST_NEXT(mapping, link);
    return mapping;
}

/* One library may take another's place, so the list is also read again as it ages. */
void address_space_update(struct address_space *space, uint64_t executed) {
    uint64_t patience = mapping_at(space, executed) ? 500 : 5;
    if (now_ns() - space->read_at_ns >= patience * space->reading_took_ns) read_mappings(space);
}

bool address_space_is_code(const struct address_space *space, uint64_t address) {
    return mapping_at(space, address) != NULL;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* In a container, a path may name another file than it does here. An executable that has been
 * replaced since it started is still to be had through its link. */
static struct code_file *open_mapped(const struct address_space *space, const char *path) {
    char theirs[PATH_MAX + 64], program[64], target[PATH_MAX] = "";
    snprintf(theirs, sizeof theirs, "/proc/%d/root%s", space->process, path);
    snprintf(program, sizeof program, "/proc/%d/exe", space->process);
    if (access(theirs, F_OK) == 0)
        return code_file_at(space->files, is_same_file(path, theirs) ? path : theirs);
    bool is_program = readlink(program, target, sizeof target - 1) > 0 && !strcmp(target, path);
    return code_file_at(space->files, is_program ? program : path);
}

static struct address_in_file within(const struct address_space *space, struct mapping *mapping,
                                     uint64_t address) {
    if (!mapping || mapping->path[0] != '/') return (struct address_in_file){NULL, address};
    if (!mapping->file) mapping->file = open_mapped(space, mapping->path);
    return (struct address_in_file){mapping->file, address - mapping->start + mapping->offset +
                                                       mapping->file->code_offset};
}

struct address_in_file address_space_code(struct address_space *space, uint64_t address) {
    return within(space, mapping_at(space, address), address);
}

/* A file's variables follow its code, and the list runs from high addresses to low ones. */
struct address_in_file address_space_variable(struct address_space *space, uint64_t address) {
    struct mapping *below = SLIST_FIRST(&space->code);
    while (below && below->start > address) below = SLIST_NEXT(below, link);
    struct address_in_file found = within(space, below, address);
    if (found.file && found.address < found.file->end) return found;
    return (struct address_in_file){NULL, address};
}

/* The kernel need not copy any of a piece that ends in unmapped memory, so each page is one. */
size_t address_space_read(const struct address_space *space, uint64_t address, void *bytes,
                          size_t size) {
    enum { PAGE = 4096 };
    size_t first = PAGE - address % PAGE < size ? PAGE - address % PAGE : size;
    struct iovec ours = {bytes, size};
    // NOLINTBEGIN(performance-no-int-to-ptr): the addresses are another process's
    struct iovec theirs[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
    // NOLINTEND(performance-no-int-to-ptr)
    ssize_t length = process_vm_readv(space->process, &ours, 1, theirs, 2, 0);
    return length > 0 ? (size_t)length : 0;
}
