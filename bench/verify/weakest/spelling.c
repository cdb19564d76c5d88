/* Reads atomic calls by their names and arguments. It knows no types and expands no macros. */
#include "verify/weakest/spelling.h"

#include "verify/explore/names.h"
#include "verify/weakest/source.h"

#include <ctype.h>
#include <fnmatch.h>

/* A pattern is for a name without "atomic_" and "_explicit". The first that matches counts. */
static const struct standard_call {
    const char *pattern;
    enum operation_kind kind;
    unsigned operands; /* Besides the object and the orders. */
} standard_calls[] = {{"compare_exchange*", OP_SWAP, 2},
                      {"thread_fence", OP_FENCE, 0},
                      {"load*", OP_LOAD, 0},
                      {"*test", OP_LOAD, 0},
                      {"store*", OP_STORE, 1},
                      {"*clear", OP_STORE, 0},
                      {"exchange*", OP_UPDATE, 1},
                      {"fetch_*", OP_UPDATE, 1},
                      {"*_fetch", OP_UPDATE, 1},
                      {"*test_and_set", OP_UPDATE, 0},
                      {0}};

static const struct standard_call *standard_call_named(const char *name, bool is_method) {
    const char *rest = is_method ? name : name + strspn(name, "_");
    if (!is_method && !text_starts_with(rest, "atomic_")) return NULL;
    if (!is_method) rest += strlen("atomic_");
    if (text_ends_with(rest, "_explicit"))
        rest = text("%.*s", (int)(strlen(rest) - strlen("_explicit")), rest);
    for (const struct standard_call *call = standard_calls; call->pattern; call++)
        if (fnmatch(call->pattern, rest, 0) == 0) return call;
    return NULL;
}

size_t qualified_start(struct tokens tokens, size_t last) {
    while (word_is(tokens, last - 1, "::")) last -= word_is_name(tokens, last - 2) ? 2 : 1;
    return last;
}

const char *order_spelled_like(const char *literal, enum order order) {
    char *name = text("%s", name_of_order(order, ORIGIN_ATOMIC));
    if (text_starts_with(literal, "memory_order_")) return text("memory_order_%s", name);
    if (!text_starts_with(literal, "__ATOMIC_")) return name;
    for (char *letter = name; *letter; letter++) *letter = (char)toupper(*letter);
    return text("__ATOMIC_%s", name);
}

/* Whether the argument from `first` to `last` is nothing but the name of an order. */
static bool read_literal(struct tokens tokens, size_t first, size_t last, uint8_t *order) {
    const char *word = word_at(tokens, last);
    bool is_scoped = word_is(tokens, last - 2, "memory_order");
    if (qualified_start(tokens, last) != first) return false;
    if (!is_scoped && !text_starts_with(word, "memory_order_") &&
        !text_starts_with(word, "__ATOMIC_"))
        return false;
    for (*order = ORDER_RELAXED; *order <= ORDER_SEQ_CST; ++*order)
        if (strcmp(word, order_spelled_like(word, *order)) == 0) return true;
    return false;
}

/* Keeps the first two literals, and returns the number of arguments. */
static unsigned read_arguments(struct tokens tokens, struct source_call *call) {
    unsigned count = 0;
    for (size_t first = call->name + 2, end = 0; first < call->closing; first = end + 1) {
        end = next_outside_brackets(tokens, first, ",");
        uint8_t order = 0;
        count++;
        if (!read_literal(tokens, first, end - 1, &order) || ++call->literal_count > 2) continue;
        call->literals[call->literal_count - 1] = end - 1;
        *(call->literal_count == 1 ? &call->order : &call->failure_order) = order;
    }
    return count;
}

/* This is the failure order of a C++ compare-exchange that is given only one. */
static uint8_t implied_failure_order(enum order order) {
    if (order == ORDER_ACQ_REL) return ORDER_ACQUIRE;
    return (uint8_t)(order == ORDER_RELEASE ? ORDER_RELAXED : order);
}

/* Returns false for a standard call of another kind. */
static bool read_call(struct tokens tokens, size_t name, enum operation_kind kind,
                      struct source_call *call) {
    *call = (struct source_call){name, closing_of(tokens, name + 1)};
    call->is_method = word_is(tokens, name - 1, ". ->");
    const struct standard_call *standard =
        standard_call_named(word_at(tokens, name), call->is_method);
    call->is_standard = standard != NULL;
    if (!word_is(tokens, call->closing, ")") || (standard && standard->kind != kind)) return false;
    unsigned arguments = read_arguments(tokens, call);
    bool has_only_literals =
        standard && kind != OP_FENCE &&
        arguments - call->literal_count == standard->operands + !call->is_method;
    if (call->literal_count == (kind == OP_SWAP ? 2 : 1)) {
        call->spelling = SPELLED_OUT;
    } else if (has_only_literals && call->literal_count <= 1) {
        call->spelling = call->literal_count ? SPELLED_OUT : SPELLED_BY_DEFAULT;
        if (!call->literal_count) call->order = ORDER_SEQ_CST;
        if (kind == OP_SWAP) call->failure_order = implied_failure_order(call->order);
    }
    return true;
}

static bool is_call(struct tokens tokens, size_t name) {
    return word_is_name(tokens, name) && word_is(tokens, name + 1, "(");
}

/* A compiler points to the start of the name, or to the parenthesis after it. */
static size_t name_at(struct tokens tokens, unsigned line, unsigned column) {
    size_t index = token_at(tokens, line, column);
    if (word_is(tokens, index, "(")) return index - 1;
    while (word_is(tokens, index, "::") || word_is(tokens, index + 1, "::")) index++;
    return index;
}

struct source_calls calls_at(struct tokens tokens, unsigned line, unsigned column,
                             enum operation_kind kind) {
    struct source_calls calls = {0};
    struct source_call head, nested;
    size_t name = name_at(tokens, line, column);
    if (!is_call(tokens, name)) return calls;
    bool suits = read_call(tokens, name, kind, &head);
    if (suits && (head.is_standard || head.spelling == SPELLED_OUT)) ARRAY_ADD(&calls, head);
    for (size_t index = name + 2; !head.is_method && index < head.closing; index++) {
        if (!is_call(tokens, index) || !read_call(tokens, index, kind, &nested)) continue;
        nested.is_nested = true;
        if (nested.is_standard) ARRAY_ADD(&calls, nested);
    }
    return calls;
}
