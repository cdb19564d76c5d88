/* Keeps a record for each site, and some bits for each word. */
#include "verify/explore/habits.h"

#include "simulator/library.h"
#include "simulator/running.h"
#include "system/lookup.h"
#include "verify/explore/execution.h"
#include "verify/explore/pile.h"

enum { MOST_NOTED_BYTES = 4096, WRITERS_SHIFT = 16, USER_SHIFT = 32 };
enum { WORD_CHANGED = WORD_WRITTEN | WORD_STORED | WORD_FREED };

struct habits habits;

/* Above a word's habits lie its writers, and then the number of the first thread that used it, plus
 * one. */
static struct lookup sites, words;
static struct pile site_memory;
static unsigned of_every_word; /* An access that is too long to note counts for all memory. */

void habits_forget(void) {
    habits = (struct habits){0};
    lookup_clear(&sites);
    lookup_clear(&words);
    site_memory.used = of_every_word = 0;
}

struct site *habits_of_site(uintptr_t pc) {
    union looked_up *site = lookup_at(&sites, pc);
    if (!site->pointer) site->pointer = pile_take(&site_memory, sizeof(struct site));
    return site->pointer;
}

unsigned habits_of_word(const void *address) {
    return (unsigned)lookup_find(&words, (uintptr_t)address / 8).bits | of_every_word;
}

/* The heap counts as one word, since its blocks pass from thread to thread. Otherwise writers would
 * still turn up late in the search. */
static const void *stand_in_for(const void *address) {
    return heap_owning(address, &(unsigned){0}, &(size_t){0}) ? NULL : address;
}

unsigned habits_writers_of(const void *address, size_t size) {
    unsigned bits = habits_of_word(stand_in_for(address)) |
                    habits_of_word(stand_in_for((const char *)address + size - 1));
    return of_every_word & WORD_CHANGED ? UINT16_MAX : bits >> WRITERS_SHIFT;
}

static bool is_contradiction(uint64_t bits) {
    return (bits & WORD_SCANNED && bits & WORD_CHANGED) ||
           (bits & WORD_CHAINED && bits & (WORD_WRITTEN | WORD_OVERWRITTEN)) ||
           (bits & WORD_REFILLED && bits & WORD_CONTESTED);
}

static void add_bits(uint64_t *word, uint64_t bits) {
    if ((*word | bits) == *word) return;
    habits.discoveries++;
    habits.has_late_writer |= *word & WORD_GIVEN_UP && (bits & ~*word) >> WRITERS_SHIFT;
    if (is_contradiction(*word | bits) && !is_contradiction(*word))
        execution_end(ENDING_RESTART, NULL);
    *word |= bits;
}

void habits_add_to_word(const void *address, enum word_habit habit) {
    add_bits(&lookup_at(&words, (uintptr_t)address / 8)->bits, habit);
}

void habits_give_up(const void *address, size_t size) {
    habits_add_to_word(stand_in_for(address), WORD_GIVEN_UP);
    habits_add_to_word(stand_in_for((const char *)address + size - 1), WORD_GIVEN_UP);
}

static void discover(bool *habit, bool is_shown) {
    habits.discoveries += is_shown && !*habit;
    *habit |= is_shown;
}

static void note_long_access(unsigned habit) {
    habit |= WORD_SHARED;
    if ((of_every_word | habit) == of_every_word) return;
    of_every_word |= habit;
    habits.has_late_writer = true;
    habits.discoveries++;
    if (habits.has_scans || habits.symmetry == SYMMETRY_ASSUMED)
        execution_end(ENDING_RESTART, NULL);
}

void habits_note_step(unsigned thread, const struct operation *operation) {
    static const uint16_t by_kind[OP_END + 1] = {
        [OP_READ] = WORD_READ,     [OP_WRITE] = WORD_WRITTEN,
        [OP_LOAD] = WORD_LOADED,   [OP_STORE] = WORD_STORED | WORD_OVERWRITTEN,
        [OP_UPDATE] = WORD_STORED, [OP_SWAP] = WORD_STORED,
        [OP_FREE] = WORD_FREED};
    uint64_t habit = by_kind[operation->kind];
    unsigned owner = thread;
    if (!habit) return;
    bool is_foreign = fiber_owning(operation->address, &owner) && owner != thread;
    if (is_foreign && !habits.shares_stacks) execution_end(ENDING_RESTART, NULL);
    habits.shares_stacks |= is_foreign;
    if (habit & WORD_STORED && execution.subject->is_program &&
        !(habits.writing_threads >> thread & 1)) {
        habits.writing_threads |= 1U << thread;
        execution_end(ENDING_RESTART, NULL);
    }
    discover(&habits.frees, habit == WORD_FREED);
    discover(&habits.has_seq_cst_access,
             operation->order >= ORDER_SEQ_CST || operation->failure_order >= ORDER_SEQ_CST);
    if (operation->size > MOST_NOTED_BYTES) {
        note_long_access((unsigned)habit);
        return;
    }
    if (habit & WORD_CHANGED) habit |= UINT64_C(1) << (WRITERS_SHIFT + thread);
    if (habit & WORD_CHANGED && !stand_in_for(operation->address))
        add_bits(&lookup_at(&words, 0)->bits, habit);
    uintptr_t start = (uintptr_t)operation->address;
    for (uintptr_t at = start; at < start + operation->size; at = (at | 7) + 1) {
        uint64_t *word = &lookup_at(&words, at / 8)->bits, user = *word >> USER_SHIFT;
        if (!user) *word |= (thread + UINT64_C(1)) << USER_SHIFT;
        add_bits(word, is_foreign || (user && user != thread + 1) ? habit | WORD_SHARED : habit);
    }
}

bool habits_pass_over(const struct operation *operation) {
    if (!habits.has_scans || operation->kind != OP_LOAD || operation->order == ORDER_FULL ||
        (uintptr_t)operation->address % 8 + operation->size > 8 ||
        !habits_of_site(operation->pc)->scans ||
        !library_file_address((uintptr_t)operation->address, &(uint64_t){0}))
        return false;
    unsigned known = habits_of_word(operation->address);
    if (known & WORD_CHANGED) return false;
    if (!(known & WORD_SCANNED)) habits_add_to_word(operation->address, WORD_SCANNED);
    return true;
}
