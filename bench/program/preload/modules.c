/* Follows a loaded module's dynamic section to its symbols and relocations; see elf(5). */
#include "program/preload/modules.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers */

enum { VERSION_IS_HIDDEN = 0x8000 };

struct link_map *module_with(const void *address) {
    Dl_info place;
    void *module = NULL;
    return dladdr1(address, &place, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

struct link_map *first_module(void) {
    static const char inside_this_library;
    struct link_map *module = module_with(&inside_this_library);
    while (module && module->l_prev) module = module->l_prev;
    return module;
}

static uintptr_t dynamic_number(const struct link_map *module, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

/* The loader adds the module's base to these entries, unless they are read-only. */
static void *dynamic_table(const struct link_map *module, Elf64_Sxword tag) {
    uintptr_t address = dynamic_number(module, tag);
    return (void *)(address && address < module->l_addr ? module->l_addr + address : address);
}

bool names_are_equal(const char *one, const char *other) {
    for (; *one == *other; one++, other++)
        if (!*one) return true;
    return false;
}

bool module_has_soname(const struct link_map *module, const char *soname) {
    uintptr_t offset = dynamic_number(module, DT_SONAME);
    const char *strings = dynamic_table(module, DT_STRTAB);
    return offset && names_are_equal(strings + offset, soname);
}

/* A GNU hash table has four numbers, a Bloom filter, the buckets, and then a word for each hashed
 * symbol. The lowest bit of that word marks the last symbol of a bucket. */
Elf64_Sym *next_definition(const struct link_map *module, const char *name, Elf64_Sym *previous) {
    const uint32_t *table = dynamic_table(module, DT_GNU_HASH);
    if (!table) return NULL;
    uint32_t bucket_count = table[0], first_hashed = table[1], hash = 5381;
    const uint32_t *firsts = table + 4 + 2 * (size_t)table[2], *chain = firsts + bucket_count;
    Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *strings = dynamic_table(module, DT_STRTAB);
    for (const char *letter = name; *letter; letter++) hash = hash * 33 + (unsigned char)*letter;
    for (uint32_t index = firsts[hash % bucket_count]; index; index++) {
        Elf64_Sym *symbol = &symbols[index];
        if ((!previous || symbol > previous) && symbol->st_shndx != SHN_UNDEF &&
            names_are_equal(strings + symbol->st_name, name))
            return symbol;
        if (chain[index - first_hashed] & 1) break;
    }
    return NULL;
}

enum symbol_age age_of(const struct link_map *module, const Elf64_Sym *symbol) {
    const Elf64_Versym *versions = dynamic_table(module, DT_VERSYM);
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    return versions && versions[symbol - symbols] & VERSION_IS_HIDDEN ? SYMBOL_OUTDATED
                                                                      : SYMBOL_CURRENT;
}

static bool stores_an_address(uint64_t type) {
#ifdef __x86_64__
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#else
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#endif
}

static void visit_relocations(const struct link_map *module, Elf64_Sxword table_tag,
                              Elf64_Sxword size_tag, void (*visit)(const struct import *)) {
    const Elf64_Rela *relocations = dynamic_table(module, table_tag);
    const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
    const char *strings = dynamic_table(module, DT_STRTAB);
    size_t count = dynamic_number(module, size_tag) / sizeof *relocations;
    size_t without_symbol = table_tag == DT_RELA ? dynamic_number(module, DT_RELACOUNT) : 0;
    for (size_t i = without_symbol; i < count; i++) {
        if (!stores_an_address(ELF64_R_TYPE(relocations[i].r_info))) continue;
        struct import import;
        import.module = module;
        import.name = strings + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
        import.address = (uintptr_t *)(module->l_addr + relocations[i].r_offset);
        visit(&import);
    }
}

void visit_imports(const struct link_map *module, void (*visit)(const struct import *)) {
    visit_relocations(module, DT_RELA, DT_RELASZ, visit);
    visit_relocations(module, DT_JMPREL, DT_PLTRELSZ, visit);
}

/* Whole pages with one protection. */
struct pages {
    uintptr_t start, end;
    int protection;
};

static struct pages opened; /* for writing, by module_write */

/* After relocation, the loader protects the pages that end within PT_GNU_RELRO. */
static bool find_pages(const struct link_map *module, uintptr_t address, struct pages *pages) {
    Dl_info place;
    const Elf64_Ehdr *header = dladdr(module->l_ld, &place) ? place.dli_fbase : NULL;
    if (!header || header->e_ident[EI_MAG0] != ELFMAG0) return false;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    bool is_found = false;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        bool is_relro = segment->p_type == PT_GNU_RELRO;
        uintptr_t start = module->l_addr + segment->p_vaddr, end = start + segment->p_memsz;
        start -= start % page_bytes;
        if (is_relro) end -= end % page_bytes;
        if (address < start || address >= end || (!is_relro && segment->p_type != PT_LOAD))
            continue;
        int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
        if (segment->p_flags & PF_W && !is_relro) protection |= PROT_WRITE;
        *pages = (struct pages){start, end, protection};
        is_found = true;
        if (is_relro) break;
    }
    return is_found;
}

void module_writes_end(void) {
    if (opened.end) mprotect((void *)opened.start, opened.end - opened.start, opened.protection);
    opened.end = 0;
}

/* A writable segment is left as it is, since a part of it may be PT_GNU_RELRO. */
static bool open_pages(const struct link_map *module, uintptr_t address) {
    struct pages pages;
    if (address >= opened.start && address < opened.end) return true;
    if (!find_pages(module, address, &pages)) return false;
    if (pages.protection & PROT_WRITE) return true;
    module_writes_end();
    opened = pages;
    return mprotect((void *)pages.start, pages.end - pages.start, pages.protection | PROT_WRITE) ==
           0;
}

bool module_write(const struct link_map *module, uintptr_t *word, uintptr_t value) {
    if (!open_pages(module, (uintptr_t)word)) {
        module_writes_end();
        return false;
    }
    *word = value;
    return true;
}

/* NOLINTEND(performance-no-int-to-ptr) */
