/* Looks at each straight run of instructions between calls, jumps and labels. A hook announces the
 * access at the start of the run that follows it. Any other load before a call fetches an argument,
 * and a store in any other run is one that the instrumentation has left out. */
#include "simulator/assembly/copies.h"

#include "simulator/assembly/rewrite.h"
#include "simulator/assembly/statements.h"

#include <string.h>

/* A volatile access, or the store of an unchanged pointer to virtual functions, must not be
 * announced again as a plain one. So after its hook, all is left alone up to the next call. */
enum boundary { BOUNDARY_NONE, BOUNDARY_OTHER, BOUNDARY_CALL, BOUNDARY_PLAIN, BOUNDARY_NOT_PLAIN };

static enum boundary boundary_of(const struct statement *statement) {
    if (statement->is_inline || matches_any(statement->name, "j* ret*")) return BOUNDARY_OTHER;
    if (statement->kind == STATEMENT_LABEL)
        return matches_any(statement->name, ".L[A-Z]*") ? BOUNDARY_NONE : BOUNDARY_OTHER;
    if (!statement_is(statement, "call")) return BOUNDARY_NONE;
    const char *target = statement->operands.at[0];
    if (matches_any(target, "*__tsan_*volatile* *__tsan_vptr*")) return BOUNDARY_NOT_PLAIN;
    bool is_plain = matches_any(target, "*__tsan_read* *__tsan_write* *__tsan_unaligned_*");
    return is_plain ? BOUNDARY_PLAIN : BOUNDARY_CALL;
}

static const char *shared_operand(const struct statement *statement) {
    if (statement->kind != STATEMENT_INSTRUCTION || statement_is(statement, "lea")) return NULL;
    const char *address = statement_memory_operand(statement);
    return address && !matches_any(address, "*(%rsp* *@GOT* .LC* *:*") ? address : NULL;
}

/* Where the size is not known, the first byte stands for all. */
static int size_of_move(const struct statement *move) {
    if (matches_any(move->name, "*mov[au]p[sd] *movdq[au]*")) return 16;
    if (matches_any(move->name, "*mov[lh]p[sd] *movsd vmovq push*")) return 8;
    if (matches_any(move->name, "*movss *movd")) return 4;
    return statement_access_size(move) ? statement_access_size(move) : 1;
}

static void write_run(FILE *out, const struct statement *first, const struct statement *end,
                      enum boundary before, enum boundary after) {
    bool is_announced = before == BOUNDARY_PLAIN;
    for (const struct statement *at = first; at < end; at++) {
        const char *address = before == BOUNDARY_NOT_PLAIN ? NULL : shared_operand(at);
        if (address && !is_announced && matches_any(at->name, "mov* vmov* push*")) {
            bool writes = at->operands.count == 2 && address == at->operands.at[1];
            if (writes ? before != BOUNDARY_PLAIN : after == BOUNDARY_CALL)
                write_access(out, writes ? ASSEMBLY_PLAIN_WRITE : ASSEMBLY_PLAIN_READ, address,
                             size_of_move(at));
        }
        is_announced &= !address;
        fprintf(out, "%s\n", at->text);
    }
}

const char *announce_copies_at_calls(const char *assembly) {
    struct statements statements = statements_of(assembly);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    enum boundary before = BOUNDARY_OTHER;
    size_t first = 0;
    for (size_t i = 0; i < statements.count; i++) {
        const struct statement *statement = &statements.at[i];
        enum boundary after = boundary_of(statement);
        if (after == BOUNDARY_NONE) continue;
        write_run(buffer.out, statements.at + first, statement, before, after);
        fprintf(buffer.out, statement->is_inline ? "#APP\n%s\n#NO_APP\n" : "%s\n", statement->text);
        if (before != BOUNDARY_NOT_PLAIN || after != BOUNDARY_OTHER ||
            matches_any(statement->name, "ret*"))
            before = after;
        first = i + 1;
    }
    write_run(buffer.out, statements.at + first, statements.at + statements.count, before,
              BOUNDARY_OTHER);
    return text_buffer_close(&buffer);
}
