/* Loads the contender into the program, and runs its set-up for each instance and thread. */
#include "program/preload/connection.h"
#include "program/preload/redirect.h"
#include "program/preload/swap/swap.h"
#include "threads/numa.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

struct lb_lock contender;
atomic_bool contender_is_settled;

/* Where malloc is, and the code of the library that has it. */
enum { IN_EXECUTABLE = 1, IN_LIBRARY };
static uintptr_t allocator_start, allocator_end;

/* What belongs to one of the contender's thread indices, and passes on to its next thread. */
struct thread_storage {
    void **selves; /* by instance */
    char *unused;  /* zeroed memory for more of them */
    size_t unused_bytes;
};
static struct thread_storage storages[MAX_SLOTS];
static struct slot_table thread_indices;

/* Each NUMA node has a region with a block for every instance, if the contender asks for one. */
static struct {
    unsigned nodes;
    char *memory;
    size_t block_bytes, region_bytes;
} numa;

enum { SELF_CHUNK_BYTES = 64 << 10 };

static int find_allocator(struct dl_phdr_info *module, size_t size, void *malloc_address) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (uintptr_t)malloc_address - start >= segment->p_memsz)
            continue;
        if (!*module->dlpi_name) return IN_EXECUTABLE;
        allocator_start = start;
        allocator_end = start + segment->p_memsz;
        return IN_LIBRARY;
    }
    return 0;
}

/* glibc's allocator takes no pthread mutex, nor does a sanitizer's. Their libraries do call lock
 * functions for the program, as when a fork handler ends with one, or an interceptor passes it on.
 */
static bool allocator_may_lock(void *malloc_address) {
    const struct link_map *module = module_with(malloc_address);
    return module && !module_has_soname(module, LIBC_SO) &&
           !next_definition(module, "__sanitizer_get_allocated_size", NULL);
}

bool code_is_allocator(uintptr_t address) {
    return address >= allocator_start && address < allocator_end;
}

/* Loads the contender again so that it calls glibc's allocator. The libraries that it brought along
 * stay as they are, because the program may come to use them too. */
static void *reload_bound_to_glibc(void *library, const char *path) {
    struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0) return library;
    while ((map = map->l_next)) dlopen(map->l_name, RTLD_NOW | RTLD_NOLOAD);
    dlclose(library);
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (library && area->settings.is_built_in &&
        dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        exempt_from_redirection(map);
    return library;
}

/* An allocator other than glibc's may take pthread mutexes, and a contender that allocates would
 * then re-enter it. The mutexes of an allocator's own library are therefore not swapped. Those of
 * one in the executable cannot be told from the rest, so the contender gets glibc's allocator. */
static void load_library(const char *path) {
    void *malloc_address = dlsym(RTLD_DEFAULT, "malloc");
    int allocator =
        allocator_may_lock(malloc_address) ? dl_iterate_phdr(find_allocator, malloc_address) : 0;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    /* For a built-in lock that is always safe, and it spares one that wraps a pthread mutex a
     * second trip through our functions. */
    if (library && (allocator == IN_EXECUTABLE || area->settings.is_built_in))
        library = reload_bound_to_glibc(library, path);
    const struct lb_lock *(*exported)(void) = NULL;
    if (library) *(void **)&exported = dlsym(library, "lockbench_lock");
    if (!exported) {
        snprintf(area->load_error, sizeof area->load_error, "%s", dlerror());
        stop_program(PROBLEM_CANNOT_LOAD);
    }
    const struct lb_lock *found = exported();
    size_t size = found->descriptor_size;
    memcpy(&contender, found, size < sizeof contender ? size : sizeof contender);
    cancellation_inspect(found);
}

static void *must_reserve(size_t bytes) {
    void *memory = reserve_memory(bytes);
    if (!memory) stop_program(PROBLEM_NO_MEMORY);
    return memory;
}

static void reserve_numa_memory(unsigned instances) {
    numa.nodes = numa_node_count();
    if (!contender.numa_size) return;
    size_t pair = 2 * (size_t)LB_CACHE_LINE, page = (size_t)sysconf(_SC_PAGESIZE);
    numa.block_bytes = (contender.numa_size + pair - 1) / pair * pair;
    numa.region_bytes = (instances * numa.block_bytes + page - 1) / page * page;
    numa.memory = must_reserve(numa.nodes * numa.region_bytes);
    for (unsigned node = 0; node < numa.nodes; node++)
        numa_prefer_node(numa.memory + node * numa.region_bytes, numa.region_bytes, node);
}

static void look_for_dlmopen(const struct import *import) {
    if (strcmp(import->name, "dlmopen") == 0) expects_second_libc = true;
}

/* A mutex cannot be given back to glibc, since its memory may have been freed since its last use.
 */
static void stop_if_swapping(void) {
    if (instances_created() > 0) stop_program(PROBLEM_SECOND_LIBC);
}

static void prepare_for_second_libc(void) {
    const struct link_map *this_library = module_with(&contender);
    for (const struct link_map *module = first_module(); module; module = module->l_next)
        if (module != this_library) visit_imports(module, look_for_dlmopen);
    before_second_libc = stop_if_swapping;
}

/* dlopen allocates, so it has to wait for a constructor: a lock call may come from inside malloc.
 * Counting the thread as inside the contender leaves the mutexes of that malloc to glibc. */
void contender_load(void) {
    struct swap_thread *me = this_thread();
    const char *library = area->settings.library;
    prepare_for_second_libc();
    if (*library) {
        char held_open[128];
        path_of_lockbench_file(library, held_open, sizeof held_open);
        me->inside++;
        load_library(*library == '/' ? library : held_open);
        me->inside--;
        reserve_numa_memory(instances_reserve());
    }
    atomic_store(&contender_is_settled, true);
}

static struct lb_context context_of(unsigned thread_index, unsigned number, const void *lock) {
    char *blocks = lock && numa.memory ? numa.memory + number * numa.block_bytes : NULL;
    return (struct lb_context){.size = sizeof(struct lb_context),
                               .threads = area->settings.threads,
                               .thread_index = thread_index,
                               .numa_node = numa_current_node(numa.nodes),
                               .permits = 1,
                               .params = area->settings.params,
                               .numa_node_count = numa.nodes,
                               .numa_memory = blocks,
                               .numa_stride = numa.region_bytes};
}

static void check_set_up(int result) {
    if (result == 0) return;
    area->set_up_result = result;
    stop_program(PROBLEM_SET_UP);
}

void contender_init(unsigned number, void *lock) {
    if (!contender.init) return;
    struct lb_context context = context_of(0, number, lock);
    check_set_up(contender.init(lock, &context));
}

bool contender_takes_guests(void) {
    return contender.size_per_thread && !contender.one_self_per_thread;
}

/* A new thread carries on with the selves of the last one that had its index, unless the contender
 * sets them up for each thread. The old ones then stay as they are, since a lock such as CLH passes
 * parts of them to other threads. */
RARE static void claim_storage(struct swap_thread *me) {
    unsigned threads = area->settings.threads;
    int index = slot_claim(&thread_indices, contender_takes_guests() ? MAX_SLOTS : threads);
    if (index == NO_SLOT) stop_program(PROBLEM_TOO_MANY_THREADS);
    me->is_guest = contender_takes_guests() && (unsigned)index >= threads - 1;
    struct thread_storage *storage = me->storage = &storages[index];
    size_t bytes = MAX_INSTANCES * sizeof *storage->selves;
    if (storage->selves && !contender.thread_init) return;
    if (storage->selves) munmap((void *)storage->selves, bytes);
    storage->selves = must_reserve(bytes);
}

void contender_admit(struct swap_thread *me) {
    if (!me->storage) claim_storage(me);
}

static void *new_self(struct thread_storage *storage) {
    size_t lines = (contender.thread_size + LB_CACHE_LINE - 1) / LB_CACHE_LINE;
    size_t bytes = (lines ? lines : 1) * LB_CACHE_LINE;
    if (storage->unused_bytes < bytes) {
        storage->unused_bytes = bytes > SELF_CHUNK_BYTES ? bytes : SELF_CHUNK_BYTES;
        storage->unused = must_reserve(storage->unused_bytes);
    }
    storage->unused += bytes;
    storage->unused_bytes -= bytes;
    return storage->unused - bytes;
}

RARE static void *set_up_self(struct swap_thread *me, unsigned number, void *lock) {
    contender_admit(me);
    void **self = &me->storage->selves[number];
    if (*self) return *self;
    *self = new_self(me->storage);
    if (contender.thread_init) {
        unsigned index =
            me->is_guest ? area->settings.threads - 1 : (unsigned)(me->storage - storages);
        struct lb_context context = context_of(index, number, lock);
        check_set_up(contender.thread_init(lock, *self, &context));
    }
    return *self;
}

void *contender_self(struct swap_thread *me, unsigned number, void *lock) {
    if (me->storage && me->storage->selves[number]) return me->storage->selves[number];
    return set_up_self(me, number, lock);
}

void contender_forget_threads(void) {
    for (unsigned index = 0; index < thread_indices.used; index++) thread_indices.owners[index] = 0;
    thread_indices.used = 0;
}
