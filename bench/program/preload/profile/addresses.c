/* Turns addresses into modules and offsets, which are the same in every process. */
#include "program/preload/profile/profile.h"
#include "system/random.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* This process's modules, by their numbers in the area. */
static _Atomic(const struct link_map *) numbered_modules[MAX_MODULES];

bool claim_entry(_Atomic uint64_t *entry, uint64_t key, bool *is_new) {
    uint64_t found = atomic_load_explicit(entry, memory_order_relaxed);
    *is_new = !found && atomic_compare_exchange_strong(entry, &found, key);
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

/* Returns 0 when there is no room. */
static uint32_t register_module(const char *name) {
    int saved_errno = errno;
    char file[MODULE_NAME_BYTES];
    full_name(name, file, sizeof file);
    errno = saved_errno;
    uint64_t key = hash_bytes(HASH_START, file, strlen(file)) | 1;
    for (uint32_t number = 1; number < MAX_MODULES; number++) {
        bool is_new = false;
        if (!claim_entry(&area->modules[number].key, key, &is_new)) continue;
        if (is_new) memcpy(area->modules[number].file, file, sizeof file);
        return number;
    }
    return 0;
}

static uint32_t number_of_module(const struct link_map *map) {
    for (uint32_t number = 1; number < MAX_MODULES && area->modules[number].key; number++)
        if (numbered_modules[number] == map) return number;
    uint32_t number = register_module(map->l_name);
    if (number) numbered_modules[number] = map;
    return number;
}

struct frame address_in_module(uintptr_t address) {
    const struct link_map *map = module_at(address);
    uint32_t number = map ? number_of_module(map) : 0;
    return (struct frame){number, number ? address - map->l_addr : address};
}

uint64_t frames_of(const uintptr_t *return_addresses, unsigned depth, struct frame *frames,
                   uint64_t key) {
    for (unsigned i = 0; i < depth; i++) {
        frames[i] = address_in_module(return_addresses[i] - 1);
        key = mix_bits(mix_bits(key + frames[i].module) + frames[i].address);
    }
    return key | 1;
}

uint32_t addresses_start(void) {
    (void)!readlink("/proc/self/exe", executable, sizeof executable - 1);
    (void)!getcwd(first_folder, sizeof first_folder);
    return register_module("");
}

void addresses_after_unload(void) {
    for (size_t number = 0; number < MAX_MODULES; number++) numbered_modules[number] = NULL;
}
