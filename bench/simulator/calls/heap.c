/* malloc and its relatives. Each thread allocates from an arena of its own, so an address does not
 * depend on how the threads were interleaved. */
#include "simulator/calls/models.h"
#include "simulator/lasting_state.h"
#include "simulator/library.h"
#include "system/memory.h"

enum { ARENA_BYTES = 128 << 20, LEAST_ALIGNMENT = 16, ADDRESS_BITS = 48 };
static const uintptr_t ARENAS_ADDRESS = 0x210000000000;

/* It lies just before each block. */
struct header {
    uint32_t size;
    enum { BLOCK_IN_USE = 0x5ab10c01, BLOCK_FREED } state;
    struct header *next_free;
};

static struct arena {
    char *start;
    size_t used;
    struct header *freed; /* Only with fiber_world.reuses_memory. */
} arenas[MAX_FIBERS + 1];
static unsigned fiber_arena_count;

/* What the library's constructors allocated. */
static char *remembered;
static size_t remembered_size;

static void *reuse(struct arena *arena, size_t alignment, size_t size) {
    struct header **link = &arena->freed;
    for (int looks = 0; *link && looks < 64; link = &(*link)->next_free, looks++) {
        struct header *header = *link;
        if (header->size != size || (uintptr_t)(header + 1) % alignment) continue;
        *link = header->next_free;
        header->state = BLOCK_IN_USE;
        return memset(header + 1, 0, size);
    }
    return NULL;
}

/* The memory is always zeroed. */
static void *take_aligned(size_t alignment, size_t size) {
    unsigned number = running->number;
    struct arena *arena = &arenas[number];
    if (!arena->start)
        arena->start = map_near(ARENAS_ADDRESS + (uintptr_t)number * ARENA_BYTES, ARENA_BYTES);
    if (number < MAX_FIBERS && number >= fiber_arena_count) fiber_arena_count = number + 1;
    if (alignment < LEAST_ALIGNMENT) alignment = LEAST_ALIGNMENT;
    running->hidden_changes++;
    void *block = reuse(arena, alignment, size);
    if (block) return block;
    size_t offset = (arena->used + sizeof(struct header) + alignment - 1) / alignment * alignment;
    if (offset > ARENA_BYTES || size > ARENA_BYTES - offset)
        fiber_fail(OP_UNSUPPORTED,
                   "one of its threads allocates more than the simulator's 128 MiB");
    arena->used = offset + size;
    block = arena->start + offset;
    ((struct header *)block)[-1] = (struct header){(uint32_t)size, BLOCK_IN_USE};
    return block;
}

void *heap_take(size_t size) {
    return take_aligned(LEAST_ALIGNMENT, size);
}

/* A size that no address space could hold fails as it really does. */
static void *allocate(size_t alignment, size_t size, bool is_zeroed) {
    if (size >> ADDRESS_BITS) {
        fail_with_errno(ENOMEM);
        return NULL;
    }
    void *block = take_aligned(alignment, size);
    if (!is_zeroed && !fiber_world.reuses_memory)
        memset(block, JUNK, size < MOST_JUNK_BYTES ? size : MOST_JUNK_BYTES);
    PERFORM(.kind = OP_ALLOCATE, .origin = ORIGIN_PLAIN, .address = block, .size = (uint32_t)size,
            .is_zeroed = is_zeroed);
    return block;
}

static bool is_power_of_two(size_t number) {
    return number && !(number & (number - 1));
}

void *model_malloc(size_t size) {
    return allocate(LEAST_ALIGNMENT, size, false);
}

void *model_calloc(size_t count, size_t size) {
    return allocate(LEAST_ALIGNMENT, size && count > SIZE_MAX / size ? SIZE_MAX : count * size,
                    true);
}

/* Releases of glibc differ in what they make of any other alignment. */
void *model_aligned_alloc(size_t alignment, size_t size) {
    if (!is_power_of_two(alignment))
        fiber_fail(OP_UNSUPPORTED, "it asks for an alignment that is not a power of two");
    return allocate(alignment, size, false);
}

int model_posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || !is_power_of_two(alignment)) return EINVAL;
    void *block = allocate(alignment, size, false);
    if (block) STORE_RESULT(result, block);
    return block ? 0 : ENOMEM;
}

void *cpp_try_new_aligned(size_t size, size_t alignment) {
    return allocate(alignment, size, false);
}

void *cpp_new_aligned(size_t size, size_t alignment) {
    void *block = allocate(alignment, size, false);
    if (!block) cpp_throw_bad_alloc();
    return block;
}

void *cpp_new(size_t size) {
    return cpp_new_aligned(size, LEAST_ALIGNMENT);
}

static bool arena_holds(const struct arena *arena, const void *block) {
    return arena->start && (uintptr_t)block - (uintptr_t)arena->start <= arena->used;
}

bool heap_owning(const void *address, unsigned *thread, size_t *offset) {
    *thread = 0;
    while (*thread < fiber_arena_count && !arena_holds(&arenas[*thread], address)) ++*thread;
    if (*thread == fiber_arena_count) *thread = MAX_FIBERS;
    *offset = (uintptr_t)address - (uintptr_t)arenas[*thread].start;
    return arena_holds(&arenas[*thread], address);
}

static struct header *header_of(void *block) {
    unsigned owner = 0;
    size_t offset = 0;
    if (heap_owning(block, &owner, &offset) && offset > 0 && offset % LEAST_ALIGNMENT == 0) {
        struct header *header = (struct header *)block - 1;
        if (header->state == BLOCK_IN_USE || header->state == BLOCK_FREED) return header;
    }
    fiber_fail(OP_FAIL, "it frees an address that no allocation returned");
}

/* A driver that tracks memory notices a second freeing first, and can say where both were. */
void model_free(void *block) {
    if (!block) return;
    struct header *header = header_of(block);
    PERFORM(.kind = OP_FREE, .origin = ORIGIN_PLAIN, .address = block, .size = header->size);
    if (header->state == BLOCK_FREED) fiber_fail(OP_FAIL, "it frees a block twice");
    header->state = BLOCK_FREED;
    struct arena *arena = &arenas[running->number];
    if (!fiber_world.reuses_memory) return;
    if (running->number < MAX_FIBERS && running->number >= fiber_arena_count)
        fiber_arena_count = running->number + 1;
    header->next_free = arena->freed;
    arena->freed = header;
}

/* The message of an error category is a std::string on the real heap, which is then never freed. */
void cpp_delete(void *block) {
    unsigned thread = 0;
    size_t offset = 0;
    uint64_t in_file = 0;
    if (fiber_region_of(block, &thread, &offset) ||
        library_file_address((uintptr_t)block, &in_file))
        model_free(block);
}

void *model_realloc(void *old, size_t size) {
    if (!old) return model_malloc(size);
    size_t old_size = header_of(old)->size;
    void *block = size ? model_malloc(size) : NULL;
    if (block) model_memmove(block, old, old_size < size ? old_size : size);
    if (block || size == 0) model_free(old);
    return block;
}

/* The arena begins with the libraries' own data. */
void *heap_outside_arena(size_t *bytes) {
    const struct arena *arena = &arenas[MAX_FIBERS];
    char *start = (char *)(process + 1);
    *bytes = (size_t)(arena->start + arena->used - start);
    return start;
}

void heap_visit(state_visitor *visit) {
    for (unsigned number = 0; number < fiber_arena_count; number++)
        if (arenas[number].used) visit(arenas[number].start, arenas[number].used);
    visit(arenas[MAX_FIBERS].start, arenas[MAX_FIBERS].used);
}

void heap_remember(void) {
    remembered_size = arenas[MAX_FIBERS].used;
    remembered = pool_alloc(remembered_size, 1);
    if (remembered_size) memcpy(remembered, arenas[MAX_FIBERS].start, remembered_size);
}

static void empty_arena(struct arena *arena) {
    if (arena->used) memset(arena->start, 0, arena->used);
    arena->used = 0;
    arena->freed = NULL;
}

void heap_reset(void) {
    for (unsigned number = 0; number < fiber_arena_count; number++) empty_arena(&arenas[number]);
    empty_arena(&arenas[MAX_FIBERS]);
    if (remembered_size) memcpy(arenas[MAX_FIBERS].start, remembered, remembered_size);
    arenas[MAX_FIBERS].used = remembered_size;
}
