/* Compiles a lock with -fsanitize=thread, and reads its assembly and its symbols. */
#include "contenders/instrument.h"

#include "system/files.h"

#include <elf.h>
#include <string.h>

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

static void read_symbols(const char *object, unsigned table_type, struct instrumented *result) {
    const Elf64_Ehdr *header = (const void *)object;
    const Elf64_Shdr *sections = (const void *)(object + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != table_type) continue;
        const Elf64_Sym *symbols = (const void *)(object + table->sh_offset);
        const char *names = object + sections[table->sh_link].sh_offset;
        for (size_t i = 1; i < table->sh_size / sizeof *symbols; i++) {
            result->has_thread_locals |= ELF64_ST_TYPE(symbols[i].st_info) == STT_TLS;
            if (symbols[i].st_shndx == SHN_UNDEF)
                words_add(&result->outside_symbols, names + symbols[i].st_name);
        }
    }
}

struct words outside_symbols_of(const char *library) {
    struct instrumented result = {0};
    read_symbols(library, SHT_DYNSYM, &result);
    return result.outside_symbols;
}

/* `step` is -S or -c, and `content` receives what the compiler wrote. */
static bool compile_to(const struct build_dir *build_dir, const char *source, const char *step,
                       const char *const *flags, const char *path, const char **content,
                       struct error *error) {
    const char *own[] = {step, "-fsanitize=thread", "-DLOCKBENCH_EXPLORE", "-w", "-o", path, NULL};
    const char *messages = NULL;
    struct words arguments = words_of(own);
    for (; *flags; flags++) words_add(&arguments, *flags);
    words_add(&arguments, NULL);
    if (!build_dir_compile(build_dir, source, arguments.at, &messages, error)) {
        if (*messages)
            fail(error, "it does not compile with -fsanitize=thread: %s",
                 words_split(messages, '\n').at[0]);
        error->kind = ERROR_UNSUPPORTED;
        return false;
    }
    *content = file_text_or_empty(path);
    if (!**content) return fail_as(error, ERROR_UNSUPPORTED, "the compiler wrote nothing");
    return true;
}

bool instrument(const struct build_dir *build_dir, const struct lock_entry *entry,
                const char *const *flags, struct instrumented *result, struct error *error) {
    *result = (struct instrumented){.object = build_dir_path(build_dir, "lock.o")};
    if (!entry->source)
        return fail_as(error, ERROR_UNSUPPORTED, "there is no source, only a library");
    const char *source = build_dir_source(build_dir, entry), *assembly = "", *object = "";
    if (!compile_to(build_dir, source, "-S", flags, build_dir_path(build_dir, "lock.s"), &assembly,
                    error) ||
        !compile_to(build_dir, source, "-c", flags, result->object, &object, error))
        return false;
    if (strncmp(object, ELFMAG, SELFMAG) != 0 || !strstr(assembly, "__tsan_"))
        return fail_as(error, ERROR_UNSUPPORTED,
                       "the compiler did not instrument it; leave -flto out");
    read_symbols(object, SHT_SYMTAB, result);
    result->has_opaque_assembly = has_opaque_assembly(assembly);
    return true;
}
