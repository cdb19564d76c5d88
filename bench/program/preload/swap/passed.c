/* What only `profile` follows. */
#include "program/preload/hooks.h"
#include "program/preload/redirect.h"

#include <sys/syscall.h>
#include <unistd.h>

const struct redirection own_redirections[] = {{0}};

long on_futex(const long arguments[SYSTEM_CALL_ARGUMENTS], struct caller caller) {
    return syscall(SYS_futex, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                   arguments[5]);
}
