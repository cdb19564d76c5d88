/* Looks at each straight run of instructions between calls, jumps and labels. A hook announces the
 * first access of the run that follows it. Any other load before a call fetches an argument, and
 * any store after a call keeps its result. */
#include "simulator/assembly/copies.h"

#include "simulator/assembly/rewrite.h"
#include "simulator/assembly/statements.h"

#include <string.h>

/* After BOUNDARY_UNUSUAL a run is left alone, since a volatile access or an unchanged pointer to
 * virtual functions must not be announced again as a plain access. */
enum boundary {
    BOUNDARY_NONE,
    BOUNDARY_BRANCH,
    BOUNDARY_CALL,
    BOUNDARY_ACCESS,
    BOUNDARY_ATOMIC,
    BOUNDARY_UNUSUAL
};

static enum boundary boundary_of(const struct statement *statement) {
    if (statement->is_inline) return BOUNDARY_UNUSUAL;
    if (statement->kind == STATEMENT_LABEL)
        return matches_any(statement->name, ".L[A-Z]*") ? BOUNDARY_NONE : BOUNDARY_BRANCH;
    if (matches_any(statement->name, "j* ret*")) return BOUNDARY_BRANCH;
    if (!statement_is(statement, "call")) return BOUNDARY_NONE;
    const char *target = statement->operands.at[0];
    if (matches_any(target, "*__tsan_*volatile* *__tsan_vptr*")) return BOUNDARY_UNUSUAL;
    if (matches_any(target, "*__tsan_*read* *__tsan_*write*"))
        return strstr(target, "_atomic") ? BOUNDARY_ATOMIC : BOUNDARY_ACCESS;
    return strstr(target, "__tsan_") ? BOUNDARY_ATOMIC : BOUNDARY_CALL;
}

static const char *shared_operand(const struct statement *statement) {
    if (statement->kind != STATEMENT_INSTRUCTION || statement_is(statement, "lea")) return NULL;
    const char *address = statement_memory_operand(statement);
    return address && !matches_any(address, "*(%rsp* *@GOT* .LC* *:*") ? address : NULL;
}

static void write_run(FILE *out, const struct statement *first, const struct statement *end,
                      enum boundary before, enum boundary after) {
    bool is_announced = before == BOUNDARY_ACCESS;
    for (const struct statement *at = first; at < end; at++) {
        const char *address = before == BOUNDARY_UNUSUAL ? NULL : shared_operand(at);
        if (address && !is_announced && matches_any(at->name, "mov* vmov* push*")) {
            bool writes = at->operands.count == 2 && address == at->operands.at[1];
            int size = statement_access_size(at);
            if (writes ? before == BOUNDARY_CALL : after == BOUNDARY_CALL)
                write_access(out, writes ? ASSEMBLY_PLAIN_WRITE : ASSEMBLY_PLAIN_READ, address,
                             size ? size : 1);
        }
        is_announced &= !address;
        fprintf(out, "%s\n", at->text);
    }
}

const char *announce_copies_at_calls(const char *assembly) {
    struct statements statements = statements_of(assembly);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    enum boundary before = BOUNDARY_BRANCH;
    size_t first = 0;
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = &statements.at[i];
        enum boundary after = boundary_of(statement);
        if (after == BOUNDARY_NONE) continue;
        write_run(buffer.out, statements.at + first, statement, before, after);
        fprintf(buffer.out, statement->is_inline ? "#APP\n%s\n#NO_APP\n" : "%s\n", statement->text);
        before = after;
        first = i + 1;
    }
    write_run(buffer.out, statements.at + first, statements.at + statements.count, before,
              BOUNDARY_BRANCH);
    return text_buffer_close(&buffer);
}
