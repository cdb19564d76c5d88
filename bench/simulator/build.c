/* Compiles sources with thread instrumentation, rewrites their assembly, and links it with stubs.
 */
#include "simulator/library.h"

#include "contenders/instrument.h"
#include "simulator/assembly/rewrite.h"
#include "simulator/calls/calls.h"
#include "simulator/compile.h"
#include "simulator/stubs.h"
#include "system/files.h"

#include <elf.h>

struct build {
    struct build_dir build_dir; /* Its flags are the user's, less those that name inputs. */
    struct words sources;
    enum library_use use;
    struct library *library;
};

/* After a flag such as -include, a file name is that flag's. Objects and libraries are left out, so
 * whatever the source needs of them is refused by name. */
static void sort_flags(struct build *build, struct words flags) {
    static const char *const take_value[] = {"-include", "-imacros", "-D", "-I", "-isystem", NULL};
    build->build_dir.flags = (struct words){0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.at[i];
        bool is_operand =
            *flag != '-' && !(i > 0 && words_have(words_of(take_value), flags.at[i - 1]));
        if (is_operand && is_source_path(flag))
            words_add(&build->sources, flag);
        else if (!is_operand || !(text_ends_with(flag, ".s") || text_ends_with(flag, ".S")))
            words_add(&build->build_dir.flags, flag);
    }
}

static bool fail_to_build(const char *messages, struct error *error) {
    if (!*messages) return false;
    return fail_as(error, ERROR_UNSUPPORTED, "it does not build for the simulator: %s",
                   first_complaint(messages));
}

/* Each compiler assembles its own output, since another's assembler may not know its directives. */
static bool compile(struct build *build, const char *source, const char *object,
                    struct error *error) {
    const char *path = text("%s.s", object), *messages = NULL;
    if (!compile_with_hooks(&build->build_dir, source, build->use, path, &messages, error)) {
        /* A lock has compiled before, so only for a program is this the user's own mistake. */
        if (*messages && build->use == LIBRARY_AS_WRITTEN)
            return fail(error, "it does not compile: %s", first_complaint(messages));
        return fail_to_build(messages, error);
    }
    struct rewritten rewritten;
    if (!rewrite_assembly(file_text_or_empty(path), build->use != LIBRARY_AS_TIMED, &rewritten,
                          error) ||
        !file_write(path, rewritten.assembly, strlen(rewritten.assembly), error))
        return false;
    build->library->has_assembly |= rewritten.has_unknown_order;
    stubs_find_stand_ins(rewritten.assembly, &build->library->stand_ins);
    struct words arguments = words_of((const char *[]){"-c", "-w", path, "-o", object, NULL});
    return build_dir_run(&build->build_dir, source, arguments, &messages, error) ||
           fail_to_build(messages, error);
}

/* Code that nothing uses is dropped, so what it calls does not matter. The library asks for the
 * same address in every run, and all of its variables stay writable so that they can be reset. */
static bool link_library(struct build *build, struct words arguments, struct error *error) {
    static const char exports[] =
        "{ global: lockbench_lock; main; " ATOMIC_WAIT_TABLE "; local: *; };\n";
    const char *stubs = stubs_assembly(build->use == LIBRARY_AS_WRITTEN), *messages = NULL;
    const char *stubs_path = build_dir_path(&build->build_dir, "stubs.s");
    const char *exports_path = build_dir_path(&build->build_dir, "exports");
    if (!file_write(stubs_path, stubs, strlen(stubs), error) ||
        !file_write(exports_path, exports, strlen(exports), error))
        return false;
    words_add_all(&arguments, words_split("-shared -w -g0 -Wl,--gc-sections,-Bsymbolic,-z,norelro "
                                          "-Wl,-Ttext-segment=0x30000000 -lm -o",
                                          ' '));
    words_add(&arguments, build->library->path);
    words_add(&arguments, text("-Wl,--version-script=%s", exports_path));
    for (size_t i = 0; i < build->sources.count; i++)
        if (is_cpp_path(build->sources.at[i])) words_add(&arguments, "-lstdc++");
    words_add(&arguments, NULL);
    struct build_dir without_flags = {build->build_dir.scratch};
    if (build_dir_compile(&without_flags, stubs_path, arguments.at, &messages, error)) return true;
    return fail_to_build(messages, error);
}

static bool check_outside_symbols(const struct library *library, struct error *error) {
    struct instrumented linked = {0};
    return read_symbols(library->path, SHT_DYNSYM, &linked, error) &&
           stubs_check_imports(linked.outside_symbols, error);
}

static bool build_library(struct build build, const char *source, struct error *error) {
    struct words parts = {0};
    *build.library = (struct library){build_dir_path(&build.build_dir, "simulated.so")};
    words_add(&build.sources, source);
    sort_flags(&build, build.build_dir.flags);
    for (size_t i = 0; i < build.sources.count; i++) {
        words_add(&parts, build_dir_path(&build.build_dir, text("part%zu.o", i)));
        if (!compile(&build, build.sources.at[i], parts.at[i], error)) return false;
    }
    return link_library(&build, parts, error) && check_outside_symbols(build.library, error);
}

bool library_build_lock(const struct build_dir *build_dir, const struct lock_entry *entry,
                        enum library_use use, struct library *library, struct error *error) {
    if (!entry->source)
        return fail_as(error, ERROR_UNSUPPORTED, "there is no source, only a library");
    return build_library((struct build){*build_dir, .use = use, .library = library},
                         build_dir_source(build_dir, entry), error);
}

bool library_build_program(const struct build_dir *build_dir, const char *source,
                           struct library *library, struct error *error) {
    struct build build = {*build_dir, .use = LIBRARY_AS_WRITTEN, .library = library};
    return build_library(build, path_as_operand(source), error);
}
