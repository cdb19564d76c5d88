/* Reads atomic calls by their names and arguments. It knows no types and expands no macros. */
#include "verify/weakest/spelling.h"

#include "verify/explore/names.h"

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

static const char *without_prefix(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0 ? string + strlen(prefix) : NULL;
}

static const struct standard_call *standard_call_named(const char *name, bool is_method) {
    const char *rest = name;
    if (!is_method) rest = without_prefix(name + strspn(name, "_"), "atomic_");
    if (!rest) return NULL;
    if (text_ends_with(rest, "_explicit"))
        rest = text("%.*s", (int)(strlen(rest) - strlen("_explicit")), rest);
    for (const struct standard_call *call = standard_calls; call->pattern; call++)
        if (fnmatch(call->pattern, rest, 0) == 0) return call;
    return NULL;
}

size_t qualified_start(const struct source *source, size_t last) {
    while (token_is(source, last - 1, "::")) last -= token_is_word(source, last - 2) ? 2 : 1;
    return last;
}

const char *order_spelled_like(const char *literal, enum order order) {
    char *name = text("%s", name_of_order(order, ORIGIN_ATOMIC));
    if (without_prefix(literal, "memory_order_")) return text("memory_order_%s", name);
    if (!without_prefix(literal, "__ATOMIC_")) return name;
    for (char *letter = name; *letter; letter++) *letter = (char)toupper(*letter);
    return text("__ATOMIC_%s", name);
}

/* Whether the argument from `first` to `last` is nothing but the name of an order. */
static bool read_literal(const struct source *source, size_t first, size_t last, uint8_t *order) {
    const char *word = token_text(source, last);
    bool is_scoped = token_is(source, last - 2, "memory_order");
    if (qualified_start(source, last) != first) return false;
    if (!is_scoped && !without_prefix(word, "memory_order_") && !without_prefix(word, "__ATOMIC_"))
        return false;
    for (*order = ORDER_RELAXED; *order <= ORDER_SEQ_CST; ++*order)
        if (strcmp(word, order_spelled_like(word, *order)) == 0) return true;
    return false;
}

/* Keeps the first two literals, and returns the number of arguments. */
static unsigned read_arguments(const struct source *source, struct source_call *call) {
    unsigned count = 0;
    for (size_t first = call->name + 2, end = first; first < call->closing; first = ++end) {
        while (end < call->closing && !token_is(source, end, ","))
            end = token_closing(source, end) + 1;
        uint8_t order = 0;
        count++;
        if (!read_literal(source, first, end - 1, &order) || ++call->literal_count > 2) continue;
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
static bool read_call(const struct source *source, size_t name, enum operation_kind kind,
                      struct source_call *call) {
    *call = (struct source_call){name, token_closing(source, name + 1)};
    call->is_method = token_is(source, name - 1, ".") || token_is(source, name - 1, "->");
    const struct standard_call *standard =
        standard_call_named(token_text(source, name), call->is_method);
    call->is_standard = standard != NULL;
    if (call->closing == source->count || (standard && standard->kind != kind)) return false;
    unsigned arguments = read_arguments(source, call);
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

static bool is_call(const struct source *source, size_t name) {
    return token_is_word(source, name) && token_is(source, name + 1, "(");
}

/* A compiler points to the start of the name, or to the parenthesis after it. */
static size_t name_at(const struct source *source, unsigned line, unsigned column) {
    size_t index = token_at(source, line, column);
    if (token_is(source, index, "(")) return index - 1;
    while (token_is(source, index, "::") || token_is(source, index + 1, "::")) index++;
    return index;
}

struct source_calls calls_at(const struct source *source, unsigned line, unsigned column,
                             enum operation_kind kind) {
    struct source_calls calls = {0};
    struct source_call head, nested;
    size_t name = name_at(source, line, column);
    if (!is_call(source, name)) return calls;
    bool suits = read_call(source, name, kind, &head);
    if (suits && (head.is_standard || head.spelling == SPELLED_OUT)) ARRAY_ADD(&calls, head);
    for (size_t index = name + 2; !head.is_method && index < head.closing; index++) {
        if (!is_call(source, index) || !read_call(source, index, kind, &nested)) continue;
        nested.is_nested = true;
        if (nested.is_standard) ARRAY_ADD(&calls, nested);
    }
    return calls;
}
