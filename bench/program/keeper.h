/* The keeper is the parent of a program that runs in the foreground, and adopts its orphans.
 *
 * The program's processes name the preloaded library as /proc/KEEPER/fd/N, and a daemon keeps that
 * name for as long as it lives. So the keeper holds those files open until the last descendant has
 * gone, even after lockbench has. Meanwhile no other process can get its id. */
#pragma once
#include "system/child.h"

#include <stdatomic.h>
#include <sys/types.h>

/* It must lie in shared memory. */
struct keeper {
    void (*prepare)(void *argument); /* This runs in the keeper, before the program is forked. */
    void (*body)(void *argument);    /* This runs in the program's process. */
    void *argument;
    atomic_bool *run_has_ended; /* If it is not NULL, it is set when the program ends. */

    atomic_bool may_start; /* The program waits until the caller sets this. */

    pid_t process;
    _Atomic pid_t program; /* It is set once the keeper has left the process group. */
    atomic_int fork_errno;
    atomic_bool has_result; /* The rest has been filled in, and the caller is sent SIGCHLD. */
    struct child_end end;
    uint64_t ended_ns;
    bool left_running; /* The keeper is still there, and must not be waited for. */
};

/* Every signal must be blocked. The program is killed if the caller dies before it. */
bool keeper_start(struct keeper *keeper, struct error *error);
