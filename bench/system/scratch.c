/* Makes a temporary folder through a cleaner process, which removes it when its socket closes.
 * Child processes inherit the other end, so the folder stays until the last of them has gone. */
#include "system/scratch.h"

#include "system/memory.h"
#include "system/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    remove(path);
    return 0;
}

/* Compilers, linkers and the loader each give a meaning to some characters in a path, such as a
 * comma, a quote, % or $. A folder with any but plain ones is known by a descriptor of ours. */
static const char *plain_name_for(const char *path) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    if (!path[strspn(path, plain)]) return path;
    return text("/proc/%d/fd/%d", getpid(), open(path, O_PATH));
}

static _Noreturn void run_cleaner(int socket_end, char *path) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    if (!mkdtemp(path)) _exit(errno);
    char nothing = 0;
    const char *name = plain_name_for(path);
    if (write(socket_end, name, strlen(name)) > 0) (void)!read(socket_end, &nothing, 1);
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    _exit(0);
}

bool scratch_open(struct scratch *scratch, struct error *error) {
    const char *base = getenv("TMPDIR");
    if (!base || !*base) base = P_tmpdir;
    char *path = text("%s%s/lockbench-XXXXXX", *base == '/' ? "" : "./", base);
    char *name = pool_alloc(PATH_MAX, 1);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return fail(error, "cannot prepare a temporary folder: %s", strerror(errno));
    *scratch = (struct scratch){.path = name, .socket_end = ends[0], .cleaner = fork()};
    if (scratch->cleaner == 0) {
        close(ends[0]);
        run_cleaner(ends[1], path);
    }
    int cause = errno, status = 0;
    close(ends[1]);
    if (scratch->cleaner > 0 && read(ends[0], name, PATH_MAX - 1) > 0) return true;
    close(ends[0]);
    if (scratch->cleaner > 0 && waitpid(scratch->cleaner, &status, 0) > 0)
        cause = WEXITSTATUS(status);
    return fail(error, "cannot create a temporary folder in %s: %s", base, strerror(cause));
}

/* shutdown ends the wait even if the cleaner of a later folder holds a copy of our end. */
void scratch_close(struct scratch *scratch) {
    shutdown(scratch->socket_end, SHUT_RDWR);
    close(scratch->socket_end);
    waitpid(scratch->cleaner, NULL, 0);
}
