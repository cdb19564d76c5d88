/* Writes the jumps from a library into the simulator, and refuses every other way out of it. */
#include "simulator/stubs.h"

#include "simulator/assembly/entry.h"
#include "simulator/calls/models.h"
#include "simulator/calls/table.h"
#include "system/memory.h"
#include "system/symbols.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <inttypes.h>

/* C++ would take a pointer to a member function at an odd address for a virtual one. */
static void write_label(FILE *out, const char *name) {
    fprintf(out, ".p2align 3\n.weak %s\n.hidden %s\n%s:\n", name, name, name);
}

/* A stub works in registers that no call preserves or passes arguments in. */
#ifdef __x86_64__
#define SET_BINDING "movabs $%" PRIuPTR ", %%r10; movabs $%" PRIuPTR ", %%r11; mov %%r11, (%%r10)\n"
#define NOTE_CALLER_AND_JUMP                                                                       \
    "mov (%%rsp), %%r11; movabs $%" PRIuPTR ", %%r10; mov %%r11, (%%r10)\n"                        \
    "movabs $%" PRIuPTR ", %%r11; jmp *%%r11\n"
#define JUMP "jmp %s\n"
#else
#define SET_BINDING                                                                                \
    "ldr x16, 1f; ldr x17, 2f; str x17, [x16]; b 3f\n"                                             \
    "1: .quad %" PRIuPTR "\n2: .quad %" PRIuPTR "\n3:\n"
#define NOTE_CALLER_AND_JUMP                                                                       \
    "ldr x16, 1f; str x30, [x16]; ldr x16, 2f; br x16\n"                                           \
    "1: .quad %" PRIuPTR "\n2: .quad %" PRIuPTR "\n"
#define JUMP "b %s\n"
#endif

static void write_stub(FILE *out, const char *name, void (*function)(void),
                       const struct binding *binding) {
    write_label(out, name);
    if (binding) fprintf(out, SET_BINDING, (uintptr_t)&running_binding, (uintptr_t)binding);
    fprintf(out, NOTE_CALLER_AND_JUMP, (uintptr_t)&running_caller, (uintptr_t)function);
}

/* What this host's libraries lack gets no stub, and so is refused. */
static void write_symbol(FILE *out, const struct library_row *row, const char *name) {
    if (row->kind == ROW_MODEL) write_stub(out, name, row->function, NULL);
    if (row->kind == ROW_FORWARD) {
        write_label(out, name);
        fprintf(out, JUMP, row->target);
    }
    if (row->kind != ROW_REAL) return;
    struct binding *binding = pool_alloc(1, sizeof *binding);
    *binding = (struct binding){row, dlsym(RTLD_DEFAULT, row->target ? row->target : name)};
    if (binding->real) write_stub(out, name, row->function, binding);
}

const char *stubs_assembly(bool for_program) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    fputs(".text\n", buffer.out);
    for (const struct call *call = access_calls; call->name; call++)
        write_stub(buffer.out, call->name, call->function, NULL);
    for (const struct library_row *row = library_table, *section = row; row->kind != ROW_END;
         row++) {
        if (row->kind == ROW_SECTION) section = row;
        if (section->is_for_programs && !for_program) continue;
        struct words symbols = words_split(row->symbols, ' ');
        for (size_t i = 0; i < symbols.count; i++) write_symbol(buffer.out, row, symbols.at[i]);
    }
#ifdef __x86_64__
    write_label(buffer.out, "lockbench_assembly");
    fprintf(buffer.out, "jmp *1f(%%rip)\n1: .quad %" PRIuPTR "\n", (uintptr_t)assembly_entry);
#endif
    if (for_program)
        fprintf(buffer.out,
                ".section .init_array.00000, \"aw\", %%init_array\n.p2align 3\n.quad %" PRIuPTR
                "\n",
                (uintptr_t)defer_constructors);
    /* libstdc++ leaves out atomic operations while this is true, as it is in this process. */
    fputs(".section .rodata\n", buffer.out);
    write_label(buffer.out, "__libc_single_threaded");
    fputs(".byte 0\n.section .note.GNU-stack, \"\", %progbits\n", buffer.out);
    return text_buffer_close(&buffer);
}

static bool mentions(const char *assembly, const char *name) {
    for (const char *at = assembly; (at = strstr(at, name)); at++)
        if (at > assembly && strchr(" *:", at[-1]) && strchr("@\n]", at[strlen(name)])) return true;
    return false;
}

void stubs_find_stand_ins(const char *assembly, struct words *families) {
    for (const struct library_row *row = library_table, *section = row; row->kind != ROW_END;
         row++) {
        if (row->kind == ROW_SECTION) section = row;
        if (row == section || !section->stand_in) continue;
        struct words symbols = words_split(row->symbols, ' ');
        for (size_t i = 0; i < symbols.count; i++)
            if (mentions(assembly, symbols.at[i])) words_add_once(families, section->stand_in);
    }
}

static bool may_be_linked(const char *symbol) {
    for (const struct library_row *row = library_table; row->kind != ROW_END; row++) {
        if (row->kind != ROW_LINKED) continue;
        struct words patterns = words_split(row->symbols, ' ');
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.at[i], symbol, 0) == 0) return true;
    }
    return false;
}

bool stubs_check_imports(struct words symbols, struct error *error) {
    struct words unseen = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (!may_be_linked(symbols.at[i]))
            words_add_once(&unseen, symbols_demangled(symbols.at[i]));
    if (unseen.count == 0) return true;
    return fail_as(error, ERROR_UNSUPPORTED, "it calls %s, whose code is out of sight",
                   words_in_prose(unseen, 3));
}
