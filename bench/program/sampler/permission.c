/* The rules are those of "Ptrace access mode checking" in ptrace(2). */
#include "program/sampler/permission.h"

#include "system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *what_would_allow_sampling(long scope, bool is_our_own) {
    if (scope >= 3)
        return "kernel.yama.ptrace_scope is 3, which forbids this to everyone until the machine is "
               "restarted with a lower value";
    if (scope == 2)
        return "kernel.yama.ptrace_scope is 2, so run lockbench with sudo or CAP_SYS_PTRACE";
    if (!is_our_own)
        return "it belongs to another user, or has changed its user or its privileges. Run "
               "lockbench with sudo or CAP_SYS_PTRACE";
    if (scope == 1)
        return "kernel.yama.ptrace_scope is 1, so only a parent may. Start the program with "
               "'lockbench profile -- COMMAND', run lockbench with sudo, or allow it with 'sudo "
               "sysctl kernel.yama.ptrace_scope=0'";
    return "that needs CAP_SYS_PTRACE here. Run lockbench with sudo, or give its container that "
           "capability, as 'docker run --cap-add=SYS_PTRACE' does";
}

bool errno_is_refusal(void) {
    return errno == EACCES || errno == EPERM;
}

const char *refusal_to_sample(pid_t process) {
    struct stat status;
    bool is_our_own =
        stat(text("/proc/%d/syscall", process), &status) == 0 && status.st_uid == geteuid();
    long scope = strtol(file_text_or_empty("/proc/sys/kernel/yama/ptrace_scope"), NULL, 10);
    return text("the kernel does not let lockbench sample process %d: %s", process,
                what_would_allow_sampling(scope, is_our_own));
}

bool check_may_sample(pid_t process, struct error *error) {
    if (kill(process, 0) != 0 && errno == ESRCH)
        return fail(error, "there is no process %d", process);
    const char *path = text("/proc/%d/syscall", process);
    char byte = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && read(fd, &byte, 1) >= 0;
    if (!ok && errno_is_refusal())
        fail(error, "%s", refusal_to_sample(process));
    else if (!ok)
        fail(error, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0) close(fd);
    return ok;
}
