/* Follows the names that items use, and removes the items that none leads to. */
#include "export/unused.h"

#include "system/memory.h"

static bool acts_unnamed(struct items items, const struct item *item) {
    struct tokens head = tokens_part(item->tokens, 0, item->tokens.count - item->body.count);
    return item->names.count == 0 ||
           (item->kind != ITEM_MACRO &&
            mentions(items, head, "constructor destructor __constructor__ __destructor__"));
}

/* A macro may paste a name together, so any name that starts or ends in one of its pieces counts as
 * used. */
struct uses {
    struct words names, starts, ends;
};

static bool is_used(const struct uses *uses, const struct item *item) {
    for (size_t i = 0; i < item->names.count; i++) {
        const char *name = item->names.at[i];
        if (words_have(uses->names, name)) return true;
        for (size_t piece = 0; piece < uses->starts.count; piece++)
            if (text_starts_with(name, uses->starts.at[piece])) return true;
        for (size_t piece = 0; piece < uses->ends.count; piece++)
            if (text_ends_with(name, uses->ends.at[piece])) return true;
    }
    return false;
}

static void add_uses(struct items items, struct tokens tokens, struct uses *uses) {
    for (size_t i = 0; i < tokens.count; i++) {
        const char *name = name_at(items, tokens, i);
        if (!name) continue;
        words_add_once(&uses->names, name);
        if (word_is(tokens, i + 1, "##")) words_add_once(&uses->starts, name);
        if (word_is(tokens, i - 1, "##")) words_add_once(&uses->ends, name);
    }
}

static void remove_empty_conditionals(struct items items) {
    for (size_t last = 0; last < items.count; last++) {
        if (!is_directive(items.at[last].tokens, 0, "endif")) continue;
        size_t first = last - 1;
        while (first < last && (!*word_at(items.at[first].tokens, 0) ||
                                is_directive(items.at[first].tokens, 0, "elif else")))
            first--;
        if (first > last || !is_directive(items.at[first].tokens, 0, "if ifdef ifndef")) continue;
        for (; first <= last; first++)
            if (*word_at(items.at[first].tokens, 0)) item_remove(&items.at[first]);
    }
}

void remove_unused(struct items items, bool (*is_root)(const struct item *item)) {
    bool *is_kept = pool_alloc(items.count, sizeof *is_kept);
    struct uses uses = {0};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = items.count; i-- > 0;) {
            const struct item *item = &items.at[i];
            if (is_kept[i] || !(is_root(item) || acts_unnamed(items, item) || is_used(&uses, item)))
                continue;
            is_kept[i] = has_grown = true;
            add_uses(items, item->tokens, &uses);
        }
    }
    for (size_t i = 0; i < items.count; i++)
        if (!is_kept[i]) item_remove(&items.at[i]);
    remove_empty_conditionals(items);
}
