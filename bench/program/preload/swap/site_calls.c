/* Tells in a few nanoseconds whether a lock call comes from the chosen site, by comparing the
 * return addresses on the stack with the site's paths. The compiler's unwinder is asked once for
 * each wrapper on a path, to learn where that keeps its return address. */
#include "program/preload/obstacles.h"
#include "program/preload/swap/swap.h"

#include <link.h>
#include <unwind.h>

/* Modules are loaded at multiples of this. AArch64 may sign a return address in its upper bits. */
static const uintptr_t LEAST_PAGE_BYTES = 4096, ADDRESS_BITS = ((uintptr_t)1 << 48) - 1;

/* What this process has learnt of one call on a path. */
static struct known_call {
    _Atomic uintptr_t returns_to, look_alike;
    /* The next return address lies this many words up the stack, counted from 1. */
    atomic_int next_word;
} known_calls[MOST_SITE_PATHS][MOST_PATH_CALLS];
enum { NOT_LEARNT = 0, NOT_FOUND = -1 };

static char executable_path[PATH_MAX];

void site_calls_start(void) {
    if (swaps_one_site()) (void)!readlink("/proc/self/exe", executable_path, PATH_MAX - 1);
}

/* Another library may come to the same addresses. */
void after_unload(void) {
    for (unsigned path = 0; path < area->settings.site_path_count; path++)
        for (unsigned depth = 0; depth < MOST_PATH_CALLS; depth++)
            known_calls[path][depth].returns_to = known_calls[path][depth].look_alike = 0;
}

struct module_search {
    const char *name;
    uintptr_t load_bias;
};

static int is_wanted_module(struct dl_phdr_info *module, size_t size, void *argument) {
    const struct module_search *search = argument;
    const char *path = *module->dlpi_name ? module->dlpi_name : executable_path;
    return module->dlpi_addr == search->load_bias && strcmp(file_name_of(path), search->name) == 0;
}

RARE static bool learn_address(const struct site_call *call, struct known_call *known,
                               uintptr_t address) {
    struct module_search search = {call->module, address - 1 - call->offset};
    bool is_call = dl_iterate_phdr(is_wanted_module, &search);
    *(is_call ? &known->returns_to : &known->look_alike) = address;
    return is_call;
}

static bool returns_from(const struct site_call *call, struct known_call *known,
                         uintptr_t address) {
    if ((address - 1 - call->offset) % LEAST_PAGE_BYTES || address == known->look_alike)
        return false;
    return address == known->returns_to || learn_address(call, known, address);
}

struct frame_search {
    const uintptr_t *stack;
    unsigned frames_left;
    ptrdiff_t bottom; /* of the last frame, in words above `stack` */
    int found;
};

/* The unwinder's "CFA" is a frame's stack pointer at its call. x86-64 has the return address at the
 * top of the frame below, and gcc on AArch64 puts it near the bottom. */
static _Unwind_Reason_Code find_return_address(struct _Unwind_Context *context, void *argument) {
    struct frame_search *search = argument;
    ptrdiff_t top = (ptrdiff_t)(_Unwind_GetCFA(context) - (uintptr_t)search->stack) /
                    (ptrdiff_t)sizeof(uintptr_t);
    if (top < 0) return _URC_NO_REASON; /* one of our own frames */
    if (search->frames_left-- > 0) {
        search->bottom = top;
        return _URC_NO_REASON;
    }
#ifdef __x86_64__
    search->bottom = top - 1;
#endif
    for (ptrdiff_t word = top; word-- > search->bottom;)
        if (((search->stack[word] ^ _Unwind_GetIP(context)) & ADDRESS_BITS) == 0)
            search->found = (int)word + 1;
    return _URC_END_OF_STACK;
}

/* The unwinder may lock a mutex of its own, which being inside leaves to glibc. */
RARE static int learn_next_word(const uintptr_t *stack, unsigned depth, struct known_call *known) {
    struct frame_search search = {stack, depth + 1, .found = NOT_FOUND};
    int saved_errno = errno;
    this_thread()->inside++;
    _Unwind_Backtrace(find_return_address, &search);
    this_thread()->inside--;
    errno = saved_errno;
    known->next_word = search.found;
    return search.found;
}

static bool came_by(const struct site_path *path, struct known_call *known,
                    const struct lock_request *request) {
    const uintptr_t *stack = (const void *)request->caller.stack;
    uintptr_t address = request->caller.return_address;
    for (unsigned depth = 0;; depth++) {
        if (!returns_from(&path->calls[depth], &known[depth], address & ADDRESS_BITS)) return false;
        if (depth + 1 >= path->depth) return true;
        int word = known[depth].next_word;
        if (word == NOT_LEARNT) word = learn_next_word(stack, depth, &known[depth]);
        if (word == NOT_FOUND) return false;
        address = stack[word - 1];
    }
}

bool request_is_at_site(const struct lock_request *request) {
    if (this_thread()->inside) return false;
    for (unsigned path = 0; path < area->settings.site_path_count; path++)
        if (came_by(&area->settings.site_paths[path], known_calls[path], request)) return true;
    return false;
}
