/* A wait as it is seen from outside the program, before anything about it has a name. */
#pragma once
#include "program/preload/profile/area.h"
#include "system/array.h"

#include <stdint.h>
#include <sys/types.h>

/* An address as its file has it, which is the address at run time less the load bias. Without a
 * file, it is the address at run time. */
struct file_address {
    const char *module; /* the file's path, or NULL */
    uint64_t address;
};

/* The innermost frame comes first. Each address lies within the instruction that made the call. */
struct call_stack {
    ARRAY_OF(struct file_address);
};

struct lock_place {
    pid_t process;
    const char *program;          /* the name of that process */
    uint64_t address;             /* at run time */
    struct file_address variable; /* It has no module if the lock is on the heap or a stack. */
};

/* All the time that one thread was seen to wait with one stack for one lock. */
struct sampled_wait {
    enum lock_kind kind;
    struct call_stack stack;
    struct lock_place lock;
    pid_t thread;
    double wait_ns;
};

struct sampled_waits {
    ARRAY_OF(struct sampled_wait);
};
