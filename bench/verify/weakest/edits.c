/* Replaces and adds orders, and removes and adds fences. What it is unsure of, it leaves. */
#include "verify/weakest/edits.h"

#include <stdlib.h>

struct editor {
    const struct source *source;
    enum operation_kind kind;
    bool is_cpp;
    struct edits edits;
};

static size_t start_of(const struct source *source, size_t token) {
    return source->tokens.at[token].offset;
}

static size_t end_of(const struct source *source, size_t token) {
    return start_of(source, token) + strlen(source->tokens.at[token].text);
}

static void replace(struct editor *editor, size_t start, size_t end, const char *with) {
    ARRAY_ADD(&editor->edits, (struct edit){editor->source, start, end, with});
}

static void insert(struct editor *editor, size_t offset, const char *with) {
    replace(editor, offset, offset, with);
}

/* Returns the order in the style of the call, with any namespace. */
static const char *whole_literal(const struct editor *editor, const struct source_call *call,
                                 enum order order) {
    const struct source *source = editor->source;
    if (call->literal_count == 0)
        return text("%s%s", editor->is_cpp ? "std::" : "",
                    order_spelled_like("memory_order_", order));
    size_t last = call->literals[0],
           start = start_of(source, qualified_start(source->tokens, last));
    return text("%.*s%s", (int)(start_of(source, last) - start), source->text + start,
                order_spelled_like(word_at(source->tokens, last), order));
}

static void edit_orders(struct editor *editor, const struct source_call *call,
                        struct orders orders) {
    const struct source *source = editor->source;
    enum order each[] = {orders.order, orders.failure_order};
    struct words added = {0};
    for (unsigned i = 0; i < (editor->kind == OP_SWAP ? 2 : 1); i++)
        if (i < call->literal_count)
            replace(editor, start_of(source, call->literals[i]), end_of(source, call->literals[i]),
                    order_spelled_like(word_at(source->tokens, call->literals[i]), each[i]));
        else
            words_add(&added, whole_literal(editor, call, each[i]));
    if (added.count == 0) return;
    if (!call->is_method) insert(editor, end_of(source, call->name), "_explicit");
    insert(editor, start_of(source, call->closing),
           text("%s%s", call->closing == call->name + 2 ? "" : ", ", words_join(added, ", ")));
}

static size_t line_start(const struct source *source, size_t token) {
    return start_of(source, token) - (source->tokens.at[token].column - 1);
}

/* The semicolons of a `for` and the braces of an argument end none. */
static bool ends_statement(const struct source *source, size_t token) {
    struct tokens tokens = source->tokens;
    if (token >= tokens.count) return true;
    if (!word_is(tokens, token, "; { }")) return false;
    size_t last = word_is(tokens, token, "{") ? closing_of(tokens, token) : token;
    return !word_is(tokens, next_outside_brackets(tokens, last + 1, ""), ")");
}

/* Only a statement of its own can go. One that has its line to itself takes the line along. */
static bool remove_fence(struct editor *editor, const struct source_call *call) {
    const struct source *source = editor->source;
    size_t first = qualified_start(source->tokens, call->name), last = call->closing + 1;
    if (!call->is_standard || !ends_statement(source, first - 1) ||
        !word_is(source->tokens, last, ";"))
        return false;
    size_t start = start_of(source, first), end = end_of(source, last);
    size_t indent = line_start(source, first);
    end += strspn(source->text + end, " \t");
    size_t rest = strspn(source->text + end, "\r");
    if (source->text[end + rest] == '\n') {
        while (start > indent && strchr(" \t", source->text[start - 1])) start--;
        if (start == indent) end += rest + 1;
    }
    replace(editor, start, end, "");
    return true;
}

static size_t statement_end(const struct source *source, size_t token) {
    while (!ends_statement(source, token)) token++;
    return word_is(source->tokens, token, "{") ? closing_of(source->tokens, token) : token;
}

/* The fence goes beside the whole statement, which need not be the same as beside the call. The
 * search of the patched source judges that. */
static bool add_fence(struct editor *editor, const struct source_call *call, enum order order,
                      bool is_after) {
    const struct source *source = editor->source;
    if (order == ORDER_RELAXED) return true;
    size_t first = call->name, last = statement_end(source, call->closing);
    while (!ends_statement(source, first - 1)) first--;
    if (last >= source->tokens.count || word_is(source->tokens, first, "else") ||
        (is_after &&
         (word_is(source->tokens, first, "return") || word_is(source->tokens, last + 1, "else"))))
        return false;
    const char *literal = whole_literal(editor, call, order);
    const char *fence = text("%satomic_thread_fence(%s);",
                             *literal == '_'  ? "__"
                             : editor->is_cpp ? "std::"
                                              : "",
                             literal);
    const char *line = source->text + line_start(source, first);
    const char *new_line = text("\n%.*s", (int)strspn(line, " \t"), line);
    if (is_after)
        insert(editor, end_of(source, last), text("%s%s", new_line, fence));
    else
        insert(editor, start_of(source, first), text("%s%s", fence, new_line));
    return true;
}

static struct source_calls calls_of(struct site_place place) {
    return calls_at(place.source->tokens, place.line, place.column, place.kind);
}

/* A nested call is the site's unless the compiler gave it a place of its own. Any other that two
 * places have is a wrapper, whose one order goes to several operations. */
static bool is_claimed(const struct order_sites *sites, struct site_place own,
                       const struct source_call *call) {
    for (size_t i = 0; i < sites->compiled.count; i++) {
        struct site_place other = sites->compiled.at[i];
        if (other.source != own.source || places_are_same(other, own)) continue;
        struct source_calls calls = calls_of(other);
        if (calls.count > 0 && calls.at[0].name == call->name && !calls.at[0].is_nested)
            return true;
    }
    return false;
}

static bool edit_call(struct editor *editor, const struct source_call *call, strength change,
                      struct orders orders) {
    bool is_removed =
        editor->kind == OP_FENCE && orders.order == ORDER_RELAXED && remove_fence(editor, call);
    if (change & ~ADDED_FENCES && !is_removed) edit_orders(editor, call, orders);
    return add_fence(editor, call, orders.fence_before, false) &&
           add_fence(editor, call, orders.fence_after, true);
}

const char *edit_site(const struct order_sites *sites, size_t index, strength change, bool is_cpp,
                      struct edits *edits) {
    const struct order_site *site = &sites->at[index];
    struct editor editor = {site->place.source, site->place.kind, is_cpp};
    struct source_calls calls = calls_of(site->place);
    for (const struct source_call *call = calls.at; call < calls.at + calls.count; call++) {
        if (call->spelling == SPELLED_ELSEWHERE || call->order != site->written.order ||
            call->failure_order != site->written.failure_order)
            continue;
        if (is_claimed(sites, site->place, call)) {
            if (call->is_nested) continue;
            return "its order also goes to another operation";
        }
        if (!edit_call(&editor, call, change, site_orders(site, change)))
            return "its statement has no place for the fence";
    }
    if (editor.edits.count == 0) return "its order is not spelled there";
    for (size_t i = 0; i < editor.edits.count; i++) ARRAY_ADD(edits, editor.edits.at[i]);
    return NULL;
}

static int compare_edits(const void *left, const void *right) {
    const struct edit *a = left, *b = right;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

const char *edited_text(const struct source *source, struct edits edits) {
    struct text_buffer buffer;
    size_t done = 0;
    qsort(edits.at, edits.count, sizeof *edits.at, compare_edits);
    text_buffer_open(&buffer);
    for (const struct edit *edit = edits.at; edit < edits.at + edits.count; edit++) {
        if (edit->source != source || edit->start < done) continue;
        fprintf(buffer.out, "%.*s%s", (int)(edit->start - done), source->text + done, edit->text);
        done = edit->end;
    }
    fputs(source->text + done, buffer.out);
    return text_buffer_close(&buffer);
}
