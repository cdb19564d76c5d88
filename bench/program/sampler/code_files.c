/* Reduces libdw's call frame information to the few rules that compilers use at a call. */
#include "program/sampler/code_files.h"

#include "system/memory.h"
#include "system/random.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These are DWARF's numbers for the registers. */
#ifdef __aarch64__
enum { FRAME_POINTER = 29, STACK_POINTER = 31 };
#else
enum { FRAME_POINTER = 6, STACK_POINTER = 7 };
#endif

static void read_segments(struct code_file *file) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD) continue;
        if (!file->end) file->start = segment.p_vaddr;
        file->end = segment.p_vaddr + segment.p_memsz;
        if (segment.p_flags & PF_X) file->code_offset = segment.p_vaddr - segment.p_offset;
    }
}

static bool has_section(Elf *elf, const char *wanted) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0) return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header)) continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && strcmp(name, wanted) == 0) return true;
    }
    return false;
}

static void open_file(struct code_file *file) {
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    elf_cntl(file->elf, ELF_C_FDREAD);
    close(fd);
    if (!file->elf) return;
    read_segments(file);
    file->frames = dwarf_getcfi_elf(file->elf);
    file->is_go = has_section(file->elf, ".go.buildinfo");
}

struct code_file *code_file_at(struct code_files *files, const char *path) {
    void **place = &lookup_at(&files->by_path, hash_bytes(HASH_START, path, strlen(path)))->pointer;
    if (*place) return *place;
    struct code_file *file = *place = pool_alloc(1, sizeof *file);
    *file = (struct code_file){.path = text("%s", path), .next = files->first};
    files->first = file;
    open_file(file);
    return file;
}

void code_files_close(struct code_files *files) {
    for (struct code_file *file = files->first; file; file = file->next) {
        if (file->symbols.module) symbols_close(&file->symbols);
        dwarf_cfi_end(file->frames);
        elf_end(file->elf);
    }
    *files = (struct code_files){0};
}

enum whereabouts { ON_STACK, UNDEFINED, ELSEWHERE };

static enum whereabouts find_register(Dwarf_Frame *frame, int number, int64_t *offset) {
    Dwarf_Op room[3], *steps = NULL;
    size_t count = 0;
    if (dwarf_frame_register(frame, number, room, &steps, &count) != 0) return ELSEWHERE;
    if (count == 0) return steps ? UNDEFINED : ELSEWHERE;
    if (count != 2 || steps[0].atom != DW_OP_call_frame_cfa || steps[1].atom != DW_OP_plus_uconst)
        return ELSEWHERE;
    *offset = (int64_t)steps[1].number;
    return ON_STACK;
}

static void read_rule(Dwarf_Frame *frame, struct frame_rule *rule) {
    int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    enum whereabouts caller = find_register(frame, return_register, &rule->return_offset);
    rule->is_outermost = caller == UNDEFINED;
    rule->saves_return = caller == ON_STACK;
    rule->saves_frame_pointer =
        find_register(frame, FRAME_POINTER, &rule->frame_pointer_offset) == ON_STACK;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx)
        return;
    rule->base_offset = (int64_t)steps->number2;
    if (steps->number == STACK_POINTER) rule->base = BASE_FROM_STACK_POINTER;
    if (steps->number == FRAME_POINTER) rule->base = BASE_FROM_FRAME_POINTER;
}

const struct frame_rule *code_file_rule(struct code_file *file, uint64_t address) {
    void **place = &lookup_at(&file->rules, address)->pointer;
    if (*place) return *place;
    struct frame_rule *rule = *place = pool_alloc(1, sizeof *rule);
    Dwarf_Frame *frame = NULL;
    if (file->frames && dwarf_cfi_addrframe(file->frames, address, &frame) == 0)
        read_rule(frame, rule);
    free(frame);
    return rule;
}

const struct function *code_file_function(struct code_file *file, uint64_t address) {
    void **place = &lookup_at(&file->functions, address)->pointer;
    if (*place) return *place;
    struct function *function = *place = pool_alloc(1, sizeof *function);
    struct error unreadable; /* Its functions then have no names. */
    if (!file->has_tried_symbols && file->elf)
        symbols_open(file->path, &file->symbols, &unreadable);
    file->has_tried_symbols = true;
    uint64_t offset = 0;
    if (file->symbols.module) function->name = symbols_name(&file->symbols, address, &offset);
    function->start = address - offset;
    return function;
}
