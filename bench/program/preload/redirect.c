/* Rewrites glibc's symbols and the addresses that other libraries have taken from them. Like
 * modules.c, this runs while the loader is still relocating. */
#include "program/preload/redirect.h"

#include "program/preload/hooks.h"

#include <gnu/lib-names.h>

enum { GLIBC_PARTS = 3, MOST_CHANGES = 256 };

uintptr_t loader_state, loader_state_bytes;

/* Before glibc 2.34, libpthread and libdl had some of the functions. */
static const char *const part_names[GLIBC_PARTS] = {LIBPTHREAD_SO, LIBDL_SO, LIBC_SO};
static const struct link_map *parts[GLIBC_PARTS];

static struct change { uintptr_t glibcs, ours; } changes[MOST_CHANGES];
static size_t change_count;
static bool has_failed;

static void find_glibc(void) {
    for (const struct link_map *module = first_module(); module; module = module->l_next) {
        for (size_t i = 0; i < GLIBC_PARTS; i++)
            if (module_has_soname(module, part_names[i])) parts[i] = module;
        const Elf64_Sym *state = next_definition(module, "_rtld_global", NULL);
        if (!state) continue;
        loader_state = module->l_addr + state->st_value;
        loader_state_bytes = state->st_size;
    }
}

static Elf64_Sym *definition_of_age(const struct link_map *part, const char *name,
                                    enum symbol_age age) {
    Elf64_Sym *symbol = next_definition(part, name, NULL);
    while (symbol && age_of(part, symbol) != age) symbol = next_definition(part, name, symbol);
    return symbol;
}

/* Returns 0 if glibc has no such function. An indirect function, such as memcpy, returns its real
 * address when it is called. On AArch64 it takes the processor's features, of which we claim none.
 */
static uintptr_t glibc_function(const char *name, enum symbol_age age) {
    for (size_t i = 0; i < GLIBC_PARTS; i++) {
        const Elf64_Sym *symbol = parts[i] ? definition_of_age(parts[i], name, age) : NULL;
        if (!symbol) continue;
        uintptr_t address = parts[i]->l_addr + symbol->st_value;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
            // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
            return ((uintptr_t(*)(uint64_t, void *))address)(0, NULL);
        return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? address : 0;
    }
    return 0;
}

void find_in_glibc(void *pointer, const char *name, enum symbol_age age) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as numbers
    *(void **)pointer = (void *)glibc_function(name, age);
}

/* The program's own open or memset might take a lock, and a sanitizer's would judge our memory.
 * The loader has not yet protected this library's imports. */
static void bind_own_import(const struct import *import) {
    uintptr_t address = glibc_function(import->name, SYMBOL_CURRENT);
    if (address) *import->address = address;
}

static void redirect_symbol(const struct link_map *part, Elf64_Sym *symbol, any_function *ours) {
    if (change_count == MOST_CHANGES) {
        has_failed = true;
        return;
    }
    changes[change_count].glibcs = part->l_addr + symbol->st_value;
    changes[change_count++].ours = (uintptr_t)ours;
    if (!module_write(part, &symbol->st_value, (uintptr_t)ours - part->l_addr)) has_failed = true;
}

static void redirect_versions(const struct link_map *part, const struct redirection *redirection) {
    const char *name = redirection->name;
    const Elf64_Sym *current = definition_of_age(part, name, SYMBOL_CURRENT);
    uintptr_t current_value = current ? current->st_value : 0;
    for (Elf64_Sym *symbol = NULL; (symbol = next_definition(part, name, symbol));) {
        bool is_apart = current && symbol->st_value != current_value;
        any_function *ours = is_apart ? redirection->ours_for_outdated : redirection->ours;
        if (ours) redirect_symbol(part, symbol, ours);
    }
}

static void redirect_list(const struct redirection *redirection) {
    for (; redirection->name; redirection++)
        for (size_t i = 0; i < GLIBC_PARTS; i++)
            if (parts[i]) redirect_versions(parts[i], redirection);
}

/* An import that has not been bound yet matches nothing, and will find the new symbol. */
static void redirect_import(const struct import *import) {
    for (size_t i = 0; i < change_count; i++)
        if (*import->address == changes[i].glibcs &&
            !module_write(import->module, import->address, changes[i].ours))
            has_failed = true;
}

static void restore_import(const struct import *import) {
    for (size_t i = 0; i < change_count; i++)
        if (*import->address == changes[i].ours)
            module_write(import->module, import->address, changes[i].glibcs);
}

void exempt_from_redirection(const struct link_map *module) {
    visit_imports(module, restore_import);
    module_writes_end();
}

/* This is not inlined, so that it cannot use an import's address from before it was bound. */
RARE static void redirect_all(const struct link_map *this_library) {
    glibc_find_functions();
    exec_find_functions();
    redirect_list(lock_redirections);
    redirect_list(exec_redirections);
    redirect_list(process_redirections);
    redirect_list(own_redirections);
    for (const struct link_map *module = first_module(); module; module = module->l_next)
        if (module != this_library) visit_imports(module, redirect_import);
    module_writes_end();
}

static bool answer_yes(void) {
    return true;
}

static bool answer_no(void) {
    return false;
}

/* The loader calls this as the last step of relocating this library. That is the only moment before
 * all constructors, any of which may look a function up and keep its address. */
__attribute__((used)) static bool (*redirect_during_relocation(void))(void) {
    const struct link_map *this_library = module_with(&change_count);
    find_glibc();
    if (!this_library || !loader_state) return answer_no;
    visit_imports(this_library, bind_own_import);
    redirect_all(this_library);
    return has_failed || change_count == 0 ? answer_no : answer_yes;
}

__attribute__((visibility("hidden"), ifunc("redirect_during_relocation"))) bool
redirection_is_whole(void);
