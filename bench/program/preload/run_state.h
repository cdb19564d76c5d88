/* What lockbench and a preloaded library share apart from the command's own area: whether the run
 * is still on, and which programs of the command the library cannot follow. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

/* It holds "DEVICE:INODE:PATH" of the shared file. The numbers tell that file from whatever else
 * may come to have its path. The file begins with the run's state, and the area follows. */
#define AREA_VARIABLE "LOCKBENCH_SHARED_MEMORY"
enum { AREA_OFFSET = 1 << 16 };

#define ASAN_MAY_COME_LATER "verify_asan_link_order=0"

/* Why some or all of a program's locks cannot be seen. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_STATIC,
    OBSTACLE_SETUID,
    OBSTACLE_OTHER_LIBC,
    OBSTACLE_PRELOAD_REPLACED,
    OBSTACLE_ENVIRONMENT_CLEARED,
    OBSTACLE_OUT_OF_REACH,
    OBSTACLE_NOT_REDIRECTED,
    OBSTACLE_SECOND_LIBC,
    OBSTACLES,
};

enum { PROGRAM_NAME_BYTES = 64 };

struct run_state {
    atomic_bool has_ended;     /* Programs that start from now on are left alone. */
    atomic_bool was_sandboxed; /* A process installed a seccomp filter. */
    atomic_uint processes;     /* that loaded the library */
    struct unseen_programs {
        atomic_uint count;
        char first_name[PROGRAM_NAME_BYTES];
    } unseen[OBSTACLES];
};
