/* Finds out by which calls the program reached a lock function, in a few nanoseconds.
 *
 * The return address alone is not enough, since it often lies in a wrapper such as
 * std::mutex::lock. The first time that a path is seen, the compiler's unwinder walks it, and we
 * note for each frame how large it is and where it keeps its return address. After that, a walk is
 * one table look-up and one load from the stack for each frame. It ends at the first function that
 * is too large to be a wrapper. lockbench decides later, by their names, which ones are. */
#include "program/preload/profile/profile.h"
#include "system/random.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unwind.h>

/* The largest wrapper in libstdc++ is std::lock, at about 530 bytes without optimisation. */
enum { WRAPPER_CODE_BYTES = 600, WRAPPER_FRAME_BYTES = 512 };
enum { STEP_BITS = 16, STEPS = 1 << STEP_BITS, MOST_PROBES = 32 };

/* AArch64 may keep a signature in the upper bits of a saved return address. */
static const uintptr_t ADDRESS_MASK = ((uintptr_t)1 << 48) - 1;

/* What to do after some return addresses, whose hash is the key: the walk ends on `path`, or if
 * that is 0, it goes on through a frame. */
struct action {
    uint32_t path;
    uint16_t frame_bytes, return_offset;
};
static struct step {
    _Atomic uint64_t key;
    _Atomic struct action action;
} steps[STEPS];

struct unwinding {
    const char *first_stack;
    unsigned depth;
    uintptr_t addresses[MAX_FRAMES];
    const char *stacks[MAX_FRAMES];
};

static uint64_t next_key(uint64_t key, uintptr_t address) {
    return ((key >> 29 | key << 35) ^ address) * 0x9e3779b97f4a7c15 | 1;
}

/* The entry with this key, or a free one that it would go into, or NULL when that part is full. */
static struct step *step_for(uint64_t key) {
    for (uint64_t probe = 0; probe < MOST_PROBES; probe++) {
        struct step *step = &steps[((key >> (64 - STEP_BITS)) + probe) % STEPS];
        uint64_t found = atomic_load_explicit(&step->key, memory_order_relaxed);
        if (found == key || found == 0) return step;
    }
    return NULL;
}

/* Returns whether the entry now has this key, and sets `is_new` if it was free before. */
static bool claim(_Atomic uint64_t *entry, uint64_t key, bool *is_new) {
    uint64_t found = 0;
    *is_new = atomic_compare_exchange_strong(entry, &found, key);
    return *is_new || found == key;
}

static const struct link_map *module_at(uintptr_t address) {
    // NOLINTBEGIN(performance-no-int-to-ptr): the unwinder gives addresses as numbers
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
#else
    Dl_info info;
    void *map = NULL;
    return dladdr1((void *)address, &info, &map, RTLD_DL_LINKMAP) ? map : NULL;
#endif
    // NOLINTEND(performance-no-int-to-ptr)
}

/* These are read at the start, when no sandbox of the program's can forbid that yet. */
static char executable[MODULE_NAME_BYTES - 1], first_folder[MODULE_NAME_BYTES - 2];

/* The main program has no name in the loader's list. A library's may be relative, and to the folder
 * in which the program started if it has moved since. */
static void full_name(const char *name, char *file, size_t size) {
    memset(file, 0, size);
    if (!*name || *name == '/') {
        strncat(file, *name ? name : executable, size - 1);
        return;
    }
    if (process_is_sandboxed || access(name, F_OK) != 0 || !getcwd(file, size - 1))
        memcpy(file, first_folder, sizeof first_folder);
    file[strlen(file)] = '/';
    strncat(file, name, size - 1 - strlen(file));
}

static struct frame frame_at(uintptr_t address) {
    const struct link_map *map = module_at(address - 1);
    if (!map) return (struct frame){0, address};
    char file[MODULE_NAME_BYTES];
    full_name(map->l_name, file, sizeof file);
    uint64_t key = hash_bytes(HASH_START, file, strlen(file)) | 1;
    for (uint32_t number = 1; number < MAX_MODULES; number++) {
        bool is_new = false;
        if (!claim(&area->modules[number].key, key, &is_new)) continue;
        if (is_new) memcpy(area->modules[number].file, file, sizeof file);
        return (struct frame){number, address - map->l_addr};
    }
    return (struct frame){0, address};
}

/* The same path gets the same number in every process, wherever its modules were loaded. */
static uint32_t register_path(const struct unwinding *unwinding, unsigned depth,
                              enum lock_kind kind) {
    struct frame frames[MAX_FRAMES] = {0};
    uint64_t key = kind;
    for (unsigned i = 0; i < depth; i++) {
        frames[i] = frame_at(unwinding->addresses[i]);
        key = mix_bits(mix_bits(key + frames[i].module) + frames[i].address) | 1;
    }
    for (uint64_t probe = 0; probe < MAX_PATHS - FIRST_PATH; probe++) {
        uint32_t number = FIRST_PATH + (uint32_t)((key / 2 + probe) % (MAX_PATHS - FIRST_PATH));
        struct call_path *path = &area->paths[number];
        bool is_new = false;
        if (!claim(&path->key, key, &is_new)) continue;
        if (is_new) {
            memcpy(path->frames, frames, sizeof frames);
            path->kind = kind;
            path->depth = depth;
        }
        return number;
    }
    return FIRST_OVERFLOW_PATH + kind;
}

/* The unwinder's own look-up, which is part of its ABI but has no public header. */
struct dwarf_eh_bases {
    void *text, *data, *function;
};
const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases);

/* The size of the function around a return address, or 0 when that is not known. Its entry in
 * .eh_frame usually begins with four 32-bit words: a length, a link, the function's distance from
 * that third word, and its size. */
static size_t function_bytes(uintptr_t address) {
    struct dwarf_eh_bases bases;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    const int32_t *entry = _Unwind_Find_FDE((void *)(address - 1), &bases);
    if (!entry || (const char *)&entry[2] + entry[2] != bases.function) return 0;
    return (size_t)entry[3];
}

/* For each frame, the unwinder's "CFA" is that frame's stack pointer at its call. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
    struct unwinding *unwinding = argument;
    const char *first_stack = unwinding->first_stack;
    uintptr_t address = _Unwind_GetIP(context) & ADDRESS_MASK;
    ptrdiff_t height = (ptrdiff_t)(_Unwind_GetCFA(context) - (uintptr_t)first_stack);
    unsigned depth = unwinding->depth;
    if (height < 0) return _URC_NO_REASON; /* one of our own frames */
    if (!address || (depth == 0 && height != 0)) return _URC_END_OF_STACK;
    if (depth > 0 && first_stack + height - unwinding->stacks[depth - 1] > WRAPPER_FRAME_BYTES)
        return _URC_END_OF_STACK;
    unwinding->addresses[depth] = address;
    unwinding->stacks[depth] = first_stack + height;
    unwinding->depth++;
    bool may_be_wrapper = function_bytes(address) <= WRAPPER_CODE_BYTES;
    return may_be_wrapper && unwinding->depth < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static uintptr_t address_on_stack(const char *stack, size_t offset) {
    uintptr_t word = 0;
    memcpy(&word, stack + offset, sizeof word);
    return word & ADDRESS_MASK;
}

/* How to get from this frame to the next, or all zero. x86-64 has the return address at the top of
 * a frame, and gcc on AArch64 puts it near the bottom. */
static struct action action_through(const struct unwinding *unwinding, unsigned frame) {
    if (frame + 1 >= unwinding->depth) return (struct action){0};
    const char *stack = unwinding->stacks[frame];
    ptrdiff_t bytes = unwinding->stacks[frame + 1] - stack, word = sizeof(uintptr_t);
#ifdef __x86_64__
    ptrdiff_t first_offset = bytes - word;
#else
    ptrdiff_t first_offset = 0;
#endif
    for (ptrdiff_t offset = first_offset; offset >= 0 && offset < bytes; offset += word)
        if (address_on_stack(stack, (size_t)offset) == unwinding->addresses[frame + 1])
            return (struct action){0, (uint16_t)bytes, (uint16_t)offset};
    return (struct action){0};
}

static uint32_t learn_path(uintptr_t return_address, const char *stack, enum lock_kind kind) {
    struct unwinding unwinding = {stack, 0, {return_address}};
    _Unwind_Backtrace(visit_frame, &unwinding);
    uint64_t key = kind;
    for (unsigned frame = 0;; frame++) {
        key = next_key(key, unwinding.addresses[frame]);
        struct step *step = step_for(key);
        bool is_new = false;
        while (step && !claim(&step->key, key, &is_new)) step = step_for(key);
        if (!step) return FIRST_OVERFLOW_PATH + kind;
        struct action known = step->action, action = action_through(&unwinding, frame);
        if (known.path) return known.path;
        /* A frame whose size varies cannot be walked by a table, so the path ends there. */
        if (!action.frame_bytes || (known.frame_bytes && known.frame_bytes != action.frame_bytes))
            action = (struct action){register_path(&unwinding, frame + 1, kind)};
        step->action = action;
        if (action.path) return action.path;
    }
}

/* The unwinder may lock a mutex of its own, which must not bring us here again. */
RARE static uint32_t new_path(uintptr_t return_address, const char *stack, enum lock_kind kind) {
    static _Thread_local volatile bool learning;
    if (learning) return FIRST_OVERFLOW_PATH + kind;
    int saved_errno = errno;
    learning = true;
    uint32_t path = learn_path(return_address, stack, kind);
    learning = false;
    errno = saved_errno;
    return path;
}

/* The unwinder's first use makes a system call too. */
void call_paths_start(void) {
    (void)!readlink("/proc/self/exe", executable, sizeof executable - 1);
    (void)!getcwd(first_folder, sizeof first_folder);
    struct unwinding nowhere = {0};
    _Unwind_Backtrace(visit_frame, &nowhere);
}

/* Another library may come to the same addresses, so every step is learnt again. The keys stay,
 * which lets other threads go on walking meanwhile. */
void after_unload(void) {
    for (struct step *step = steps; area && step < steps + STEPS; step++)
        if (atomic_load_explicit(&step->key, memory_order_relaxed))
            step->action = (struct action){0};
}

uint32_t call_path_of(const struct lock_request *request, enum lock_kind kind) {
    const char *stack = request->stack;
    uint64_t key = next_key(kind, request->return_address & ADDRESS_MASK);
    for (;;) {
        const struct step *step = step_for(key);
        if (!step) return FIRST_OVERFLOW_PATH + kind;
        if (atomic_load_explicit(&step->key, memory_order_relaxed) != key) break;
        struct action action = atomic_load_explicit(&step->action, memory_order_relaxed);
        if (action.path) return action.path;
        if (!action.frame_bytes) break;
        key = next_key(key, address_on_stack(stack, action.return_offset));
        stack += action.frame_bytes;
    }
    return new_path(request->return_address & ADDRESS_MASK, request->stack, kind);
}
