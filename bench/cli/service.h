/* The options with which `profile` and `swap` run a program as a server. */
#pragma once
#include "cli/options.h"
#include "program/launch_state.h"

/* Without --client, the service has no client. */
bool given_service(const struct invocation *invocation, struct service *service,
                   struct error *error);
