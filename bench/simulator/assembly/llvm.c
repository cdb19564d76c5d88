/* Edits the text of LLVM's IR line by line. Operands are copied with their types, so that it does
 * not matter whether this version of LLVM has typed pointers. */
#include "simulator/assembly/llvm.h"

#include "simulator/assembly/statements.h"

#include <stdlib.h>
#include <string.h>

static const char DECLARATIONS[] = "declare void @lockbench_weak_swap() nounwind\n"
                                   "declare zeroext i1 @lockbench_swapped() nounwind\n"
                                   "declare void @lockbench_read(i64, i64) nounwind\n"
                                   "declare void @lockbench_write(i64, i64) nounwind\n";

struct editor {
    FILE *out;
    unsigned values; /* It numbers the values that are added. */
};

/* Returns what follows the prefix, or NULL. */
static const char *after(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0 ? string + strlen(prefix) : NULL;
}

static struct words operands_after(const char *rest) {
    const char *unqualified = after(rest, "volatile ");
    return operands_of(text("%s", unqualified ? unqualified : rest), "([{<", ")]}>");
}

/* Zero for a pointer or an aggregate, which the instrumentation handles. */
static unsigned long bits_of(const char *type) {
    char *end = NULL;
    if (after(type, "x86_fp80")) return type[strlen("x86_fp80")] == '*' ? 0 : 80;
    if (*type != 'i' && *type != '<') return 0;
    unsigned long number = strtoul(type + 1, &end, 10);
    if (*type == 'i') return !*end || (*end == ' ' && end[1] != '(') || *end == '>' ? number : 0;
    const char *element = after(end, " x ");
    if (!element || strchr(element, '>')[1] == '*') return 0;
    if (*element == 'i' && bits_of(element)) return number * bits_of(element);
    if (after(element, "half") || after(element, "bfloat")) return number * 16;
    return number * (after(element, "float") ? 32 : 64);
}

static void add_access(struct editor *editor, const char *hook, const char *pointer,
                       const char *size, const char *line) {
    const char *place = strstr(line, ", !dbg !");
    unsigned value = editor->values++;
    fprintf(editor->out, "  %%lockbench.%u = ptrtoint %s to i64\n", value, pointer);
    fprintf(editor->out, "  call void @lockbench_%s(i64 %%lockbench.%u, i64 %s)%.*s\n", hook, value,
            size, place ? (int)strcspn(place + 1, ",") + 1 : 0, place ? place : "");
}

/* The instrumentation knows only accesses of 1, 2, 4, 8 and 16 bytes. */
static void add_access_of_odd_size(struct editor *editor, const char *hook, const char *rest) {
    struct words operands = operands_after(rest);
    unsigned long size = operands.count < 2 ? 0 : (bits_of(operands.at[0]) + 7) / 8;
    if (size > 16 || (size & (size - 1)))
        add_access(editor, hook, operands.at[1], text("%lu", size), rest);
}

/* The call itself copies an argument such as "ptr noundef byval(%struct.big) align 8 @shared". */
static void add_reads_of_arguments(struct editor *editor, const char *line) {
    for (const char *at = line; (at = strstr(at, " byval(")); at++) {
        const char *argument = operands_after(at + strlen(" byval")).at[0];
        const char *alignment = strstr(argument, ") align ");
        if (!alignment) continue;
        const char *type = text("%.*s", (int)(alignment - argument - 1), argument + 1);
        const char *pointer = strstr(line, text("%s* ", type)) ? text("%s*", type) : "ptr";
        const char *value = strchr(alignment + strlen(") align "), ' ');
        add_access(
            editor, "read", text("%s%s", pointer, value),
            text("ptrtoint (%s getelementptr (%s, %s null, i32 1) to i64)", pointer, type, pointer),
            line);
    }
}

/* The hook returns only the value that it found, and a spurious failure finds the expected one. So
 * the simulator is told beforehand that the swap is weak, and asked afterwards how it went. */
static void write_weak_swap(struct editor *editor, const char *result, const char *rest) {
    const char *expected = operands_after(rest).at[1];
    unsigned pair = editor->values++, swapped = editor->values++;
    fputs("  call void @lockbench_weak_swap()\n", editor->out);
    fprintf(editor->out, "  %%lockbench.%u = cmpxchg %s\n", pair, rest);
    fprintf(editor->out, "  %%lockbench.%u = call zeroext i1 @lockbench_swapped()\n", swapped);
    fprintf(editor->out, "%s = insertvalue { %.*s, i1 } %%lockbench.%u, i1 %%lockbench.%u, 1\n",
            result, (int)strcspn(expected, " "), expected, pair, swapped);
}

static bool check_update(const char *rest, struct error *error) {
    static const char *const hooked[] = {"xchg", "add", "sub", "and", "or", "xor", "nand", NULL};
    const char *name = words_split(operands_after(rest).at[0], ' ').at[0];
    if (words_have(words_of(hooked), name)) return true;
    return fail_as(error, ERROR_UNSUPPORTED,
                   "it uses an atomic %s, which the compiler does not instrument", name);
}

static bool write_instruction(struct editor *editor, const char *line, struct error *error) {
    const char *equals = after(line, "  %") ? strstr(line, " = ") : NULL;
    const char *instruction = equals ? equals + strlen(" = ") : line + strspn(line, " ");
    const char *swap = after(instruction, "cmpxchg weak "), *load = after(instruction, "load "),
               *store = after(instruction, "store "), *update = after(instruction, "atomicrmw ");
    if (equals && swap) {
        write_weak_swap(editor, text("%.*s", (int)(equals - line), line), swap);
        return true;
    }
    if (update && !check_update(update, error)) return false;
    if (load) add_access_of_odd_size(editor, "read", load);
    if (store) add_access_of_odd_size(editor, "write", store);
    add_reads_of_arguments(editor, instruction);
    fprintf(editor->out, "%s\n", line);
    return true;
}

const char *llvm_ir_with_attribute(const char *ir, const char *attribute) {
    static const char opt_out[] = "disable_sanitizer_instrumentation";
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    for (char *rest = text("%s", ir), *line = NULL; (line = strsep(&rest, "\n"));) {
        if (after(line, "attributes #")) {
            char *found = strstr(line, opt_out);
            if (found) memset(found, ' ', strlen(opt_out));
            fprintf(buffer.out, "%s{ %s", strsep(&line, "{"), attribute);
        }
        fprintf(buffer.out, "%s\n", line);
    }
    return text_buffer_close(&buffer);
}

/* clang copies the names of files into comments of its assembly. */
static void hide_line_breaks(char *line) {
    while ((line = strstr(line, "\\0A"))) *line = '?';
}

bool rewrite_llvm_ir(const char *ir, const char **rewritten, struct error *error) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    struct editor editor = {buffer.out};
    bool ok = true;
    for (char *rest = text("%s", ir), *line = NULL; ok && (line = strsep(&rest, "\n"));) {
        if (strstr(line, "!DIFile(") || after(line, "source_filename")) hide_line_breaks(line);
        if (after(line, "  "))
            ok = write_instruction(&editor, line, error);
        else
            fprintf(buffer.out, "%s\n", line);
    }
    fputs(DECLARATIONS, buffer.out);
    *rewritten = llvm_ir_with_attribute(text_buffer_close(&buffer), "sanitize_thread");
    return ok;
}
