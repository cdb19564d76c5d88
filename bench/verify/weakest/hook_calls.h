/* Finds every atomic operation and fence in a library that was built for the simulator, also those
 * that never run. */
#pragma once
#include "simulator/operation.h"
#include "system/symbols.h"

struct hook_call {
    uint64_t address; /* The call's last byte, as in an operation's `pc`. */
    enum operation_kind kind;
};

struct hook_calls {
    ARRAY_OF(struct hook_call);
};

struct hook_calls hook_calls_in(const struct symbols *library);
