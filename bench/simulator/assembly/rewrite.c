/* Decides what each instruction does to memory, and puts a call before it or in its place. */
#include "simulator/assembly/rewrite.h"

#include "contenders/instrument.h"
#include "simulator/assembly/delays.h"

#include <string.h>

/* The 128 bytes below the stack pointer may be in use, so a call steps over them first. */
enum { RED_ZONE = 128 };

struct rewriter {
    FILE *out;
    bool has_unknown_order;
    int other_sections; /* How deep inline assembly is inside sections other than its code's. */
};

static bool is_any(const struct statement *instruction, const char *const *bases) {
    for (; *bases; bases++)
        if (statement_is(instruction, *bases)) return true;
    return false;
}

static bool refuse(const struct statement *statement, struct error *error) {
    return fail_as(error, ERROR_UNSUPPORTED, "it uses %s that cannot be followed: %s",
                   statement->is_inline ? "inline assembly" : "an instruction",
                   text_trimmed(text("%s", statement->text)));
}

static void write_call(FILE *out, enum assembly_request request) {
    fprintf(out,
            "lea -%d(%%rsp), %%rsp; pushq $%d; call lockbench_assembly; lea %d(%%rsp), %%rsp\n",
            RED_ZONE, request, RED_ZONE + 8);
}

void write_access(FILE *out, enum assembly_request request, const char *address, int size) {
    fprintf(out, "lea -%d(%%rsp), %%rsp; push %%rdi; lea %s, %%rdi\n", RED_ZONE, address);
    if (strstr(address, "(%rsp")) fprintf(out, "lea %d(%%rdi), %%rdi\n", RED_ZONE + 8);
    fprintf(out, "pushq $%d; call lockbench_assembly\n", (int)request + 256 * size);
    fprintf(out, "lea 8(%%rsp), %%rsp; pop %%rdi; lea %d(%%rsp), %%rsp\n", RED_ZONE);
}

static enum assembly_request kind_of_access(const struct statement *instruction,
                                            const char *address) {
    static const char *const only_read[] = {"cmp", "test", "bt", NULL};
    if (instruction->is_locked || statement_is(instruction, "xchg")) return ASSEMBLY_ATOMIC_UPDATE;
    bool is_destination = address == instruction->operands.at[instruction->operands.count - 1];
    if (!is_destination || is_any(instruction, only_read)) return ASSEMBLY_LOAD;
    return matches_any(instruction->name, "mov* set*") ? ASSEMBLY_STORE : ASSEMBLY_UNLOCKED_UPDATE;
}

/* These depend on the real machine, or touch memory that no operand names. */
static bool is_beyond_sight(const struct statement *instruction) {
    const char *name = instruction->name;
    if (matches_any(name, "xbegin xend xabort xtest xacquire xrelease *monitor* *mwait* tpause "
                          "rdrand* rdseed* rdpid rdpmc int sysenter movnt* vmovnt* "
                          "*maskmov* *gather* *scatter* *lddqu movdir*"))
        return true;
    if (!instruction->is_inline) return false;
    return instruction->is_repeated ||
           matches_any(name, "repn* repe movs[bwlq] stos* lods* cmps* scas* xlat*");
}

static bool rewrite_inline_access(struct rewriter *rewriter, const struct statement *instruction,
                                  struct error *error) {
    const char *address = statement_memory_operand(instruction);
    if (!address || matches_any(instruction->name, "j* loop* call* lea* nop* prefetch* cl[fdw]*"))
        return true;
    int size = statement_access_size(instruction);
    if (size == 0 || strchr(address, ':')) return refuse(instruction, error);
    write_access(rewriter->out, kind_of_access(instruction, address), address, size);
    rewriter->has_unknown_order = true;
    return true;
}

static bool rewrite_instruction(struct rewriter *rewriter, const struct statement *instruction,
                                struct error *error) {
    const char *name = instruction->name;
    if (statement_is_spin_hint(instruction)) {
        write_call(rewriter->out, ASSEMBLY_PAUSE);
        return true;
    }
    if (strcmp(name, "syscall") == 0) {
        write_call(rewriter->out, ASSEMBLY_SYSTEM_CALL);
        return true;
    }
    if (strcmp(name, "rdtsc") == 0 || strcmp(name, "rdtscp") == 0) {
        write_call(rewriter->out, ASSEMBLY_CYCLES);
        if (strcmp(name, "rdtscp") == 0) fputs("mov $0, %ecx\n", rewriter->out);
        return true;
    }
    if (is_beyond_sight(instruction)) return refuse(instruction, error);
    if (matches_any(name, "[lsm]fence cpuid serialize")) rewriter->has_unknown_order = true;
    if (instruction->is_inline && !rewrite_inline_access(rewriter, instruction, error))
        return false;
    if (!instruction->is_inline &&
        (instruction->is_locked ||
         (statement_is(instruction, "xchg") && statement_memory_operand(instruction))))
        return fail_as(error, ERROR_UNSUPPORTED,
                       "it has an atomic operation that the compiler did not instrument: %s",
                       instruction->text);
    fprintf(rewriter->out, "%s\n", instruction->text);
    return true;
}

/* Data among inline assembly's code could be any instruction, and macros could hide one. */
static bool check_directive(struct rewriter *rewriter, const struct statement *directive,
                            struct error *error) {
    if (matches_any(directive->name, ".intel_syntax")) return refuse(directive, error);
    if (!directive->is_inline) return true;
    if (matches_any(directive->name, ".pushsection .section")) rewriter->other_sections++;
    if (matches_any(directive->name, ".popsection .previous")) rewriter->other_sections--;
    if (matches_any(directive->name, ".*section .previous .text .loc .file .*align .cfi_* .glob*l "
                                     ".hidden .weak .type .size .symver .att_syntax"))
        return true;
    if (rewriter->other_sections > 0 && matches_any(directive->name, ".long .quad .asci? .string"))
        return true;
    return refuse(directive, error);
}

static bool rewrite_x86(const char *assembly, bool shortens_delays, struct rewritten *result,
                        struct error *error) {
    struct statements statements = statements_of(assembly);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    struct rewriter rewriter = {.out = buffer.out};
    bool ok = true;
    for (size_t i = 0; ok && i < statements.count; i++) {
        const struct statement *statement = &statements.at[i];
        if (statement->kind != STATEMENT_INSTRUCTION) {
            ok = statement->kind == STATEMENT_LABEL || check_directive(&rewriter, statement, error);
            fprintf(buffer.out, "%s\n", statement->text);
            continue;
        }
        const char *shortcut = shortens_delays ? delay_shortcut(statements, i) : NULL;
        if (shortcut)
            fprintf(buffer.out, "%s\n", shortcut);
        else
            ok = rewrite_instruction(&rewriter, statement, error);
    }
    *result = (struct rewritten){text_buffer_close(&buffer), rewriter.has_unknown_order};
    return ok;
}

/* A line with a quote holds a string or a file's name, and no instruction. */
static bool check_thread_locals(const char *assembly, struct error *error) {
    static const char *const direct[] = {"@tpoff",     "@gottpoff", "@tlsdesc",
                                         ":gottprel:", ":tprel",    ":tlsdesc:"};
    for (char *rest = text_lower(text("%s", assembly)), *line = NULL; (line = strsep(&rest, "\n"));)
        for (size_t i = 0; i < sizeof direct / sizeof *direct && !strchr(line, '"'); i++)
            if (strstr(line, direct[i]))
                return fail_as(error, ERROR_UNSUPPORTED,
                               "it reaches thread-local variables without __tls_get_addr (by %s)",
                               direct[i]);
    return true;
}

bool rewrite_assembly(const char *assembly, bool shortens_delays, struct rewritten *result,
                      struct error *error) {
#ifdef __x86_64__
    const bool is_x86 = true;
#else
    const bool is_x86 = false;
#endif
    if (!check_thread_locals(assembly, error)) return false;
    if (is_x86) return rewrite_x86(assembly, shortens_delays, result, error);
    *result = (struct rewritten){assembly};
    if (!has_opaque_assembly(assembly)) return true;
    return fail_as(error, ERROR_UNSUPPORTED,
                   "it uses inline assembly, which can only be followed on x86-64");
}
