/* Records for which lock a thread waits, and with which whole stack.
 *
 * The unwinder is too slow for every wait. But a thread that finds the same return addresses in the
 * same places as before has the same stack, and those places are known to be on its stack. */
#include "program/preload/profile/lock_words.h"
#include "program/preload/profile/profile.h"
#include "system/clock.h"

#include <string.h>

enum { RECORDS_PER_SET = 4, MOST_STACK_PROBES = 64 };
/* A thread may unwind for this long, and then for one part in so many of its life. */
enum { FIRST_UNWINDING_NS = 2000000, UNWINDING_PARTS = 100 };

static _Thread_local uint64_t unwinding_ns;

static struct wait_book *own_book(void) {
    if (!me.slot->book && area->book_count < MAX_BOOKS) {
        uint32_t number = ++area->book_count;
        if (number < MAX_BOOKS) me.slot->book = number;
    }
    return me.slot->book ? &area->books[me.slot->book] : NULL;
}

static uint32_t register_stack(const struct unwinding *unwinding, uint32_t path) {
    struct frame frames[MAX_STACK_FRAMES];
    uint64_t key = frames_of(unwinding->addresses, unwinding->depth, frames, path);
    for (uint64_t probe = 0; probe < MOST_STACK_PROBES; probe++) {
        uint32_t number = 1 + (uint32_t)((key / 2 + probe) % (MAX_STACKS - 1));
        struct wait_stack *stack = &area->stacks[number];
        bool is_new = false;
        if (!claim_entry(&area->stack_keys[number], key, &is_new)) continue;
        if (is_new) {
            memcpy(stack->frames, frames, unwinding->depth * sizeof *frames);
            stack->path = path;
            stack->depth = unwinding->depth;
        }
        return number;
    }
    return 0;
}

/* The stack ends where it could not be known again. */
static void remember_stack(struct unwinding *unwinding, struct known_stack *known) {
    const char *previous = unwinding->stacks[0], *place = NULL;
    for (known->depth = 0; (place = return_address_place(unwinding, known->depth));
         known->depth++) {
        size_t words = (size_t)(place - previous) / sizeof(uintptr_t);
        if (words > UINT16_MAX) break;
        known->returns[known->depth].address =
            unwinding->addresses[known->depth + 1] & 0xffffffffffff;
        known->returns[known->depth].words_further = (uint16_t)words;
        previous = place;
    }
    unwinding->depth = known->depth + 1;
}

RARE static uint32_t learn_stack(struct wait_book *book, uint64_t key, struct caller caller,
                                 uint32_t path, uint64_t *now) {
    uint64_t start_ns = *now;
    if (unwinding_ns > FIRST_UNWINDING_NS + (start_ns - me.slot->started_ns) / UNWINDING_PARTS)
        return 0;
    struct unwinding unwinding;
    unwind(caller, MAX_STACK_FRAMES, &unwinding);
    if (unwinding.depth == 0) return 0;
    unsigned index = book->next_known++ % KNOWN_STACKS;
    struct known_stack *known = &book->known[index];
    book->known_keys[index] = 0;
    remember_stack(&unwinding, known);
    known->number = register_stack(&unwinding, path);
    book->known_keys[index] = key;
    *now = now_ns();
    /* Any more than this was spent without a CPU. */
    uint64_t took_ns = *now - start_ns, most_ns = 100 * US;
    unwinding_ns += took_ns < most_ns ? took_ns : most_ns;
    return known->number;
}

static bool stack_is(const struct known_stack *known, const char *place) {
    for (unsigned frame = 0; frame < known->depth; frame++) {
        place += known->returns[frame].words_further * sizeof(uintptr_t);
        if (return_address_at(place) != known->returns[frame].address) return false;
    }
    return true;
}

uint32_t wait_stack_of(struct caller caller, uint32_t path, uint64_t *now) {
    struct wait_book *book = own_book();
    if (!book) return 0;
    uint64_t key = mix_bits((uintptr_t)caller.stack ^ (uint64_t)me.serial << 40) ^
                   mix_bits(caller.return_address ^
                            (uint64_t)(path + profiled_process.unloads * MAX_PATHS) << 40);
    for (unsigned index = 0; index < KNOWN_STACKS; index++)
        if (book->known_keys[index] == key && stack_is(&book->known[index], caller.stack))
            return book->known[index].number;
    return learn_stack(book, key, caller, path, now);
}

/* The time of the record that makes room stays with its site and its stack. */
RARE static void replace_record(struct wait_record *record, struct wait_record fresh) {
    struct wait_stack *stack = &area->stacks[record->stack % MAX_STACKS];
    if (record->stack && stack->path == record->path) stack->other_locks_ns += record->wait_ns;
    fresh.variable = address_in_module(fresh.address);
    fresh.process = profiled_process.id;
    fresh.program = profiled_process.program;
    *record = fresh;
}

struct wait_record *wait_record_for(void *lock, enum lock_kind kind, uint32_t path,
                                    uint32_t stack) {
    struct wait_book *book = own_book();
    if (!book) return NULL;
    uint64_t identity = lock_identity(lock, kind, profiled_process.salt);
    size_t set = (identity + stack + path) % (WAIT_RECORDS / RECORDS_PER_SET);
    struct wait_record *first = &book->records[set * RECORDS_PER_SET], *least = first;
    for (struct wait_record *record = first; record < first + RECORDS_PER_SET; record++) {
        if (record->identity == identity && record->path == path && record->stack == stack)
            return record;
        if (record->wait_ns < least->wait_ns) least = record;
    }
    replace_record(least, (struct wait_record){identity, 0, path, stack, (uintptr_t)lock});
    return least;
}
