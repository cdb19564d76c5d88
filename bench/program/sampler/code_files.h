/* Reads from an executable or a library how to step from a frame to that of its caller. */
#pragma once
#include "system/lookup.h"
#include "system/symbols.h"

/* Where a function has put things, at one of its instructions. The frame's base is what DWARF calls
 * its canonical frame address: the caller's stack pointer. */
struct frame_rule {
    enum { BASE_UNKNOWN, BASE_FROM_STACK_POINTER, BASE_FROM_FRAME_POINTER } base;
    bool is_outermost, saves_return, saves_frame_pointer;
    int64_t base_offset;                         /* from that register */
    int64_t return_offset, frame_pointer_offset; /* from the base */
};

struct code_file {
    const char *path;
    bool is_go;
    uint64_t start, end;  /* the addresses of all that it loads */
    uint64_t code_offset; /* what its code's addresses are above their offsets in the file */

    struct Elf *elf; /* It is NULL if the file cannot be read. */
    struct Dwarf_CFI_s *frames;
    struct symbols symbols;
    bool has_tried_symbols;
    struct lookup rules, functions;
    struct code_file *next;
};

/* Each file is opened once, however many processes have it. Start from all zero. */
struct code_files {
    struct lookup by_path;
    struct code_file *first;
};

struct function {
    const char *name; /* It is NULL in a stripped file. */
    uint64_t start;
};

struct code_file *code_file_at(struct code_files *files, const char *path);
void code_files_close(struct code_files *files);

/* Addresses are the file's own. Both remember their answers. */
const struct frame_rule *code_file_rule(struct code_file *file, uint64_t address);
const struct function *code_file_function(struct code_file *file, uint64_t address);
