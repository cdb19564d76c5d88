/* Looks addresses up in a file's symbols and debug information. */
#include "system/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

/* This is the C++ runtime's demangler, whose header is for C++ only. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

const char *symbols_demangled(const char *name) {
    if (!name) return NULL;
    char *plain = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    const char *kept = text("%s", plain ? plain : name);
    free(plain);
    return kept;
}

/* libdw's search ends by asking the servers that this variable names, and has no other switch. */
static int find_local_debuginfo(Dwfl_Module *module, void **user_data, const char *name,
                                Dwarf_Addr base, const char *file, const char *link,
                                GElf_Word checksum, char **found) {
    static const char variable[] = "DEBUGINFOD_URLS";
    const char *servers = getenv(variable);
    if (servers) servers = text("%s", servers);
    unsetenv(variable);
    int fd =
        dwfl_standard_find_debuginfo(module, user_data, name, base, file, link, checksum, found);
    if (servers) setenv(variable, servers, 1);
    return fd;
}

bool symbols_open(const char *path, struct symbols *symbols, struct error *error) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debuginfo};
    *symbols = (struct symbols){dwfl_begin(&callbacks)};
    if (symbols->session)
        symbols->module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
    if (symbols->module && dwfl_report_end(symbols->session, NULL, NULL) == 0) return true;
    fail(error, "cannot read the symbols of %s: %s", path, dwfl_errmsg(-1));
    symbols_close(symbols);
    return false;
}

void symbols_close(struct symbols *symbols) {
    dwfl_end(symbols->session);
    *symbols = (struct symbols){0};
}

bool symbols_define(const struct symbols *symbols, const char *name) {
    for (int i = dwfl_module_getsymtab(symbols->module); i-- > 0;) {
        GElf_Sym symbol;
        const char *own = dwfl_module_getsym(symbols->module, i, &symbol, NULL);
        if (own && symbol.st_shndx != SHN_UNDEF && strcmp(own, name) == 0) return true;
    }
    return false;
}

/* libdw offers the nearest symbol even when the address lies past its end. */
const char *symbols_name(const struct symbols *symbols, uint64_t address, uint64_t *offset) {
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(symbols->module, address, offset, &symbol, NULL, NULL, NULL);
    if (!name || *offset >= symbol.st_size) return NULL;
    int without_version = (int)strcspn(name, "@");
    return symbols_demangled(text("%.*s", without_version, name));
}

/* clang writes no table of address ranges, so the units are searched one by one. */
static Dwarf_Die *unit_at(const struct symbols *symbols, uint64_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_nextcu(symbols->module, NULL, bias);
    while (unit && dwarf_haspc(unit, address - *bias) <= 0)
        unit = dwfl_module_nextcu(symbols->module, unit, bias);
    return unit;
}

static const char *linkage_name(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
}

static const char *own_name(Dwarf_Die *function) {
    const char *name = linkage_name(function);
    return symbols_demangled(name ? name : dwarf_diename(function));
}

/* The function in whose body this one is declared, or NULL. */
static const char *enclosing_function(Dwarf_Die function) {
    Dwarf_Attribute link;
    if (dwarf_attr(&function, DW_AT_abstract_origin, &link)) dwarf_formref_die(&link, &function);
    if (dwarf_attr(&function, DW_AT_specification, &link)) dwarf_formref_die(&link, &function);
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    for (int i = dwarf_getscopes_die(&function, &scopes) - 1; i > 0 && !name; i--)
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram) name = own_name(&scopes[i]);
    free(scopes);
    return name;
}

/* gcc gives no full name to a lambda that other files cannot see. */
static const char *function_name(Dwarf_Die *function) {
    static const char call_operator[] = "operator()";
    const char *name = own_name(function);
    if (!name || strncmp(name, call_operator, strlen(call_operator)) != 0) return name;
    const char *outer = enclosing_function(*function);
    return outer ? text("%s::{lambda}::%s", outer, call_operator) : name;
}

static struct source_place line_at(Dwarf_Die *unit, Dwarf_Addr address) {
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0, column = 0;
    if (!file || dwarf_lineno(line, &number) != 0) return (struct source_place){0};
    dwarf_linecol(line, &column);
    return (struct source_place){NULL, text("%s", file), (unsigned)number, (unsigned)column};
}

static struct source_place caller_of(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0, line = 0, column = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &index) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_place){0};
    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_column, &attribute), &column);
    const char *file = dwarf_filesrc(files, index, NULL, NULL);
    return (struct source_place){NULL, file ? text("%s", file) : NULL, (unsigned)line,
                                 (unsigned)column};
}

/* After -gsplit-dwarf, the unit keeps only its lines, and its functions are in a file beside it. */
static Dwarf_Die unit_with_functions(Dwarf_Die *unit) {
    uint8_t type = 0;
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    return type == DW_UT_skeleton && split.addr ? split : *unit;
}

/* The outermost comes first. */
struct scopes {
    ARRAY_OF(Dwarf_Die);
};

/* A function may be described inside a namespace, a class or another function, whose own addresses
 * do not include it. */
static bool may_describe_functions(Dwarf_Die *scope) {
    int tag = dwarf_tag(scope);
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block;
}

/* Adds the inlined calls below `parent` that hold the address, and says whether any scope does.
 * dwarf_getscopes misses those in clang's namespaces, and fails after -flto. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
static bool find_inlined_calls(Dwarf_Die *parent, Dwarf_Addr address, unsigned depth,
                               struct scopes *calls) {
    enum { MOST_DEPTH = 500 };
    Dwarf_Die child;
    if (depth == MOST_DEPTH) return false;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
        bool holds = dwarf_haspc(&child, address) > 0;
        if (holds && dwarf_tag(&child) == DW_TAG_inlined_subroutine) ARRAY_ADD(calls, child);
        if (!holds && !may_describe_functions(&child)) continue;
        if (find_inlined_calls(&child, address, depth + 1, calls) || holds) return true;
    }
    return false;
}

struct source_places symbols_places(const struct symbols *symbols, uint64_t address) {
    struct source_places places = {0};
    struct source_place place = {0};
    struct scopes calls = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(symbols, address, &bias);
    if (unit) {
        Dwarf_Die functions = unit_with_functions(unit);
        place = line_at(unit, address - bias);
        find_inlined_calls(&functions, address - bias, 0, &calls);
    }
    for (size_t i = calls.count; i-- > 0;) {
        place.function = function_name(&calls.at[i]);
        ARRAY_ADD(&places, place);
        place = caller_of(unit, &calls.at[i]);
    }
    uint64_t offset = 0;
    place.function = symbols_name(symbols, address, &offset);
    ARRAY_ADD(&places, place);
    return places;
}
