/* Compiles a lock with -fsanitize=thread, and reads its assembly and its symbols. */
#include "contenders/instrument.h"

#include "system/files.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static bool starts_with_any(const char *string, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(string, *prefixes, strlen(*prefixes)) == 0) return true;
    return false;
}

static bool is_harmless(const char *instruction) {
    static const char *const hints[] = {"",    "pause", "yield",   "isb", "isb sy",
                                        "nop", "rep",   "rep nop", NULL};
    static const char *const remarks[] = {"#", "//", ".loc", NULL};
    bool is_label = text_ends_with(instruction, ":") && !strchr(instruction, ' ');
    return is_label || words_have(words_of(hints), instruction) ||
           starts_with_any(instruction, remarks);
}

/* gcc and clang both put inline assembly between the comments APP and NO_APP. */
bool has_opaque_assembly(const char *assembly) {
    char *copy = text("%s", assembly);
    for (char *tab = strchr(copy, '\t'); tab; tab = strchr(tab, '\t')) *tab = ' ';
    bool inline_assembly = false;
    while (copy) {
        bool is_remark = strchr("#/", copy[strspn(copy, " ")]); /* It may hold a file's name. */
        const char *statement = text_trimmed(strsep(&copy, is_remark ? "\n" : "\n;"));
        const char *comment = statement + strspn(statement, "#/");
        if (strcmp(comment, "APP") == 0 || strcmp(comment, "NO_APP") == 0)
            inline_assembly = *comment == 'A';
        else if (inline_assembly && !is_harmless(statement))
            return true;
    }
    return false;
}

bool read_symbols(const char *path, unsigned table_type, struct instrumented *result,
                  struct error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    Elf_Scn *section = NULL;
    GElf_Shdr table = {0};
    GElf_Sym symbol;
    while (table.sh_type != table_type && (section = elf_nextscn(elf, section)))
        gelf_getshdr(section, &table);
    for (int i = 1; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
        result->has_thread_locals |= GELF_ST_TYPE(symbol.st_info) == STT_TLS;
        if (symbol.st_shndx == SHN_UNDEF) words_add(&result->outside_symbols, text("%s", name));
    }
    elf_end(elf);
    close(file);
    return section || fail_as(error, ERROR_UNSUPPORTED, "the compiler wrote no object code");
}

/* `step` is -S or -c. */
static bool compile_to(const struct build_dir *build_dir, const char *source, const char *step,
                       const char *const *flags, const char *path, struct error *error) {
    const char *own[] = {step, "-fsanitize=thread", "-DLOCKBENCH_EXPLORE", "-w", "-o", path, NULL};
    const char *messages = NULL;
    struct words arguments = words_of(own);
    words_add_all(&arguments, words_of(flags));
    words_add(&arguments, NULL);
    if (build_dir_compile(build_dir, source, arguments.at, &messages, error)) return true;
    if (*messages)
        fail(error, "it does not compile with -fsanitize=thread: %s", first_complaint(messages));
    error->kind = ERROR_UNSUPPORTED;
    return false;
}

bool instrument(const struct build_dir *build_dir, const struct lock_entry *entry,
                const char *const *flags, struct instrumented *result, struct error *error) {
    *result = (struct instrumented){.object = build_dir_path(build_dir, "lock.o")};
    const char *source = build_dir_source(build_dir, entry);
    const char *assembly_path = build_dir_path(build_dir, "lock.s");
    if (!compile_to(build_dir, source, "-S", flags, assembly_path, error) ||
        !compile_to(build_dir, source, "-c", flags, result->object, error))
        return false;
    const char *assembly = file_text_or_empty(assembly_path);
    if (!strstr(assembly, "__tsan_") || !read_symbols(result->object, SHT_SYMTAB, result, error))
        return fail_as(error, ERROR_UNSUPPORTED,
                       "the compiler did not instrument it; leave -flto out");
    result->has_opaque_assembly = has_opaque_assembly(assembly);
    return true;
}
