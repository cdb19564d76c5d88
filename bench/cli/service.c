/* Reads --client, --ready and --ready-timeout. */
#include "cli/service.h"

#include "contenders/compiler.h"

/* The error does not quote the command, which may hold a password. */
static bool given_command(const struct invocation *invocation, enum option_id option,
                          struct words *command, struct error *error) {
    const char *given = invocation->given[option], *name = option_info(option).name;
    if (!given) return true;
    if (!split_flags(given, command, error))
        return fail(error, "--%s: a quote is never closed", name);
    return command->count > 0 || fail(error, "--%s needs a command", name);
}

bool given_service(const struct invocation *invocation, struct service *service,
                   struct error *error) {
    double timeout_ns = 30e9;
    *service = (struct service){.narrates = true};
    if (invocation->given[O_READY] && !invocation->given[O_CLIENT])
        return fail(error, "--ready says when to start a --client, and there is none");
    if (invocation->given[O_READY_TIMEOUT] && !invocation->given[O_READY])
        return fail(error, "--ready-timeout applies to --ready, and there is none");
    if (!option_number(invocation, O_READY_TIMEOUT, (struct range){UNIT_TIME, 1e6, 86400e9},
                       &timeout_ns, error))
        return false;
    service->ready_timeout_ns = (uint64_t)timeout_ns;
    return given_command(invocation, O_CLIENT, &service->client, error) &&
           given_command(invocation, O_READY, &service->ready, error);
}
