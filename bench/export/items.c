/* Finds where top-level items end, and what they declare. */
#include "export/items.h"

#include <string.h>

static const char ATTRIBUTES[] = "__attribute__ __attribute";
/* These are followed by parentheses that hold no parameters and no declarator. */
static const char WRAPPERS[] =
    "__attribute__ __attribute alignas _Alignas _Atomic LB_ATOMIC typeof __typeof __typeof__ asm "
    "__asm __asm__ static_assert _Static_assert _Pragma";

bool is_type_keyword(const char *word) {
    return is_one_of(word, "void char short int long float double signed unsigned bool _Bool "
                           "__int128 struct union enum");
}

static bool is_keyword(const char *word) {
    return is_type_keyword(word) ||
           is_one_of(word, "const volatile restrict __restrict __restrict__ static extern typedef "
                           "inline __inline __inline__ _Atomic _Thread_local thread_local __thread "
                           "_Noreturn noreturn __extension__");
}

const struct macro *macro_named(struct items items, const char *name) {
    for (size_t i = 0; i < items.macros.count; i++)
        if (strcmp(items.macros.at[i].name, name) == 0) return &items.macros.at[i];
    return NULL;
}

static struct macro macro_at(struct tokens directive) {
    struct macro macro = {word_at(directive, 2)};
    macro.takes_arguments = word_is(directive, 3, "(") && !*directive.at[3].before;
    size_t body = macro.takes_arguments ? closing_of(directive, 3) + 1 : 3;
    macro.parameters = tokens_part(directive, 4, body - 1);
    macro.body = tokens_part(directive, body, directive.count);
    return macro;
}

static size_t after_attributes(struct items items, struct tokens tokens, size_t index) {
    const struct macro *macro = macro_named(items, word_at(tokens, index));
    if (word_is(tokens, index, ATTRIBUTES) || (macro && macro->takes_arguments))
        return after_attributes(items, tokens, closing_of(tokens, index + 1) + 1);
    if (macro && (macro->body.count == 0 || mentions(items, macro->body, ATTRIBUTES)))
        return after_attributes(items, tokens, index + 1);
    return index;
}

static void mark_types(struct items items, struct tokens tokens) {
    for (size_t i = 0; i < tokens.count; i++) {
        if (!word_is(tokens, i, "struct union enum")) continue;
        size_t next = after_attributes(items, tokens, i + 1);
        if (word_is_name(tokens, next)) tokens.at[next++].is_tag = true;
        if (word_is(tokens, next, "{")) tokens.at[next].opens_type = word_at(tokens, i);
    }
}

static bool is_tag(struct tokens tokens, size_t index) {
    return index < tokens.count && tokens.at[index].is_tag;
}

static const char *type_opened_at(struct tokens tokens, size_t index) {
    return index < tokens.count && tokens.at[index].opens_type ? tokens.at[index].opens_type : "";
}

static void mark_members_in(struct tokens body) {
    for (size_t i = 0; i < body.count; i++) {
        if (word_is(body, i, "(") && word_is(body, i + 1, "*") && word_is_name(body, i + 2))
            body.at[i + 2].is_member = true;
        if (word_is(body, i, "( [ {"))
            i = closing_of(body, i);
        else if (word_is_name(body, i) && !is_tag(body, i) &&
                 (word_is(body, i + 1, "; , [ :") || word_is(body, i + 1, ATTRIBUTES)))
            body.at[i].is_member = true;
    }
}

static void mark_members(struct tokens tokens) {
    for (size_t i = 0; i + 1 < tokens.count; i++) {
        if (word_is(tokens, i, ". ->")) tokens.at[i + 1].is_member = true;
        if (word_is(tokens, i, "offsetof __builtin_offsetof")) {
            size_t member = next_outside_brackets(tokens, i + 2, ",") + 1;
            if (member < tokens.count) tokens.at[member].is_member = true;
        }
        if (is_one_of(type_opened_at(tokens, i), "struct union"))
            mark_members_in(tokens_part(tokens, i + 1, closing_of(tokens, i)));
    }
}

const char *name_at(struct items items, struct tokens tokens, size_t index) {
    if (!word_is_name(tokens, index) || is_directive(tokens, index - 1, word_at(tokens, index)))
        return NULL;
    const char *word = word_at(tokens, index);
    const struct macro *macro = macro_named(items, word);
    if (macro && (!macro->takes_arguments || word_is(tokens, index + 1, "("))) return word;
    if (tokens.at[index].is_member) return NULL;
    return is_tag(tokens, index) ? text("struct %s", word) : word;
}

static void add_tags_and_enumerators(struct item *item) {
    struct tokens tokens = item->tokens;
    for (size_t i = 0; i < tokens.count && tokens.at + i != item->body.at; i++) {
        const char *type = type_opened_at(tokens, i);
        if (*type && is_tag(tokens, i - 1))
            words_add(&item->names, text("struct %s", word_at(tokens, i - 1)));
        if (strcmp(type, "enum") != 0) continue;
        for (size_t at = i + 1, end = closing_of(tokens, i); at < end; at++)
            if (word_is_name(tokens, at) && !tokens.at[at].in_directive) {
                words_add(&item->names, word_at(tokens, at));
                at = next_outside_brackets(tokens, at, ",");
            }
    }
}

/* A declarator's name is its last one before its parameters, its length or its value. */
static size_t declarator_name(struct items items, struct tokens tokens, size_t start, size_t end) {
    size_t name = tokens.count;
    for (size_t i = start; i < end && !word_is(tokens, i, "= ["); i++) {
        if (tokens.at[i].in_directive) continue;
        const struct macro *macro = macro_named(items, word_at(tokens, i));
        bool wraps = word_is(tokens, i, WRAPPERS) || (macro && macro->takes_arguments);
        if (wraps && word_is(tokens, i + 1, "("))
            i = closing_of(tokens, i + 1);
        else if (word_is(tokens, i, "{"))
            i = closing_of(tokens, i);
        else if (word_is(tokens, i, "(") && !word_is(tokens, i + 1, "*"))
            break;
        else if (word_is_name(tokens, i) && !macro && !is_keyword(word_at(tokens, i)) &&
                 !is_tag(tokens, i))
            name = i;
    }
    return name;
}

static enum item_kind kind_of(struct items items, const struct item *item) {
    struct tokens tokens = item->tokens;
    if (item->declarators.count == 0) {
        if (item->names.count > 0) return ITEM_TYPE;
        return macro_named(items, word_at(tokens, 0)) || item->body.count ? ITEM_GENERATED
                                                                          : ITEM_OTHER;
    }
    size_t name = item->declarators.at[0];
    struct tokens specifiers = tokens_part(tokens, 0, name);
    if (item->body.count) return ITEM_FUNCTION;
    if (mentions(items, specifiers, "typedef")) return ITEM_TYPE;
    bool is_prototype = word_is(tokens, name + 1, "(");
    return is_prototype || mentions(items, specifiers, "extern") ? ITEM_DECLARATION : ITEM_VARIABLE;
}

static void find_names(struct items items, struct item *item) {
    struct tokens tokens = item->tokens;
    if (tokens.count == 3 && is_tag(tokens, 1)) {
        item->kind = ITEM_DECLARATION;
        words_add(&item->names, text("struct %s", word_at(tokens, 1)));
        return;
    }
    for (size_t start = 0, end = 0; start < tokens.count; start = end + 1) {
        end = next_outside_brackets(tokens, start, ", ;");
        size_t name = declarator_name(items, tokens, start, end);
        if (name == tokens.count) continue;
        ARRAY_ADD(&item->declarators, name);
        words_add(&item->names, word_at(tokens, name));
    }
    add_tags_and_enumerators(item);
    item->kind = kind_of(items, item);
}

static struct item directive_at(struct tokens tokens, size_t start) {
    struct item item = {ITEM_OTHER, tokens_part(tokens, start, directive_end(tokens, start))};
    if (!is_directive(tokens, start, "define undef")) return item;
    item.kind = ITEM_MACRO;
    words_add(&item.names, word_at(tokens, start + 2));
    return item;
}

static struct item item_at(struct items items, struct tokens tokens, size_t start) {
    if (tokens.at[start].starts_directive) return directive_at(tokens, start);
    const struct macro *macro = macro_named(items, word_at(tokens, start));
    if (macro && word_is(macro->body, macro->body.count - 1, "} ;")) {
        size_t last = macro->takes_arguments ? closing_of(tokens, start + 1) : start;
        return (struct item){ITEM_GENERATED, tokens_part(tokens, start, last + 1)};
    }
    struct item item = {0};
    size_t last = next_outside_brackets(tokens, start, "; = {");
    while (*type_opened_at(tokens, last))
        last = next_outside_brackets(tokens, closing_of(tokens, last) + 1, "; = {");
    if (word_is(tokens, last, "=")) last = next_outside_brackets(tokens, last, ";");
    if (word_is(tokens, last, "{")) {
        item.body = tokens_part(tokens, last, closing_of(tokens, last) + 1);
        last += item.body.count - 1;
    }
    item.tokens = tokens_part(tokens, start, last + 1);
    find_names(items, &item);
    return item;
}

struct items items_of(const char *source) {
    struct items items = {0};
    struct tokens tokens = tokens_of(source);
    for (size_t i = 0; i < tokens.count; i++)
        if (is_directive(tokens, i, "define"))
            ARRAY_ADD(&items.macros, macro_at(tokens_part(tokens, i, directive_end(tokens, i))));
    mark_types(items, tokens);
    mark_members(tokens);
    for (size_t i = 0; i < tokens.count; i += items.at[items.count - 1].tokens.count)
        ARRAY_ADD(&items, item_at(items, tokens, i));
    return items;
}

const char *items_text(struct items items) {
    struct text_buffer source;
    text_buffer_open(&source);
    for (size_t i = 0; i < items.count; i++) tokens_write(items.at[i].tokens, source.out);
    return text_buffer_close(&source);
}

void item_replace(struct item *item, const char *source) {
    struct token *first = item->tokens.at;
    *first = (struct token){TOKEN_END, first->before, source, first[item->tokens.count - 1].after};
    *item = (struct item){ITEM_OTHER, {first, 1}};
}

void item_remove(struct item *item) {
    item_replace(item, "");
    item->tokens.at->before = lasting_comments(item->tokens.at->before);
    item->tokens.at->after = "";
}

struct item *only_item_named(struct items items, enum item_kind kind, const char *name) {
    struct item *found = NULL;
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        if (item->kind != kind || !words_have(item->names, name)) continue;
        if (found) return NULL;
        found = item;
    }
    return found;
}

static bool mentions_through(struct items items, struct tokens tokens, const char *choices,
                             struct words *macros_seen) {
    for (size_t i = 0; i < tokens.count; i++) {
        const char *word = word_at(tokens, i);
        if (is_one_of(word, choices)) return true;
        if (!word_is_name(tokens, i) || !macro_named(items, word) || words_have(*macros_seen, word))
            continue;
        words_add(macros_seen, word);
        for (size_t m = 0; m < items.macros.count; m++)
            if (strcmp(items.macros.at[m].name, word) == 0 &&
                mentions_through(items, items.macros.at[m].body, choices, macros_seen))
                return true;
    }
    return false;
}

bool mentions(struct items items, struct tokens tokens, const char *choices) {
    struct words macros_seen = {0};
    return mentions_through(items, tokens, choices, &macros_seen);
}

bool item_is_static(struct items items, const struct item *item) {
    return item->declarators.count > 0 &&
           mentions(items, tokens_part(item->tokens, 0, item->declarators.at[0]), "static");
}
