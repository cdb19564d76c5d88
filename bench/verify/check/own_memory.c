/* Asks the kernel for the heap, and the dynamic linker for a plug-in's variables. */
#include "verify/check/own_memory.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

static struct walked_area area_between(uintptr_t start, uintptr_t end) {
    start -= start % sizeof(uint64_t);
    end += -end % sizeof(uint64_t);
    return (struct walked_area){(void *)start, end - start}; // NOLINT(performance-no-int-to-ptr)
}

struct walked_area area_of_heap(void) {
    uintptr_t start = 0, end = 0;
    char line[256];
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && fgets(line, sizeof line, maps)) {
        if (!text_ends_with(line, " [heap]\n")) continue;
        char *dash = NULL;
        uintptr_t from = strtoull(line, &dash, 16);
        if (!start) start = from;
        end = strtoull(dash + 1, NULL, 16);
    }
    if (maps) fclose(maps);
    return area_between(start, end);
}

struct search {
    const char *library;
    struct walked_area found;
};

/* The variables are in the last segment that can be written. */
static int look_at_library(struct dl_phdr_info *library, size_t size, void *context) {
    struct search *search = context;
    if (strcmp(library->dlpi_name, search->library) != 0) return 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            search->found = area_between(start, start + segment->p_memsz);
    }
    return 1;
}

struct walked_area area_of_variables(const struct lock_entry *entry) {
    struct search search = {entry->library};
    if (entry->library) dl_iterate_phdr(look_at_library, &search);
    return search.found;
}
