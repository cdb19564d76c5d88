/* Guesses from declarations which values are void pointers and which places are enums. */
#include "export/conversions.h"

#include "export/items.h"

#include <string.h>

static const char ALLOCATORS[] = "malloc calloc realloc aligned_alloc memalign mmap memset memcpy "
                                 "pthread_getspecific tss_get __builtin_assume_aligned";
/* These are followed by a parenthesis, but take any pointer as it is. */
static const char TAKE_ANY[] = "if while for switch return sizeof assert syscall printf fprintf "
                               "snprintf free memset memcpy __typeof__ __asm__ volatile";

/* A function counts by what it returns. A member's name starts with a dot. */
struct types {
    struct words void_pointers, enums;
    struct words void_typedefs, enum_typedefs;
};

static const char *key_at(struct tokens tokens, size_t index) {
    if (!word_is_name(tokens, index)) return "";
    return text("%s%s", tokens.at[index].is_member ? "." : "", word_at(tokens, index));
}

static size_t after_qualifiers(struct tokens tokens, size_t index) {
    while (word_is(tokens, index, "const volatile __restrict __restrict__")) index++;
    return index;
}

/* These return the index after such a type, or 0 if none starts here. */
static size_t after_void_pointer(const struct types *types, struct tokens tokens, size_t index) {
    size_t next = after_qualifiers(tokens, index + 1);
    if (!words_have(types->void_typedefs, word_at(tokens, index)) &&
        !(word_is(tokens, index, "void") && word_is(tokens, next, "*")))
        return 0;
    while (word_is(tokens, next, "*")) next = after_qualifiers(tokens, next + 1);
    return next + (word_is(tokens, index - 2, "LB_ATOMIC") && word_is(tokens, next, ")"));
}

static size_t after_enum(const struct types *types, struct tokens tokens, size_t index) {
    if (words_have(types->enum_typedefs, word_at(tokens, index))) return index + 1;
    if (!word_is(tokens, index, "enum")) return 0;
    size_t next = index + 1 + word_is_name(tokens, index + 1);
    return word_is(tokens, next, "{") ? closing_of(tokens, next) + 1 : next;
}

static void add_declared(struct types *types, struct tokens tokens) {
    bool is_typedef = word_is(tokens, 0, "typedef");
    for (size_t i = 0; i < tokens.count; i++) {
        size_t pointer = after_void_pointer(types, tokens, i),
               number = after_enum(types, tokens, i);
        size_t name = pointer ? pointer : number;
        if (!name || !word_is_name(tokens, name)) continue;
        bool names_type =
            is_typedef && !tokens.at[name].is_member && word_is(tokens, name + 1, ";");
        if (names_type)
            words_add(pointer ? &types->void_typedefs : &types->enum_typedefs,
                      key_at(tokens, name));
        else
            words_add(pointer ? &types->void_pointers : &types->enums, key_at(tokens, name));
    }
}

/* Returns the last name of an expression such as a->b[i] or *f(x), and the count for any other. */
static size_t last_name(struct tokens value) {
    size_t name = value.count, i = word_is(value, 0, "*");
    if (word_is_name(value, i))
        name = i++;
    else if (word_is(value, i, "("))
        i = closing_of(value, i) + 1;
    while (i < value.count) {
        if (word_is(value, i, "( [")) {
            i = closing_of(value, i) + 1;
        } else if (word_is(value, i, ". ->")) {
            name = i + 1;
            i += 2;
        } else {
            return value.count;
        }
    }
    return name;
}

static bool is_atomic_call(const char *name) {
    return text_starts_with(name, "atomic_") || text_starts_with(name, "__atomic_") ||
           text_starts_with(name, "__sync_");
}

static bool may_be_void_pointer(const struct types *types, struct tokens value) {
    size_t choice = next_outside_brackets(value, 0, "?");
    if (choice < value.count) {
        size_t colon = next_outside_brackets(value, choice, ":");
        return may_be_void_pointer(types, tokens_part(value, choice + 1, colon)) ||
               may_be_void_pointer(types, tokens_part(value, colon + 1, value.count));
    }
    if (word_is(value, 0, "(") && word_is(value, after_qualifiers(value, 1), "void") &&
        word_is(value, after_qualifiers(value, 1) + 2, ")"))
        return true;
    const char *name = key_at(value, last_name(value));
    if (is_atomic_call(name) && word_is(value, 1, "(") && !strstr(name, "compare_exchange") &&
        !strstr(name, "store")) {
        size_t start = word_is(value, 2, "&") ? 3 : 2;
        return may_be_void_pointer(
            types, tokens_part(value, start, next_outside_brackets(value, start, ",")));
    }
    return words_have(types->void_pointers, name) || is_one_of(name, ALLOCATORS);
}

enum place { TAKES_OTHER, TAKES_ANY_POINTER, TAKES_ENUM };

static enum place place_named(const struct types *types, const char *key) {
    if (words_have(types->enums, key)) return TAKES_ENUM;
    return words_have(types->void_pointers, key) ? TAKES_ANY_POINTER : TAKES_OTHER;
}

static enum place parameter_of(struct items items, const struct types *types, const char *callee,
                               size_t position) {
    const struct item *function = only_item_named(items, ITEM_FUNCTION, callee);
    if (!function) return TAKES_OTHER;
    struct tokens tokens = function->tokens;
    size_t start = function->declarators.at[0] + 2;
    for (; position > 0; position--) start = next_outside_brackets(tokens, start, ",") + 1;
    start = after_qualifiers(tokens, start);
    if (after_enum(types, tokens, start)) return TAKES_ENUM;
    size_t name = after_void_pointer(types, tokens, start);
    return name && !word_is(tokens, name - 2, "*") ? TAKES_ANY_POINTER : TAKES_OTHER;
}

/* Returns where the value ends. */
static size_t convert_at(const struct types *types, struct tokens tokens, size_t start,
                         enum place place) {
    size_t end = next_outside_brackets(tokens, start, ", ;");
    struct tokens value = tokens_part(tokens, start, end);
    if (value.count == 0 || word_is(value, 0, "{") || place == TAKES_ANY_POINTER) return end;
    bool is_cast = word_is(value, 0, "(") && after_enum(types, value, 1);
    bool is_address = word_is(value, 0, "& NULL");
    if (place == TAKES_ENUM ? is_cast || is_address : !may_be_void_pointer(types, value))
        return end;
    value.at->before = text("%slb_convert(", value.at->before);
    value.at[value.count - 1].after = text(")%s", value.at[value.count - 1].after);
    return end;
}

static void convert_list(struct items items, const struct types *types, struct tokens tokens,
                         size_t bracket, const char *callee) {
    size_t start = bracket + 1;
    for (size_t position = 0;; position++) {
        size_t end = convert_at(types, tokens, start, parameter_of(items, types, callee, position));
        if (!word_is(tokens, end, ",")) return;
        start = end + 1;
    }
}

static bool opens_values(struct tokens tokens, size_t brace) {
    size_t end = next_outside_brackets(tokens, brace + 1, ";");
    return word_is(tokens, brace, "{") && word_is(tokens, brace - 1, "= ) , {") &&
           word_is(tokens, end, "}");
}

static void convert_in(struct items items, struct types types, const struct item *function) {
    struct tokens body = function->body;
    enum place result = place_named(&types, function->names.at[0]);
    add_declared(&types, function->tokens);
    for (size_t i = 0; i < body.count; i++) {
        const char *callee = word_at(body, i - 1);
        if (body.at[i].in_directive) continue;
        if (word_is(body, i, "return")) convert_at(&types, body, i + 1, result);
        if (word_is(body, i, "=")) {
            enum place place = place_named(&types, key_at(body, i - 1));
            bool is_pointer_to_pointer = word_is(body, i - 2, "*") && word_is(body, i - 3, "*");
            convert_at(&types, body, i + 1, is_pointer_to_pointer ? TAKES_OTHER : place);
        }
        if (opens_values(body, i)) convert_list(items, &types, body, i, "");
        if (word_is(body, i, "(") && word_is_name(body, i - 1) && !is_one_of(callee, TAKE_ANY) &&
            !macro_named(items, callee) &&
            (!text_starts_with(callee, "__") || is_atomic_call(callee)))
            convert_list(items, &types, body, i, callee);
    }
}

const char *with_explicit_conversions(const char *source) {
    struct items items = items_of(source);
    struct types types = {0};
    for (const struct item *item = items.at; item < items.at + items.count; item++) {
        bool has_parameters = item->kind == ITEM_FUNCTION ||
                              (item->kind == ITEM_DECLARATION && item->declarators.count > 0);
        size_t end = has_parameters ? item->declarators.at[0] + 1 : item->tokens.count;
        if (item->kind != ITEM_MACRO) add_declared(&types, tokens_part(item->tokens, 0, end));
    }
    for (const struct item *item = items.at; item < items.at + items.count; item++)
        if (item->kind == ITEM_FUNCTION) convert_in(items, types, item);
    return items_text(items);
}
