/* Looks through the machine code for direct calls of the instrumentation's atomic hooks. */
#include "verify/weakest/hook_calls.h"

#include <elfutils/libdwfl.h>

static bool kind_of_hook(const char *name, enum operation_kind *kind) {
    if (!name || strncmp(name, "__tsan_atomic", strlen("__tsan_atomic")) != 0) return false;
    *kind = strstr(name, "_load")      ? OP_LOAD
            : strstr(name, "_store")   ? OP_STORE
            : strstr(name, "_compare") ? OP_SWAP
            : strstr(name, "_fence")   ? OP_FENCE
                                       : OP_UPDATE;
    return !strstr(name, "_signal");
}

/* Here each address is the hook's own. */
static struct hook_calls hooks_of(const struct symbols *library) {
    struct hook_calls hooks = {0};
    for (int i = dwfl_module_getsymtab(library->module); i-- > 0;) {
        GElf_Sym symbol;
        enum operation_kind kind = OP_LOAD;
        if (kind_of_hook(dwfl_module_getsym(library->module, i, &symbol, NULL), &kind))
            ARRAY_ADD(&hooks, (struct hook_call){symbol.st_value, kind});
    }
    return hooks;
}

/* Returns where a call at this address leads, or zero if there is none. */
#ifdef __x86_64__
enum { CALL_BYTES = 5, CALL_ALIGNMENT = 1 };

static uint64_t call_target(const unsigned char *code, uint64_t address) {
    int32_t distance = (int32_t)memory_read(code + 1, sizeof distance);
    return *code == 0xe8 ? address + CALL_BYTES + (uint64_t)(int64_t)distance : 0;
}
#else
enum { CALL_BYTES = 4, CALL_ALIGNMENT = 4 };

/* BL has 100101 in its top bits, and below them a signed number of instructions. */
static uint64_t call_target(const unsigned char *code, uint64_t address) {
    uint32_t instruction = (uint32_t)memory_read(code, sizeof instruction);
    int64_t distance = (int32_t)(instruction << 6) / 16;
    return instruction >> 26 == 0x25 ? address + (uint64_t)distance : 0;
}
#endif

static void add_calls(const Elf_Data *code, uint64_t start, struct hook_calls hooks,
                      struct hook_calls *calls) {
    for (size_t at = 0; at + CALL_BYTES <= code->d_size; at += CALL_ALIGNMENT) {
        uint64_t target = call_target((const unsigned char *)code->d_buf + at, start + at);
        for (size_t i = 0; target && i < hooks.count; i++)
            if (hooks.at[i].address == target)
                ARRAY_ADD(calls, (struct hook_call){start + at + CALL_BYTES - 1, hooks.at[i].kind});
    }
}

struct hook_calls hook_calls_in(const struct symbols *library) {
    struct hook_calls hooks = hooks_of(library), calls = {0};
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(library->module, &bias);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const Elf_Data *code = elf_getdata(section, NULL);
        if (code && gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            add_calls(code, header.sh_addr, hooks, &calls);
    }
    return calls;
}
