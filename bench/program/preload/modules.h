/* Reads and changes the ELF tables of the executable and the libraries that are loaded.
 *
 * Some of this runs while the loader is still relocating. The functions of the program and of its
 * sanitizer cannot be called then, and they may have replaced any string function. So nothing that
 * only reads calls one. */
#pragma once
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The loaded module that holds this address, or NULL. */
struct link_map *module_with(const void *address);
struct link_map *first_module(void);
bool names_are_equal(const char *one, const char *other);
bool module_has_soname(const struct link_map *module, const char *soname);

/* A module may define a name in several versions. New programs link to its current one. */
enum symbol_age { SYMBOL_CURRENT, SYMBOL_OUTDATED };
/* The next definition of the name after `previous`, or the first after NULL; NULL at the end. */
Elf64_Sym *next_definition(const struct link_map *module, const char *name, Elf64_Sym *previous);
enum symbol_age age_of(const struct link_map *module, const Elf64_Sym *symbol);

/* A word in which the loader puts the address of a function that the module imports. */
struct import {
    const struct link_map *module;
    const char *name;
    uintptr_t *address;
};
void visit_imports(const struct link_map *module, void (*visit)(const struct import *));

/* Writes to a module that has been relocated, even where it is read-only. Such memory stays
 * writable for further writes, until module_writes_end. */
bool module_write(const struct link_map *module, uintptr_t *word, uintptr_t value);
void module_writes_end(void);
