/* Keeps each thread's blocks in the order of their addresses, which is the order of allocation.
 *
 * A byte is unset if no write was seen and it still holds the junk. An atomic read of one is a
 * fault. A plain read need not be, since C lets a structure be copied with its padding and unset
 * members, and a bit-field be set beside unset ones. So it is judged by what the thread does next,
 * and only in a program, whose reads are those of its source. */
#include "verify/explore/heap_faults.h"

#include "system/random.h"
#include "system/text.h"
#include "verify/explore/names.h"
#include "verify/explore/past.h"

/* No other block lies within the margin. */
enum { MARGIN_BYTES = 16, MOST_BLOCKS = 1 << 22 };

struct block {
    const char *start;
    uint32_t size;
    bool is_zeroed, is_freed;
    struct access allocation, freeing;
};

static struct heap_user {
    struct block *blocks;
    uint32_t count;
    struct access unset_read; /* Its address is NULL unless a verdict on it is outstanding. */
    struct plain_access {
        const char *address;
        size_t size;
        bool writes;
    } previous, current;
} users[MAX_TRACKED_THREADS];
static bool has_blocks;

void heap_forget_blocks(void) {
    for (unsigned thread = 0; has_blocks && thread < MAX_TRACKED_THREADS; thread++)
        users[thread] = (struct heap_user){users[thread].blocks};
    has_blocks = false;
}

void heap_add_block(unsigned thread, const struct operation *allocation) {
    struct heap_user *user = &users[thread];
    if (!user->blocks) user->blocks = (void *)map_near(0, MOST_BLOCKS * sizeof(struct block));
    if (user->count == MOST_BLOCKS) {
        execution_end(ENDING_UNSUPPORTED, "one of its threads allocates over 4 million blocks");
        return;
    }
    has_blocks = true;
    user->blocks[user->count++] =
        (struct block){allocation->address, allocation->size, allocation->is_zeroed,
                       .allocation = {allocation->pc, graph_plain_access(thread), (uint8_t)thread,
                                      OP_ALLOCATE, allocation->address}};
}

static bool is_before_end(const char *address, const struct block *block) {
    return (uintptr_t)address < (uintptr_t)block->start + block->size + MARGIN_BYTES;
}

/* Returns the block that holds the address, or has it within its margins. */
static struct block *block_near(const char *address) {
    for (unsigned thread = 0; has_blocks && thread < execution.thread_count; thread++) {
        struct block *low = users[thread].blocks;
        if (users[thread].count == 0 || (uintptr_t)address + MARGIN_BYTES < (uintptr_t)low->start)
            continue;
        struct block *high = low + users[thread].count - 1;
        if (!is_before_end(address, high)) continue;
        while (low < high) {
            struct block *middle = low + (high - low) / 2;
            if (is_before_end(address, middle))
                high = middle;
            else
                low = middle + 1;
        }
        if ((uintptr_t)address + MARGIN_BYTES >= (uintptr_t)low->start) return low;
    }
    return NULL;
}

static const char *block_in_words(const struct block *block) {
    return text("the block of %s that thread %u allocated%s", text_counted(block->size, "byte"),
                block->allocation.thread, at_code(block->allocation.pc));
}

void heap_check_access(struct access access, size_t size) {
    struct block *block = block_near(access.address);
    if (!block) return;
    const struct access *allocation = &block->allocation;
    uintptr_t offset = (uintptr_t)access.address - (uintptr_t)block->start;
    if (offset > block->size || size > block->size - offset)
        execution_end(ENDING_VIOLATION, text("heap overrun: %s goes outside %s",
                                             access_in_words(access), block_in_words(block)));
    else if (block->is_freed)
        execution_end_in_race(ENDING_USE_AFTER_FREE,
                              (struct race){block->freeing, access, access.address});
    else if (execution.subject->is_program && allocation->thread != access.thread &&
             graph.threads[access.thread].happens_before.at[allocation->thread] < allocation->tick)
        execution_end_in_race(ENDING_RACE, (struct race){*allocation, access, access.address});
    if (access.kind != OP_FREE || offset != 0) return;
    block->is_freed = true;
    block->freeing = access;
}

static bool is_junk(const void *address, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (((const unsigned char *)address)[i] != JUNK) return false;
    return true;
}

static void fail_for_unset(struct access read) {
    execution_end(ENDING_VIOLATION,
                  text("uninitialised read: %s gets %s, in %s, before anything is written there",
                       access_in_words(read), name_of_address(read.address),
                       block_in_words(block_near(read.address))));
}

static bool is_in_block_of_junk(const void *address) {
    const struct block *block = block_near(address);
    return block && !block->is_zeroed;
}

/* Only the first byte counts, since a structure that is atomic may have padding. */
void heap_check_atomic_read(struct access access, const struct event *source) {
    const char *value = (const char *)&source->value;
    if (!source->older &&
        is_junk(value + ((const char *)access.address - source->location->address), 1) &&
        is_in_block_of_junk(access.address) && !shadow_is_written(access.address, 1, false))
        fail_for_unset(access);
}

void heap_before_plain_access(struct access access, size_t size) {
    struct heap_user *user = &users[access.thread];
    if (!has_blocks || !execution.subject->is_program) return;
    user->previous = user->current;
    user->current = (struct plain_access){access.address, size, access.kind == OP_WRITE};
    if (execution.threads[access.thread].operation->is_copy) return;
    if (access.kind == OP_READ && size > 0 && size <= sizeof(uint64_t) &&
        is_in_block_of_junk(access.address) && is_junk(access.address, size) &&
        !shadow_is_written(access.address, size, true))
        user->unset_read = access;
}

/* A small structure is passed in two registers, which two reads fill. */
static bool are_halves(struct plain_access first, struct plain_access second) {
    return !first.writes && !second.writes && first.size == sizeof(uint64_t) &&
           first.address + first.size == second.address;
}

static bool has_copied_junk(struct plain_access write, size_t size) {
    return write.writes && write.size == size && is_junk(write.address, size);
}

/* A read is excused as a half of a structure, as part of a copy, or by a write to the same place.
 * A compiler may announce the write of a copy before or after its read. */
void heap_after_plain_access(struct access access, size_t size) {
    struct heap_user *user = &users[access.thread];
    struct access read = user->unset_read;
    if (!read.address) return;
    const struct operation *next = execution.threads[access.thread].operation;
    bool is_excused = false;
    if (access.kind == OP_WRITE) {
        is_excused = access.address == read.address || has_copied_junk(user->current, size);
    } else {
        is_excused = has_copied_junk(user->previous, size) ||
                     are_halves(user->previous, user->current) ||
                     (next->kind == OP_READ &&
                      are_halves(user->current, (struct plain_access){next->address}));
        if (!is_excused && next->kind == OP_WRITE && next->size == size) return;
    }
    user->unset_read.address = NULL;
    if (!is_excused) fail_for_unset(read);
}

bool heap_holds_junk(const char *byte) {
    return is_in_block_of_junk(byte) && is_junk(byte, 1);
}

uint64_t heap_digest(void) {
    uint64_t hash = HASH_START;
    for (unsigned thread = 0; has_blocks && thread < execution.thread_count; thread++) {
        const struct heap_user *user = &users[thread];
        hash = hash_word(hash, (uintptr_t)user->unset_read.address);
        for (const struct block *block = user->blocks; block < user->blocks + user->count; block++)
            hash = hash_word(hash, block->is_freed ? 1
                                                   : past_knowers(thread, block->allocation.tick) +
                                                         2U * block->is_zeroed);
    }
    return hash;
}
