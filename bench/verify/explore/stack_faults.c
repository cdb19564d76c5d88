/* All of a thread's memory below its stack pointer is dead. The access and the return may run in
 * either order, and the verdict must not depend on which. So an access is checked against the
 * returns that its thread does not know of, and a return against the accesses that it does not. */
#include "verify/explore/stack_faults.h"

#include "simulator/fibers.h"
#include "simulator/running.h"
#include "system/random.h"
#include "system/text.h"
#include "verify/explore/names.h"
#include "verify/explore/past.h"

enum { MOST_PEAKS = 64 };
enum area { AREA_STACK, AREA_THREAD_LOCAL, AREAS };

static struct owner {
    /* Each is the last time that the stack pointer was so high, so they fall from first to last. */
    struct peak {
        uintptr_t height;
        int32_t tick;
    } peaks[MOST_PEAKS];
    unsigned peak_count;

    bool has_visits;
    struct access visits[MAX_TRACKED_THREADS][AREAS]; /* Each other thread's last access. */
} owners[MAX_TRACKED_THREADS];

void stack_forget_thread(unsigned thread) {
    struct owner *owner = &owners[thread];
    if (owner->has_visits) memset(owner->visits, 0, sizeof owner->visits);
    owner->peak_count = 0;
    owner->has_visits = false;
}

static bool is_thread_local(unsigned thread, const void *address) {
    return (uintptr_t)address >= (uintptr_t)fiber_numbered(thread)->stack_top;
}

static void fail_for(struct access access, unsigned thread) {
    const char *words = access_in_words(access);
    if (is_thread_local(thread, access.address))
        words = text("use after a thread's end: %s touches a thread-local variable of thread %u, "
                     "which may have ended by then",
                     words, thread);
    else
        words = text("use after return: %s touches thread %u's stack, in a frame that may have "
                     "returned by then",
                     words, thread);
    execution_end(ENDING_VIOLATION, words);
}

static void note_height(unsigned thread, uintptr_t height) {
    struct owner *owner = &owners[thread];
    while (owner->peak_count > 0 && owner->peaks[owner->peak_count - 1].height <= height)
        owner->peak_count--;
    if (owner->peak_count == MOST_PEAKS) owner->peak_count--;
    owner->peaks[owner->peak_count++] = (struct peak){height, graph.ticks[thread] + 1};
    for (unsigned other = 0; owner->has_visits && other < execution.thread_count; other++)
        for (enum area area = AREA_STACK; area < AREAS; area++) {
            struct access *visit = &owner->visits[other][area];
            if (!visit->address || (uintptr_t)visit->address >= height) continue;
            if (!access_is_over(visit, thread)) fail_for(*visit, thread);
            visit->address = NULL;
        }
}

/* Programs often let threads use main's variables up to the exit, which does no harm. */
void stack_note_depth(unsigned thread, bool has_left_code) {
    const struct fiber *fiber = fiber_numbered(thread);
    enum operation_kind kind = fiber->operation.kind;
    if (kind == OP_EXIT || kind == OP_FAIL || kind == OP_UNSUPPORTED) return;
    if (has_left_code) note_height(thread, (uintptr_t)fiber->stack_top);
    note_height(thread, kind == OP_END ? UINTPTR_MAX : (uintptr_t)fiber->stack_pointer);
}

void stack_check_access(struct access access) {
    unsigned thread = 0;
    if (!fiber_owning(access.address, &thread) || thread == access.thread ||
        thread >= execution.thread_count)
        return;
    struct owner *owner = &owners[thread];
    int32_t known = graph.threads[access.thread].depends_on.at[thread];
    unsigned first = 0;
    while (first + 1 < owner->peak_count && owner->peaks[first].tick <= known) first++;
    if (owner->peak_count > 0 && (uintptr_t)access.address < owner->peaks[first].height)
        fail_for(access, thread);
    owner->has_visits = true;
    owner->visits[access.thread][is_thread_local(thread, access.address)] = access;
}

/* A peak that everybody knows of is only ever looked at if it is the last. */
uint64_t stack_digest(void) {
    uint64_t hash = HASH_START;
    for (unsigned thread = 0; thread < execution.thread_count; thread++) {
        const struct owner *owner = &owners[thread];
        for (unsigned i = 0; i < owner->peak_count; i++) {
            uint64_t witnesses = past_witnesses(thread, owner->peaks[i].tick);
            if (witnesses) hash = hash_word(hash_word(hash, witnesses), owner->peaks[i].height);
        }
        for (unsigned other = 0; owner->has_visits && other < execution.thread_count; other++)
            for (enum area area = AREA_STACK; area < AREAS; area++) {
                const struct access *visit = &owner->visits[other][area];
                if (!visit->address) continue;
                hash = hash_word(hash, (uintptr_t)visit->address);
                hash = hash_word(hash, past_witnesses(other, visit->tick));
            }
    }
    return hash;
}
