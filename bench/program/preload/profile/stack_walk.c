/* Walks the stack with the compiler's unwinder, and keeps a table of the steps that it took. */
#include "program/preload/profile/stack_walk.h"

#include <errno.h>
#include <string.h>
#include <unwind.h>

/* A frame whose size varies is first walked with the wrong size. glibc keeps more than this above
 * each thread's stack. */
enum { LARGEST_WALKED_FRAME = 2048 };
/* A step that is longer than this has gone to another stack. */
enum { LARGEST_FRAME = 1 << 18 };
enum { STEP_BITS = 15, STEPS = 1 << STEP_BITS, MOST_PROBES = 32 };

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

/* The unwinder may lock a mutex of its own, which must not bring us here again. */
static _Thread_local volatile bool is_unwinding;
static _Thread_local bool has_left_known_code;

/* The unwinder's own look-up, which is part of its ABI but has no public header. The linker sends
 * its calls to the second function. */
struct dwarf_eh_bases {
    void *text, *data, *function;
};
const void *find_frame_description(void *address,
                                   struct dwarf_eh_bases *bases) __asm__("__real__Unwind_Find_FDE");
const void *describe_any_frame(void *address,
                               struct dwarf_eh_bases *bases) __asm__("__wrap__Unwind_Find_FDE");

/* Without a description, the unwinder reads the code at the return address. At the end of a
 * coroutine's stack that may be any number. So it gets a description that it will never act on. */
__attribute__((used)) const void *describe_any_frame(void *address, struct dwarf_eh_bases *bases) {
    const void *description = find_frame_description(address, bases);
    if (description) return description;
    has_left_known_code = true;
    return find_frame_description(__builtin_return_address(0), bases);
}

/* An entry in .eh_frame usually begins with four 32-bit words: a length, a link, the function's
 * distance from that third word, and its size. */
struct function_code function_around(uintptr_t return_address) {
    struct dwarf_eh_bases bases;
    if (is_unwinding) return (struct function_code){0};
    is_unwinding = true;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    const int32_t *entry = find_frame_description((void *)(return_address - 1), &bases);
    is_unwinding = false;
    if (!entry || (const char *)&entry[2] + entry[2] != bases.function)
        return (struct function_code){0};
    return (struct function_code){bases.function, (size_t)entry[3]};
}

struct walk {
    const char *first_stack; /* NULL if every frame is wanted */
    unsigned most_frames;
    struct unwinding *found;
};

/* For each frame, the unwinder's "CFA" is that frame's stack pointer at its call. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
    const struct walk *walk = argument;
    struct unwinding *found = walk->found;
    uintptr_t address = _Unwind_GetIP(context) & ADDRESS_MASK, stack = _Unwind_GetCFA(context);
    if (found->depth == 0 && walk->first_stack && stack != (uintptr_t)walk->first_stack) {
        bool is_ours = stack < (uintptr_t)walk->first_stack && !has_left_known_code;
        return is_ours ? _URC_NO_REASON : _URC_END_OF_STACK;
    }
    if (!address ||
        (found->depth && stack - (uintptr_t)found->stacks[found->depth - 1] > LARGEST_FRAME))
        return _URC_END_OF_STACK;
    found->addresses[found->depth] = address;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    found->stacks[found->depth++] = (const char *)stack;
    return found->depth < walk->most_frames && !has_left_known_code ? _URC_NO_REASON
                                                                    : _URC_END_OF_STACK;
}

RARE void unwind(struct caller caller, unsigned most_frames, struct unwinding *unwinding) {
    unwinding->depth = 0;
    if (is_unwinding) return;
    int saved_errno = errno;
    is_unwinding = true;
    has_left_known_code = false;
    _Unwind_Backtrace(visit_frame, &(struct walk){caller.stack, most_frames, unwinding});
    is_unwinding = false;
    errno = saved_errno;
    if (unwinding->depth > 0 || !caller.stack) return;
    unwinding->addresses[0] = caller.return_address & ADDRESS_MASK;
    unwinding->stacks[0] = caller.stack;
    unwinding->depth = 1;
}

void stack_walk_start(void) {
    struct unwinding unused;
    unwind((struct caller){0}, 1, &unused);
}

uintptr_t return_address_at(const char *place) {
    uintptr_t word = 0;
    memcpy(&word, place, sizeof word);
    return word & ADDRESS_MASK;
}

/* x86-64 has the return address at the top of a frame. On AArch64, gcc puts it near the bottom, and
 * clang near the top. */
const char *return_address_place(const struct unwinding *unwinding, unsigned frame) {
    if (frame + 1 >= unwinding->depth) return NULL;
    const char *stack = unwinding->stacks[frame];
    ptrdiff_t bytes = unwinding->stacks[frame + 1] - stack, word = sizeof(uintptr_t);
#ifdef __x86_64__
    ptrdiff_t first_offset = bytes - word;
#else
    ptrdiff_t first_offset = 0;
#endif
    for (ptrdiff_t offset = first_offset; offset >= 0 && offset < bytes; offset += word)
        if (return_address_at(stack + offset) == unwinding->addresses[frame + 1])
            return stack + offset;
    return NULL;
}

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

static struct step *claim_step(uint64_t key) {
    for (;;) {
        struct step *step = step_for(key);
        uint64_t found = 0;
        if (!step || atomic_compare_exchange_strong(&step->key, &found, key) || found == key)
            return step;
    }
}

/* How to get from this frame to the next, or all zero. */
static struct action action_through(const struct unwinding *unwinding, unsigned frame) {
    const char *place = return_address_place(unwinding, frame), *stack = unwinding->stacks[frame];
    if (!place || unwinding->stacks[frame + 1] - stack > LARGEST_WALKED_FRAME)
        return (struct action){0};
    return (struct action){0, (uint16_t)(unwinding->stacks[frame + 1] - stack),
                           (uint16_t)(place - stack)};
}

static uint32_t learn_path(const struct unwinding *unwinding, unsigned kind) {
    uint64_t key = kind;
    for (unsigned frame = 0; frame < unwinding->depth; frame++) {
        key = next_key(key, unwinding->addresses[frame]);
        struct step *step = claim_step(key);
        if (!step) break;
        struct action known = step->action, action = action_through(unwinding, frame);
        if (known.path) return known.path;
        /* A frame whose size varies cannot be walked by a table, so the path ends there. */
        bool can_go_on =
            action.frame_bytes && (!known.frame_bytes || known.frame_bytes == action.frame_bytes);
        uint32_t path = on_new_path(unwinding->addresses, frame + 1, kind, can_go_on);
        step->action = path ? (struct action){path} : action;
        if (path) return path;
    }
    return on_new_path(NULL, 0, kind, false);
}

RARE static uint32_t new_path(struct caller caller, unsigned kind) {
    int saved_errno = errno;
    struct unwinding unwinding;
    unwind(caller, MAX_FRAMES, &unwinding);
    uint32_t path = learn_path(&unwinding, kind);
    errno = saved_errno;
    return path;
}

void stack_walk_end_at(const uintptr_t *return_addresses, unsigned depth, unsigned kind,
                       uint32_t path) {
    uint64_t key = kind;
    for (unsigned frame = 0; frame < depth; frame++) key = next_key(key, return_addresses[frame]);
    struct step *step = step_for(key);
    if (step && step->key == key) step->action = (struct action){path};
}

/* The keys stay, which lets other threads go on walking meanwhile. */
void stack_walk_forget_all(void) {
    for (struct step *step = steps; step < steps + STEPS; step++)
        if (atomic_load_explicit(&step->key, memory_order_relaxed))
            step->action = (struct action){0};
}

struct walked_path call_path_of(struct caller caller, unsigned kind) {
    const char *stack = caller.stack;
    uint64_t key = next_key(kind, caller.return_address & ADDRESS_MASK);
    for (;;) {
        const struct step *step = step_for(key);
        if (!step) return (struct walked_path){on_new_path(NULL, 0, kind, false)};
        if (atomic_load_explicit(&step->key, memory_order_relaxed) != key) break;
        struct action action = atomic_load_explicit(&step->action, memory_order_relaxed);
        if (action.path) return (struct walked_path){action.path, stack == caller.stack};
        if (!action.frame_bytes) break;
        key = next_key(key, return_address_at(stack + action.return_offset));
        stack += action.frame_bytes;
    }
    return (struct walked_path){new_path(caller, kind)};
}
