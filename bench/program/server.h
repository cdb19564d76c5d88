/* Keeps a server running in the background, and stops it politely.
 *
 * A minder process is the server's parent and adopts its orphans, so the server may be a script or
 * a daemon. Both stand outside lockbench's process group, where Ctrl-C does not reach them. The
 * minder stops the server when it is told to, or when lockbench dies. */
#pragma once
#include "program/launch_state.h"
#include "program/output_tail.h"

/* It must lie in shared memory. */
struct server {
    pid_t minder;
    _Atomic pid_t process;
    int lifeline; /* This pipe reports a hang-up once the server has ended. */
    atomic_int start_errno;
    atomic_bool must_stop;

    /* These are complete once the server has been stopped. */
    struct child_end end; /* of the first process; it has timed out if anything had to be killed */
    struct output_tail output; /* of stdout and stderr */
};

/* Until server_stop, a signal that ends lockbench first stops the server. */
bool server_start(struct server *server, const struct program_start *start, struct error *error);
/* Whether the first process has failed or no process is left, now or within that time. */
bool server_ends_within(const struct server *server, uint64_t wait_ns);
/* Returns when none of its processes is left. */
void server_stop(struct server *server);
