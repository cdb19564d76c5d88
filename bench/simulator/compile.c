/* Chooses the flags and the stages for each compiler. Our flags follow the user's, to win over
 * them.
 *
 * A lock is optimised and then instrumented, so the simulator runs what a sweep would run. In a
 * program any race is a fault, so the optimiser must not delete, merge or move an access first. */
#include "simulator/compile.h"

#include "simulator/assembly/copies.h"
#include "simulator/assembly/llvm.h"
#include "system/files.h"

#include <string.h>

static const char FOR_ALL[] =
    "-S -w -g -gno-split-dwarf -fPIC -fvisibility=default -fno-lto -fno-sanitize=all "
    "-ffunction-sections -fdata-sections -fno-optimize-sibling-calls -fno-stack-protector "
    "-fstack-clash-protection -ftls-model=global-dynamic -DLOCKBENCH_EXPLORE "
    "-U__SANITIZE_THREAD__ -U_FORTIFY_SOURCE "
    /* Without a PLT, the linker rewrites a call to our own __tls_get_addr so that its padding
     * prefix takes effect. Intel's processors ignore that, but AMD's make a 16-bit call of it. */
    "-fplt";

/* A compiler would expand these in place or drop them, and their accesses would go unseen. */
static const char KEPT_AS_CALLS[] =
    "memset memcpy memmove mempcpy memcmp memchr bcmp bcopy bzero strlen strnlen strcmp strncmp "
    "strcpy strncpy stpcpy strcat strncat strchr strrchr strstr strdup sprintf snprintf printf "
    "fprintf malloc calloc realloc aligned_alloc free";

/* An unused call of a pure function such as strlen would be dropped, so that attribute is renamed.
 */
static const char FOR_PROGRAMS[] = "-UNDEBUG -Dpure=pure_renamed -D__pure__=pure_renamed";

static const char FOR_GCC[] =
    "-fsanitize=thread --param=tsan-distinguish-volatile=1 "
    "--param=tsan-instrument-func-entry-exit=0 --param=builtin-string-cmp-inline-length=0 "
    "-fno-optimize-strlen "
#ifdef __aarch64__
    "-mtls-dialect=trad";
#else
    "-mtls-dialect=gnu";
#endif

/* gcc instruments after its optimiser, so the passes that touch accesses are turned off. At -O0
 * dead values would stay on the stack, and make one state of a thread look like many. */
static const char GCC_KEEPS_ACCESSES[] =
    "-O1 -finline-functions -finline-small-functions -fgcse "
    "-fno-tree-ccp -fno-tree-copy-prop -fno-tree-cselim -fno-tree-dce -fno-tree-dominator-opts "
    "-fno-tree-dse -fno-tree-forwprop -fno-tree-fre -fno-tree-loop-im -fno-tree-loop-optimize "
    "-fno-tree-phiprop -fno-tree-pre -fno-tree-sink -fno-tree-sra -fno-ssa-phiopt "
    "-fno-ipa-modref -fno-ipa-pure-const -fno-ipa-reference -fno-ipa-reference-addressable";

/* clang cannot assemble its own DWARF 5 when it knows the source under two names, as for ./a.c. */
static const char CLANG_TO_IR[] = "-gdwarf-4 -emit-llvm -Xclang -disable-llvm-passes";
static const char CLANG_INSTRUMENTS[] =
    "-fsanitize=thread -mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write "
    "-mllvm -tsan-instrument-func-entry-exit=0";
/* A vector of over 16 bytes would not be instrumented. */
static const char CLANG_TO_ASSEMBLY[] =
    "-fPIC -ffunction-sections -fdata-sections -gdwarf-aranges -fno-vectorize -fno-slp-vectorize";

/* Like code from two lines would otherwise be merged, and named after one of them. */
static const char GCC_KEEPS_LINES[] = "-fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf";
static const char CLANG_KEEPS_LINES[] =
    "-mllvm -enable-tail-merge=false -mllvm -simplifycfg-sink-common=false "
    "-mllvm -simplifycfg-hoist-common=false";

/* A loop whose first round has been copied out would take a search one more round to recognise. */
static const char GCC_KEEPS_LOOPS[] = "-fno-tree-ch -fno-unroll-loops";
static const char CLANG_KEEPS_LOOPS[] = "-fno-unroll-loops -mllvm -rotation-max-header-size=0";

struct compilation {
    const struct build_dir *build_dir;
    const char *source, *path;
    enum library_use use;
    const char **messages;
};

static bool compile_source(const struct compilation *compilation, const char *own_flags,
                           struct error *error) {
    struct build_dir with_flags = {compilation->build_dir->scratch};
    struct words *flags = &with_flags.flags, kept = words_split(KEPT_AS_CALLS, ' ');
    words_add_all(flags, compilation->build_dir->flags);
    words_add_all(flags, words_split(text("%s %s", FOR_ALL, own_flags), ' '));
    for (size_t i = 0; i < kept.count; i++) words_add(flags, text("-fno-builtin-%s", kept.at[i]));
    const char *prelude = build_dir_path(&with_flags, "bench/simulator/runtime/prelude.h");
    const char *arguments[] = {"-include", prelude, "-o", compilation->path, NULL};
    return build_dir_compile(&with_flags, compilation->source, arguments, compilation->messages,
                             error);
}

static bool compile_with_gcc(const struct compilation *compilation, struct error *error) {
    const char *flags = FOR_GCC;
    if (compilation->use != LIBRARY_AS_TIMED)
        flags = text("%s %s %s", flags, GCC_KEEPS_LOOPS, GCC_KEEPS_LINES);
    if (compilation->use != LIBRARY_AS_WRITTEN) return compile_source(compilation, flags, error);
    flags = text("%s %s %s", flags, FOR_PROGRAMS, GCC_KEEPS_ACCESSES);
#ifdef __x86_64__
    /* A structure is then copied by memcpy, or through registers that the simulator preserves. */
    flags = text("%s -mstringop-strategy=libcall -mprefer-vector-width=128", flags);
    if (!compile_source(compilation, flags, error)) return false;
    const char *assembly = announce_copies_at_calls(file_text_or_empty(compilation->path));
    return file_write(compilation->path, assembly, strlen(assembly), error);
#else
    return compile_source(compilation, flags, error);
#endif
}

/* clang shows the bytes of some data in comments, and a NUL among them would end the text. */
static bool replace_nul_bytes(const char *path, struct error *error) {
    struct file_content file;
    if (!file_read(path, &file, error)) return false;
    for (size_t i = 0; i < file.size; i++)
        if (!file.bytes[i]) file.bytes[i] = ' ';
    return file_write(path, file.bytes, file.size, error);
}

/* The IR records what the user's flags asked for, apart from the level of optimisation. */
static bool compile_ir(const struct compilation *compilation, const char *ir, const char *flags,
                       struct error *error) {
    const char *input = text("%s.ll", compilation->path);
    struct words arguments =
        words_of((const char *[]){"-S", "-w", input, "-o", compilation->path, NULL});
    words_add_all(&arguments, words_split(flags, ' '));
    return file_write(input, ir, strlen(ir), error) &&
           build_dir_run(compilation->build_dir, compilation->source, arguments,
                         compilation->messages, error) &&
           replace_nul_bytes(compilation->path, error);
}

static const char *optimisation_level(struct words flags) {
    const char *level = "-O2";
    for (size_t i = 0; i < flags.count; i++)
        if (strncmp(flags.at[i], "-O", 2) == 0) level = flags.at[i];
    return level;
}

/* The source is read without -fsanitize=thread, so it cannot take another path for a sanitizer.
 * Only with strict aliasing does the IR say which stores are to a pointer to virtual functions. */
static bool compile_with_clang(const struct compilation *compilation, struct error *error) {
    bool is_program = compilation->use == LIBRARY_AS_WRITTEN;
    const char *flags = CLANG_TO_IR, *ir = NULL;
    if (is_program) flags = text("%s %s -O2 -fstrict-aliasing", flags, FOR_PROGRAMS);
    if (!compile_source(compilation, flags, error)) return false;
    *compilation->messages = "";
    if (!rewrite_llvm_ir(file_text_or_empty(compilation->path), &ir, error)) return false;
    flags = CLANG_TO_ASSEMBLY;
    if (compilation->use != LIBRARY_AS_TIMED)
        flags = text("%s %s %s", flags, CLANG_KEEPS_LOOPS, CLANG_KEEPS_LINES);
    if (!is_program) {
        const char *level = optimisation_level(compilation->build_dir->flags);
        return compile_ir(compilation, ir, text("%s %s %s", level, CLANG_INSTRUMENTS, flags),
                          error);
    }
    if (!compile_ir(compilation, ir, text("-O0 -emit-llvm %s", CLANG_INSTRUMENTS), error))
        return false;
    ir = llvm_ir_with_attribute(file_text_or_empty(compilation->path), "nobuiltin");
    return compile_ir(compilation, ir, text("-O2 %s", flags), error);
}

bool compile_with_hooks(const struct build_dir *build_dir, const char *source, enum library_use use,
                        const char *path, const char **messages, struct error *error) {
    struct compilation compilation = {build_dir, source, path, use, messages};
    const char *compiler = build_dir_compiler(&(struct build_dir){build_dir->scratch}, source);
    if (compiler && strstr(compiler, "clang version"))
        return compile_with_clang(&compilation, error);
    return compile_with_gcc(&compilation, error);
}
