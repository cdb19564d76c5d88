/* Finds the variables whose one assignment is made by every successful set-up, from the parameters
 * alone. Any variable that is not plainly such stays as it is. */
#include "export/constants.h"

#include "contenders/descriptor.h"
#include "export/items.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct folding {
    struct items items;
    const struct contender *contender;
    struct words functions_seen;
    struct words names, values; /* of the constants */
};

static const char *literal(int64_t value) {
    if (value == INT64_MIN) return "INT64_MIN";
    return text(value < 0 ? "(%" PRId64 "L)" : "%" PRId64 "L", value);
}

/* Replaces what follows "context->" at `*at`, and moves past it. Returns NULL for what varies. */
static const char *fixed_member(const struct folding *folding, struct tokens value, size_t *at) {
    const struct lb_lock *lock = &folding->contender->entry->lock;
    size_t member = *at + 2, index = strtoul(word_at(value, member + 2), NULL, 0);
    *at = member;
    if (word_is(value, member, "threads")) return lock->kind == LB_BARRIER ? NULL : "LB_THREADS";
    *at = member + 3;
    if (!word_is(value, member, "params") || !word_is(value, member + 3, "]") ||
        value.at[member + 2].kind != TOKEN_NUMBER || index >= param_count(lock))
        return NULL;
    return literal(folding->contender->params[index]);
}

static const char *constant_value(const struct folding *folding, struct tokens value,
                                  const char *context) {
    const char *constant = "";
    bool uses_context = false;
    for (size_t i = 0; i < value.count; i++) {
        const char *word = word_at(value, i), *space = i > 0 && *value.at[i].before ? " " : "";
        bool is_type = is_type_keyword(word) || word_is(value, i - 1, "enum") ||
                       (text_ends_with(word, "_t") && word_is(value, i + 1, ")"));
        if (strcmp(word, context) == 0 && word_is(value, i + 1, "->")) {
            word = fixed_member(folding, value, &i);
            uses_context = true;
        } else if (value.at[i].kind != TOKEN_NUMBER && !is_type &&
                   !is_one_of(word, "( ) + - * / % << >> & | ^ ~ ! < > <= >= == != && || ? : "
                                    "__builtin_clz")) {
            return NULL;
        }
        if (!word) return NULL;
        constant = text("%s%s%s", constant, space, word);
    }
    return uses_context ? constant : NULL;
}

static size_t count_writes(struct items items, const char *name) {
    size_t count = 0;
    for (const struct item *item = items.at; item < items.at + items.count; item++) {
        struct tokens tokens = item->tokens;
        for (size_t i = 0; i < tokens.count; i++) {
            if (!word_is(tokens, i, name) || tokens.at[i].is_member) continue;
            if (item->kind == ITEM_VARIABLE && !word_is(tokens, i - 1, "&")) continue;
            bool follows_value = word_is_name(tokens, i - 2) && !word_is(tokens, i - 2, "return");
            count += word_is(tokens, i + 1, "= += -= *= /= %= &= |= ^= <<= >>= ++ --") ||
                     word_is(tokens, i - 1, "++ --") ||
                     (word_is(tokens, i - 1, "&") && !follows_value);
        }
    }
    return count;
}

static bool is_plain_number(struct items items, const struct item *variable) {
    for (size_t i = 0; i < variable->tokens.count; i++)
        if (text_starts_with(word_at(variable->tokens, i), "atomic_")) return false;
    return word_is(variable->tokens, 0, "static") &&
           !mentions(items, variable->tokens,
                     "* [ ( { volatile _Atomic _Thread_local thread_local __thread");
}

static void fold_assignment(struct folding *folding, struct tokens statement, const char *context) {
    const char *name = word_at(statement, 0);
    const struct item *variable = only_item_named(folding->items, ITEM_VARIABLE, name);
    const char *value =
        constant_value(folding, tokens_part(statement, 2, statement.count - 1), context);
    if (!variable || !value || !is_plain_number(folding->items, variable) ||
        count_writes(folding->items, name) != 1)
        return;
    words_add(&folding->names, name);
    words_add(&folding->values, value);
    for (size_t i = 0; i < statement.count; i++)
        statement.at[i] = (struct token){TOKEN_END, "", "", ""};
}

/* A return of an errno value fails the set-up, so what follows it still runs in every good one. */
static bool may_skip_the_rest(struct items items, struct tokens statement) {
    for (size_t i = 0; i < statement.count; i++) {
        const char *next = word_at(statement, i + 1);
        bool fails = is_one_of(next, "ENOTSUP EINVAL ENOMEM") && word_is(statement, i + 2, ";");
        if (statement.at[i].in_directive ||
            (!fails && mentions(items, tokens_part(statement, i, i + 1), "return goto")))
            return true;
    }
    return false;
}

static void fold_function(struct folding *folding, const char *name) {
    const struct item *function = only_item_named(folding->items, ITEM_FUNCTION, name);
    if (!function || words_have(folding->functions_seen, name)) return;
    words_add(&folding->functions_seen, name);
    struct tokens body = function->body;
    size_t last_parameter = closing_of(function->tokens, function->declarators.at[0] + 1) - 1;
    const char *context = word_at(function->tokens, last_parameter);
    if (!word_is(function->tokens, last_parameter - 2, "lb_context")) return;
    for (size_t start = 1, end = 0; start + 1 < body.count; start = end + 1) {
        end = next_outside_brackets(body, start, "; {");
        if (word_is(body, end, "{")) end = closing_of(body, end);
        struct tokens statement = tokens_part(body, start, end + 1);
        size_t callee = word_is(statement, 0, "return") ? 1 : 0;
        bool may_skip = may_skip_the_rest(folding->items, statement);
        if (word_is(statement, 1, "=") && !may_skip)
            fold_assignment(folding, statement, context);
        else if (word_is(statement, callee + 1, "(") &&
                 closing_of(statement, callee + 1) + 2 == statement.count &&
                 word_is(statement, statement.count - 3, context))
            fold_function(folding, word_at(statement, callee));
        if (may_skip) return;
    }
}

/* Each variable of the declaration gets a line of its own, since only some may be constant. */
static void redeclare(const struct folding *folding, struct item *item) {
    struct tokens tokens = item->tokens;
    const char *type = tokens_line(tokens_part(tokens, 0, item->declarators.at[0]));
    struct words lines = {0};
    bool has_constant = false;
    for (size_t i = 0; i < item->declarators.count; i++) {
        size_t start = item->declarators.at[i], end = next_outside_brackets(tokens, start, ", ;");
        const char *line = text("%s %s;", type, tokens_line(tokens_part(tokens, start, end)));
        for (size_t k = 0; k < folding->names.count; k++) {
            if (!word_is(tokens, start, folding->names.at[k])) continue;
            has_constant = true;
            line = text("static const%s %s = %s;", type + strlen("static"), folding->names.at[k],
                        folding->values.at[k]);
        }
        words_add(&lines, line);
    }
    if (has_constant) item_replace(item, words_join(lines, "\n"));
}

const char *with_constant_parameters(const char *source, const struct contender *contender) {
    struct folding folding = {items_of(source), contender};
    const struct macro *init = macro_named(folding.items, "LB_INIT");
    if (init && init->body.count == 1) fold_function(&folding, word_at(init->body, 0));
    for (size_t i = 0; i < folding.items.count; i++)
        if (folding.items.at[i].kind == ITEM_VARIABLE) redeclare(&folding, &folding.items.at[i]);
    return items_text(folding.items);
}
