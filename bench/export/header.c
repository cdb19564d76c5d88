/* Chooses the pieces of runtime/ that a lock needs, and writes them around its source. */
#include "export/header.h"

#include "contenders/descriptor.h"
#include "export/conditionals.h"
#include "export/manual.h"
#include "export/prefix.h"
#include "export/unused.h"
#include "system/files.h"
#include "system/random.h"

#include <inttypes.h>
#include <string.h>

static const char *piece(const char *name) {
    return embedded_text(text("bench/export/runtime/%s", name));
}

static const char *settings(const struct draft *draft) {
    const struct contender *contender = draft->contender;
    struct words values = {0};
    for (size_t i = 0; i < param_count(&contender->entry->lock); i++)
        words_add(&values, contender->params[i] == INT64_MIN
                               ? "INT64_MIN"
                               : text("%" PRId64, contender->params[i]));
    return text("static const int64_t lb_params[] = {%s};\n#define LB_THREADS %s\n",
                values.count ? words_join(values, ", ") : "0",
                draft->shape.threads ? text("%uU", draft->shape.threads) : "UINT32_MAX");
}

static const char *interface_for(const struct shape *shape) {
    if (shape->is_barrier) return piece("barrier.h");
    if (shape->is_in_place) return piece("in_place.h");
    return text("%s\n%s\n%s", shape->seating == NO_SEATS ? "" : piece("thread_numbers.h"),
                piece("house.h"), piece("housed_calls.h"));
}

static bool is_public(const struct item *item) {
    return item->kind == ITEM_FUNCTION && text_starts_with(item->names.at[0], "PREFIX");
}

/* The three texts are read apart, since a macro of the source means nothing to the other two. */
static void remove_unused_code(struct draft *draft) {
    const char **texts[] = {&draft->support, &draft->source, &draft->interface};
    struct items parts[3], all = {0};
    for (size_t part = 0; part < 3; part++) {
        parts[part] = items_of(*texts[part]);
        for (size_t i = 0; i < parts[part].count; i++) ARRAY_ADD(&all, parts[part].at[i]);
    }
    all.macros = parts[1].macros;
    remove_unused(all, is_public);
    for (size_t part = 0, start = 0; part < 3; start += parts[part++].count)
        *texts[part] = items_text((struct items){all.at + start, parts[part].count});
}

bool draft_add_interface(struct draft *draft, const struct build_dir *build_dir,
                         struct words members, struct error *error) {
    struct words macros = shape_macros(&draft->shape, &draft->contender->entry->lock);
    words_add_all(&macros, members);
    struct build_dir without_flags = {build_dir->scratch};
    draft->support = text("%s\n%s", piece("support.h"), settings(draft));
    draft->interface = text("%s\n%s", piece("common.h"), interface_for(&draft->shape));
    if (!settle_conditionals(&without_flags, text("#define %s", words_join(macros, "\n#define ")),
                             &draft->interface, error))
        return false;
    remove_unused_code(draft);
    return true;
}

static struct words public_functions(const struct draft *draft, bool as_prototypes) {
    struct items items = items_of(draft->interface);
    struct words found = {0};
    for (const struct item *item = items.at; item < items.at + items.count; item++) {
        if (!is_public(item)) continue;
        struct tokens prototype =
            tokens_part(item->tokens, 2, item->tokens.count - item->body.count);
        words_add(&found,
                  as_prototypes ? tokens_line(prototype) : item->names.at[0] + strlen("PREFIX"));
    }
    return found;
}

struct words draft_calls(const struct draft *draft) {
    return public_functions(draft, false);
}

/* The system's headers move to the top, unless they depend on the platform or stand in a function.
 */
static const char *take_includes(const char **source) {
    struct items items = items_of(*source);
    const char *includes = piece("opening.h");
    size_t depth = 0;
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        depth = depth + is_directive(item->tokens, 0, "if ifdef ifndef") -
                is_directive(item->tokens, 0, "endif");
        if (!is_directive(item->tokens, 0, "include")) continue;
        const char *name = word_at(item->tokens, 2);
        bool is_replaced =
            is_one_of(name, "<stdatomic.h> <stdalign.h> <stdnoreturn.h> <lockbench.h>") ||
            text_ends_with(name, "lockbench.h\"");
        if (depth > 0 && !is_replaced) continue;
        if (!is_replaced && !strstr(includes, name))
            includes = text("%s#include %s\n", includes, name);
        item_remove(item);
    }
    *source = items_text(items);
    return includes;
}

static bool is_in_std(const char *word) {
    if (!text_starts_with(word, "atomic_")) return false;
    return text_ends_with(word, "_t") ||
           is_one_of(word + strlen("atomic_"), "bool char schar uchar short ushort int uint long "
                                               "ulong llong ullong flag thread_fence signal_fence");
}

/* C++ finds the other functions on atomics through their arguments. */
static const char *atomics_for(const char *code) {
    struct words names =
        words_split("memory_order memory_order_relaxed memory_order_consume memory_order_acquire "
                    "memory_order_release memory_order_acq_rel memory_order_seq_cst",
                    ' ');
    struct tokens tokens = tokens_of(code);
    for (size_t i = 0; i < tokens.count; i++)
        if (is_in_std(word_at(tokens, i))) words_add_once(&names, word_at(tokens, i));
    return text("#ifdef __cplusplus\n#include <atomic>\nusing std::%s;\n"
                "#define LB_ATOMIC(type) std::atomic<type>\n"
                "#else\n#include <stdatomic.h>\n#define LB_ATOMIC(type) _Atomic(type)\n#endif\n",
                words_join(names, ";\nusing std::"));
}

static const char *warnings_for(const struct draft *draft) {
    const char *pragmas = piece("warnings.h");
    for (size_t i = 0; i < draft->warnings.count; i++)
        pragmas =
            text("%s#pragma GCC diagnostic ignored \"-W%s\"\n", pragmas, draft->warnings.at[i]);
    return pragmas;
}

static const char GNU_SOURCE[] =
    "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#include <features.h>\n"
    "#if defined(__GLIBC__) && !defined(__USE_GNU)\n"
    "#error \"Include this header first, or compile with -D_GNU_SOURCE.\"\n#endif\n";

/* Removed code leaves blank lines behind: runs of them, and ones that start or end a block. */
static const char *tidied(const char *code) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    int previous = '{';
    bool has_gap = false;
    for (const char *line = code, *end = NULL; *line; line = end + (*end == '\n')) {
        end = strchrnul(line, '\n');
        const char *first = line + strspn(line, " \t\r"), *last = end;
        while (last > first && strchr(" \t\r", last[-1])) last--;
        if (first == last && previous != '\\') {
            has_gap = true;
            continue;
        }
        bool keeps_gap = has_gap && previous != '{' && *first != '}';
        fprintf(buffer.out, "%s%.*s\n", keeps_gap ? "\n" : "", (int)(last - line), line);
        previous = last > first ? (unsigned char)last[-1] : '\0';
        has_gap = false;
    }
    return text_buffer_close(&buffer);
}

/* The guard differs between exports, so that a second one with the same prefix is an error. */
const char *draft_header(const struct draft *draft, const char *prefix) {
    const char *source = draft->source, *includes = take_includes(&source);
    const char *code =
        text("%s\n\n%s\n\n%s", own_code_with_prefix(draft->support, prefix),
             source_with_prefix(source, prefix), own_code_with_prefix(draft->interface, prefix));
    const char *frame = text("%s\n%s\n%s\n%s\n%s", draft->needs_gnu_source ? GNU_SOURCE : "",
                             includes, atomics_for(code), warnings_for(draft),
                             strstr(source, "lb_convert(") ? piece("convert.h") : "");
    const char *guard = text("%s_included_%08" PRIx32 "_", prefix,
                             (uint32_t)hash_bytes(HASH_START, code, strlen(code)));
    return tidied(text("%s\n\n%s\n#ifndef %s\n#define %s\n\n%s\n"
                       "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s\n\n"
                       "#ifdef __cplusplus\n}\n#endif\n#pragma GCC diagnostic pop\n#endif\n",
                       draft->opening, manual_comment(draft, public_functions(draft, true), prefix),
                       guard, guard, own_code_with_prefix(frame, prefix), code));
}
