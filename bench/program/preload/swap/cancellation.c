/* Finds out whether a thread could be cancelled inside the contender, which glibc's locks never
 * allow. Guarding against that costs time, so it is done only for a contender that imports a
 * function which is not known to be safe. */
#include "program/preload/modules.h"
#include "program/preload/swap/swap.h"

#include <string.h>

/* No function whose name begins like one of these is a cancellation point. */
static const char *const safe_beginnings[] = {
    "lb_futex_",      "lb_yield",         "lb_now_ns",      "pthread_mutex",
    "pthread_rwlock", "pthread_spin_",    "pthread_self",   "mtx_",
    "sched_yield",    "syscall",          "clock_gettime",  "memset",
    "memcpy",         "__errno_location", "__tls_get_addr", "__stack_chk_fail",
    "__cxa_finalize", "__gmon_start__",   "_ITM_"};

static bool has_cancellation_point;

/* One of our own locks that offers condition variables waits on them only in that part, which swap
 * never calls. */
static void look_at_import(const struct import *import) {
    if (area->settings.is_built_in && contender.condition_wait &&
        strstr(import->name, "pthread_cond_"))
        return;
    for (size_t i = 0; i < sizeof safe_beginnings / sizeof *safe_beginnings; i++)
        if (strncmp(import->name, safe_beginnings[i], strlen(safe_beginnings[i])) == 0) return;
    has_cancellation_point = true;
}

void cancellation_inspect(const void *descriptor) {
    const struct link_map *module = module_with(descriptor);
    if (module)
        visit_imports(module, look_at_import);
    else
        has_cancellation_point = true;
}

bool cancellation_threatens(void) {
    return has_cancellation_point && area->settings.may_cancel;
}

void before_cancel(void) {
    area->cancelled = true;
    area->settings.may_cancel = true;
}
