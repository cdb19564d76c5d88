/* errno, failing, and what runs when a thread or the program ends. */
#include "simulator/calls/models.h"
#include "system/text.h"

struct process_data *process;

int succeed(void) {
    return 0;
}

int *model___errno_location(void) {
    return &running->data->errno_value;
}

int fail_with_errno(int number) {
    running->data->errno_value = number;
    return -1;
}

int c11_result(int problem) {
    switch (problem) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ETIMEDOUT: return thrd_timedout;
    default: return thrd_error;
    }
}

void fail_assertion(const char *condition) {
    fiber_fail(OP_FAIL, text("the assertion `%s` fails", condition));
}

void cpp_fail_assertion(const char *file, int line, const char *function, const char *condition) {
    fail_assertion(condition ? condition : "of the C++ library");
}

void cpp_call_pure_virtual(void) {
    fiber_fail(OP_FAIL, "it calls a pure virtual function");
}

void model_abort(void) {
    fiber_fail(OP_FAIL, "it calls abort");
}

static struct exit_call *new_exit_call(void (*function)(void *), void *argument) {
    struct exit_call *call = heap_take(sizeof *call);
    *call = (struct exit_call){function, argument};
    return call;
}

int call_at_thread_exit(void (*function)(void *), void *argument) {
    struct exit_call *call = new_exit_call(function, argument);
    call->next = running->data->exit_calls;
    running->data->exit_calls = call;
    return 0;
}

void run_thread_local_destructors(void) {
    for (struct exit_call *call; (call = running->data->exit_calls);) {
        running->data->exit_calls = call->next;
        running->hidden_changes++;
        call->function(call->argument);
    }
}

/* The list is shared, and the C library guards it with a lock, so the driver sees each change. */
static struct exit_call *exchange_exit_calls(struct exit_call *first) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (void *)PERFORM(.kind = OP_UPDATE, .origin = ORIGIN_LIBRARY, .update = UPDATE_EXCHANGE,
                           .address = &process->exit_calls, .size = sizeof(void *),
                           .operand = (uintptr_t)first, .order = ORDER_ACQ_REL);
}

/* The process of a lock never exits while the lock is in use. */
int call_at_exit(void (*function)(void *), void *argument) {
    if (!process->is_program) return 0;
    struct exit_call *call = new_exit_call(function, argument);
    call->next = exchange_exit_calls(call);
    return 0;
}

int model_atexit(void (*function)(void)) {
    return call_at_exit((void (*)(void *))function, NULL);
}

/* What a handler registers runs before the older handlers. */
static void run_exit_calls(void) {
    for (const struct exit_call *call = exchange_exit_calls(NULL); call; call = call->next) {
        call->function(call->argument);
        if (process->exit_calls) run_exit_calls();
    }
}

void model__exit(int code) {
    if (!process->is_program) fiber_fail(OP_FAIL, text("it exits with code %d", code));
    PERFORM(.kind = OP_EXIT, .operand = (uint8_t)code);
    abort();
}

void model_exit(int code) {
    if (process->is_program) {
        run_thread_local_destructors();
        run_exit_calls();
        run_program_destructors();
    }
    model__exit(code);
}
