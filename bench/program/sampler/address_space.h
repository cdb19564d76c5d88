/* Another process's memory: what it holds, and which file each address comes from. */
#pragma once
#include "program/sampler/code_files.h"

#include <sys/queue.h>
#include <sys/types.h>

/* Start from all zero but for the first two. */
struct address_space {
    pid_t process;
    struct code_files *files;
    const char *program; /* the process's name, once an address has been looked up */

    SLIST_HEAD(, mapping) code;
    uint64_t read_at_ns, reading_took_ns;
};

/* Without a file, the address is that at run time. */
struct address_in_file {
    struct code_file *file;
    uint64_t address;
};

/* Call this with an address that the process is known to execute, before looking up others. It
 * notices new libraries, and a new program. */
void address_space_update(struct address_space *space, uint64_t executed);
bool address_space_is_code(const struct address_space *space, uint64_t address);
struct address_in_file address_space_code(struct address_space *space, uint64_t address);
struct address_in_file address_space_variable(struct address_space *space, uint64_t address);
void address_space_forget(struct address_space *space);

/* Returns how many bytes could be read. The process is not stopped. */
size_t address_space_read(const struct address_space *space, uint64_t address, void *bytes,
                          size_t size);
