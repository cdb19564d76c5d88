/* Finds the descriptor in a shared library, and checks that it keeps the contract. */
#include "contenders/descriptor.h"

#include "kinds/kind.h"

#include <dlfcn.h>
#include <string.h>

enum { MAX_LOCK_BYTES = 1 << 24 };

size_t param_count(const struct lb_lock *lock) {
    size_t count = 0;
    while (lock->params && count <= LB_MAX_PARAMS && lock->params[count].name) count++;
    return count;
}

static bool check_param(const struct lb_param *param, struct error *error) {
    if (!is_label(param->name))
        return fail(error, "the parameter name '%s' is not letters, digits and _.+-", param->name);
    int64_t min = param->min, max = param->max;
    if (param->choices) {
        min = 0;
        for (max = -1; param->choices[max + 1]; max++)
            if (!is_label(param->choices[max + 1]))
                return fail(error, "a choice of %s is not letters, digits and _.+-", param->name);
    }
    if (param->initial >= min && param->initial <= max) return true;
    return fail(error, "the initial value of its parameter %s is out of range", param->name);
}

static bool descriptor_check(const struct lb_lock *lock, struct error *error) {
    if (!lock->name || !is_label(lock->name))
        return fail(error, "its .name must be 1 to 64 letters, digits and _.+-");
    if (!kinds_validate(lock, error)) return false;
    if ((lock->size | lock->thread_size | lock->size_per_thread | lock->numa_size) >=
        MAX_LOCK_BYTES)
        return fail(error, "one of its sizes is past the limit, 16 MiB");
    if (param_count(lock) > LB_MAX_PARAMS)
        return fail(error, "it has over %d parameters; does .params end in {0}?", LB_MAX_PARAMS);
    for (size_t i = 0; i < param_count(lock); i++)
        if (!check_param(&lock->params[i], error)) return false;
    return true;
}

/* A shorter descriptor lacks the later members. Of a longer one, only those we know are read. */
bool descriptor_load(const char *library, struct lb_lock *lock, void **handle,
                     struct error *error) {
    *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!*handle) {
        const char *why = dlerror();
        if (strncmp(why, library, strlen(library)) == 0) why += strlen(library) + strlen(": ");
        return fail(error, "it cannot be loaded: %s", why);
    }
    const struct lb_lock *(*exported)(void) = NULL;
    *(void **)&exported = dlsym(*handle, "lockbench_lock");
    const struct lb_lock *found = exported ? exported() : NULL;
    if (!found)
        return fail(error, "it holds no lock: end the file with LOCKBENCH_LOCK(...), or export "
                           "lockbench_lock");
    if (found->contract != LOCKBENCH_CONTRACT)
        return fail(error,
                    "it was built for contract version %u, and this lockbench has version %d",
                    found->contract, LOCKBENCH_CONTRACT);
    *lock = (struct lb_lock){0};
    memcpy(lock, found,
           found->descriptor_size < sizeof *lock ? found->descriptor_size : sizeof *lock);
    return descriptor_check(lock, error);
}
