/* Renames tokens, and leaves alone those that only look like a defined name. */
#include "export/prefix.h"

#include "export/items.h"
#include "system/memory.h"

#include <ctype.h>
#include <string.h>

bool prefix_check(const char *prefix, struct error *error) {
    if (isalpha((unsigned char)*prefix) && is_label(prefix) && !strpbrk(prefix, ".+-")) return true;
    return fail(error, "--prefix is a letter and then up to 63 letters, digits and _, not '%s'",
                prefix);
}

static bool is_of_lockbench(const char *word) {
    return text_starts_with(word, "lb_") || text_starts_with(word, "LB_");
}

static const char *private_name(const char *prefix, const char *word) {
    return text("%s_%s_", prefix, word);
}

static bool is_pasted(struct tokens tokens, size_t index) {
    return word_is(tokens, index - 1, "##") || word_is(tokens, index + 1, "##");
}

static bool pastes_parameter(const struct macro *macro, size_t position) {
    const char *parameter = word_at(macro->parameters, 2 * position);
    for (size_t i = 0; i < macro->body.count; i++)
        if (word_is(macro->body, i, parameter) && is_pasted(macro->body, i)) return true;
    return false;
}

/* Marks the names that stand for no declaration: those of attributes and of an assembler's
 * operands, and the pieces that a macro pastes together. */
static void mark_other_names(struct items items, struct tokens tokens, bool *is_other) {
    for (size_t i = 0; i + 2 < tokens.count; i++) {
        const struct macro *macro = macro_named(items, word_at(tokens, i));
        bool is_attribute = word_is(tokens, i, "__attribute__ __attribute");
        if (word_is(tokens, i, "[") && word_is(tokens, i + 2, "]") && i + 3 < tokens.count &&
            tokens.at[i + 3].kind == TOKEN_STRING)
            is_other[i + 1] = true;
        if (!(is_attribute || (macro && macro->takes_arguments)) || !word_is(tokens, i + 1, "(") ||
            is_directive(tokens, i - 2, "define"))
            continue;
        for (size_t at = i + 2 + is_attribute, position = 0; at < tokens.count; at++, position++) {
            is_other[at] |= is_attribute ? !macro_named(items, word_at(tokens, at))
                                         : pastes_parameter(macro, position);
            at = next_outside_brackets(tokens, at, ",");
            if (!word_is(tokens, at, ",")) break;
        }
    }
}

static struct words defined_names(struct items items) {
    struct words names = {0};
    for (const struct item *item = items.at; item < items.at + items.count; item++)
        if (item->kind > ITEM_MACRO) words_add_all(&names, item->names);
    for (size_t i = 0; i < items.macros.count; i++)
        if (!text_starts_with(items.macros.at[i].name, "__has_"))
            words_add(&names, items.macros.at[i].name);
    return names;
}

const char *source_with_prefix(const char *source, const char *prefix) {
    struct items items = items_of(source), renamed = items_of(source);
    struct words defined = defined_names(items);
    for (size_t k = 0; k < items.count; k++) {
        struct tokens tokens = items.at[k].tokens;
        if (is_directive(tokens, 0, "error warning pragma include")) continue;
        bool *is_other = pool_alloc(tokens.count, sizeof *is_other);
        mark_other_names(items, tokens, is_other);
        for (size_t i = 0; i < tokens.count; i++) {
            const char *name = name_at(items, tokens, i), *word = word_at(tokens, i);
            if (!is_other[i] && !is_pasted(tokens, i) &&
                (is_of_lockbench(word) || (name && words_have(defined, name))))
                renamed.at[k].tokens.at[i].text = private_name(prefix, word);
        }
    }
    return items_text(renamed);
}

const char *own_code_with_prefix(const char *code, const char *prefix) {
    struct tokens tokens = tokens_of(code);
    for (struct token *token = tokens.at; token < tokens.at + tokens.count; token++) {
        const char *place = strstr(token->text, "PREFIX");
        if (place)
            token->text = text("%.*s%s%s", (int)(place - token->text), token->text, prefix,
                               place + strlen("PREFIX"));
        else if (is_of_lockbench(token->text))
            token->text = private_name(prefix, token->text);
    }
    return items_text((struct items){&(struct item){.tokens = tokens}, 1});
}
