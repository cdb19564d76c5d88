/* Keeps the pool's blocks in a list so that all can be freed at once, and maps shared memory. */
#include "system/memory.h"

#include "system/clock.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

struct block {
    alignas(max_align_t) LIST_ENTRY(block) link;
};

static LIST_HEAD(, block) blocks;
static bool *parents_flag;

void tell_parent_when_out_of_memory(bool *flag) {
    parents_flag = flag;
}

void out_of_memory(void) {
    if (parents_flag)
        *parents_flag = true;
    else
        fputs("lockbench: out of memory\n", stderr);
    _exit(2);
}

static size_t with_header(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct block), &bytes))
        out_of_memory();
    return bytes;
}

static void *add_to_pool(struct block *block) {
    if (!block) out_of_memory();
    LIST_INSERT_HEAD(&blocks, block, link);
    return block + 1;
}

static struct block *take_from_pool(void *payload) {
    if (!payload) return NULL;
    struct block *block = (struct block *)payload - 1;
    LIST_REMOVE(block, link);
    return block;
}

void *pool_alloc(size_t count, size_t size) {
    return add_to_pool(calloc(1, with_header(count, size)));
}

void pool_free(void *block) {
    free(take_from_pool(block));
}

void pool_free_all(void) {
    for (struct block *block = LIST_FIRST(&blocks), *next = NULL; block; block = next) {
        next = LIST_NEXT(block, link);
        free(block);
    }
    LIST_INIT(&blocks);
}

void *shared_alloc(size_t bytes) {
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) out_of_memory();
    return block;
}

void shared_free(void *block, size_t bytes) {
    munmap(block, bytes);
}

double shared_memory_ns_per_byte(void) {
    enum { BYTES = 16 << 20 };
    static double cost;
    if (cost > 0) return cost;
    uint64_t start = now_ns();
    shared_free(memset(shared_alloc(BYTES), 1, BYTES), BYTES);
    cost = (double)(now_ns() - start) / (double)BYTES;
    return cost;
}
