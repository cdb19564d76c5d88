/* Numbers the paths by which the program takes its locks, and finds out where the wrappers end.
 *
 * A wrapper is a function that returns with the lock held. So a new path is as long as it can be,
 * and its first few releases show which of its frames is still there. Once a call has always been
 * that frame, the path also stands for all others that lead through it, so a walk is mostly a
 * single step. */
#include "program/preload/profile/profile.h"

#include <string.h>

enum { LESSONS = 4, CALL_BITS = 13, CALLS = 1 << CALL_BITS, MOST_CALL_PROBES = 16 };
/* A sleep has no sure release. Its path ends at the first function with more code than this. */
enum { SMALL_FUNCTION_BYTES = 600 };

/* The paths that this process has taken, by their numbers. */
static struct own_path {
    atomic_int lessons_left;
    unsigned depth;
    uintptr_t addresses[MAX_FRAMES];
} own_paths[MAX_PATHS];

/* What the functions that make these calls have been seen to do with the lock. */
static struct call {
    _Atomic uint64_t return_address;
    atomic_uint times_released;
    atomic_bool has_returned_holding;
} calls[CALLS];

/* Returns NULL when there is no room. */
static struct call *call_at(uintptr_t return_address) {
    uint64_t first = return_address * 0x9e3779b97f4a7c15 >> (64 - CALL_BITS);
    for (uint64_t probe = 0; probe < MOST_CALL_PROBES; probe++) {
        struct call *call = &calls[(first + probe) % CALLS];
        bool is_new = false;
        if (claim_entry(&call->return_address, return_address, &is_new)) return call;
    }
    return NULL;
}

/* The same path gets the same number in every process, wherever its modules were loaded. */
static uint32_t register_path(const uintptr_t *addresses, unsigned depth, enum lock_kind kind) {
    struct frame frames[MAX_FRAMES] = {0};
    uint64_t key = frames_of(addresses, depth, frames, kind);
    for (uint64_t probe = 0; depth && probe < MAX_PATHS - FIRST_PATH; probe++) {
        uint32_t number = FIRST_PATH + (uint32_t)((key / 2 + probe) % (MAX_PATHS - FIRST_PATH));
        struct call_path *path = &area->paths[number];
        bool is_new = false;
        if (!claim_entry(&path->key, key, &is_new)) continue;
        if (is_new) {
            memcpy(path->frames, frames, sizeof frames);
            path->kind = kind;
            path->depth = depth;
        }
        memcpy(own_paths[number].addresses, addresses, depth * sizeof *addresses);
        own_paths[number].depth = depth;
        own_paths[number].lessons_left = LESSONS;
        return number;
    }
    return FIRST_OVERFLOW_PATH + kind;
}

uint32_t on_new_path(const uintptr_t *return_addresses, unsigned depth, unsigned kind,
                     bool can_go_on) {
    if (can_go_on && (is_held_and_released(kind) ||
                      function_around(return_addresses[depth - 1]).bytes <= SMALL_FUNCTION_BYTES))
        return 0;
    if (kind != WAKING_CALL) return register_path(return_addresses, depth, kind);
    struct frame frames[MAX_FRAMES];
    return (uint32_t)frames_of(return_addresses, depth, frames, kind);
}

/* A frame is still there if the stack has the calls that led to it. The frame itself does not show
 * when it has released the lock by a tail call. */
static bool is_still_there(const struct own_path *path, unsigned frame,
                           const struct unwinding *now) {
    const uintptr_t *callers = &path->addresses[frame + 1];
    for (unsigned start = 0; start < now->depth; start++) {
        unsigned common = path->depth - frame - 1;
        if (common > now->depth - start) common = now->depth - start;
        if (memcmp(&now->addresses[start], callers, common * sizeof *callers) == 0) return true;
    }
    return false;
}

static struct frame call_from_same_function(uintptr_t return_address, const struct unwinding *now) {
    struct function_code code = function_around(return_address);
    for (unsigned frame = 0; frame < now->depth; frame++)
        if (now->addresses[frame] - 1 - (uintptr_t)code.start < code.bytes)
            return address_in_module(now->addresses[frame] - 1);
    return (struct frame){0};
}

static void note_what_calls_did(uint32_t number, unsigned holder) {
    const uintptr_t *addresses = own_paths[number].addresses;
    for (unsigned frame = 0; frame < holder; frame++) {
        struct call *wrapper = call_at(addresses[frame]);
        if (wrapper) wrapper->has_returned_holding = true;
    }
    struct call *call = call_at(addresses[holder]);
    if (!call || ++call->times_released < LESSONS || call->has_returned_holding) return;
    own_paths[number].lessons_left = 0; /* Its outer frames will no longer be those of the stack. */
    stack_walk_end_at(addresses, holder + 1, area->paths[number].kind, number);
}

/* std::lock may give a lock back at once and try again, so the outermost holder counts. */
RARE static void take_lesson(uint32_t number) {
    const struct own_path *own = &own_paths[number];
    struct call_path *path = &area->paths[number];
    struct unwinding now;
    unwind((struct caller){0}, MAX_STACK_FRAMES, &now);
    if (now.depth == 0) return;
    unsigned holder = 0;
    while (holder + 1 < own->depth && !is_still_there(own, holder, &now)) holder++;
    struct frame release = call_from_same_function(own->addresses[holder], &now);
    if (holder + 1 > path->holder) {
        path->release = release;
        path->holder = holder + 1;
    }
    if (is_held_and_released(path->kind)) note_what_calls_did(number, holder);
}

void learn_from_release(uint32_t path) {
    struct own_path *own = &own_paths[path];
    if (own->lessons_left > 0 && own->lessons_left-- > 0) take_lesson(path);
}

/* Another library may come to the same addresses, so everything is learnt again. */
void after_unload(void) {
    if (!area) return;
    addresses_after_unload();
    for (struct call *call = calls; call < calls + CALLS; call++) {
        if (!call->return_address) continue;
        call->times_released = 0;
        call->has_returned_holding = false;
    }
    stack_walk_forget_all();
    profiled_process.unloads++;
}
