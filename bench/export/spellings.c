/* Replaces keywords, atomic types and alignments. */
#include "export/spellings.h"

#include "export/items.h"

static const char *const SPELLINGS[][2] = {
    {"_Alignof alignof", "__alignof__"},
    {"_Bool", "bool"},
    {"_Noreturn", "__attribute__((__noreturn__))"},
    {"_Static_assert", "static_assert"},
    {"_Thread_local thread_local", "__thread"},
    {"asm", "__asm__"},
    {"register", ""},
    {"restrict", "__restrict"},
    {"typeof", "__typeof__"},
};

static const char ONLY_CPP_KEYWORDS[] =
    "catch class concept constexpr decltype delete explicit export friend mutable namespace new "
    "noexcept operator private protected public requires template this throw try typeid typename "
    "using virtual";

static bool is_type_name(struct items items, struct tokens tokens, size_t index) {
    const char *word = word_at(tokens, index);
    return is_type_keyword(word) || text_ends_with(word, "_t") ||
           text_starts_with(word, "atomic_") ||
           (only_item_named(items, ITEM_TYPE, word) &&
            only_item_named(items, ITEM_TYPE, word)->declarators.count);
}

/* C++ takes alignas only at the start of a declaration, and an attribute anywhere. */
static void respell_alignment(struct items items, struct tokens tokens, size_t index) {
    bool is_of_type = is_type_name(items, tokens, index + 2);
    tokens.at[closing_of(tokens, index + 1)].text = is_of_type ? "))))" : ")))";
    tokens.at[index].text =
        is_of_type ? "__attribute__((aligned(__alignof__" : "__attribute__((aligned";
}

static bool is_part_of_type(struct tokens tokens, size_t index) {
    return word_is(tokens, index, "*") ||
           (word_is_name(tokens, index) && !tokens.at[index].in_directive &&
            !word_is(tokens, index,
                     "static extern typedef const volatile _Thread_local "
                     "thread_local __thread inline"));
}

/* As a qualifier, _Atomic stands before its type or after it. */
static void respell_atomic(struct tokens tokens, size_t index) {
    struct token *keyword = &tokens.at[index];
    if (word_is(tokens, index + 1, "(")) {
        keyword->text = "LB_ATOMIC";
        return;
    }
    size_t first = index, last = index + 1;
    while (is_part_of_type(tokens, first - 1)) first--;
    if (first < index) {
        tokens.at[first].before = text("%sLB_ATOMIC(", tokens.at[first].before);
        *keyword = (struct token){TOKEN_MARK, "", ")", keyword->after};
        return;
    }
    if (word_is(tokens, last, "struct union enum"))
        last++;
    else
        while (is_type_keyword(word_at(tokens, last + 1))) last++;
    if (last >= tokens.count) return;
    keyword->text = "LB_ATOMIC(";
    keyword[1].before = "";
    tokens.at[last].after = text(")%s", tokens.at[last].after);
}

const char *with_common_spellings(const char *source) {
    struct items items = items_of(source);
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        struct tokens tokens = item->tokens;
        for (size_t i = 0; i < tokens.count; i++)
            if (word_is(tokens, i, "_Atomic")) respell_atomic(tokens, i);
        for (size_t i = 0; i < tokens.count; i++) {
            if (word_is(tokens, i, "alignas _Alignas")) respell_alignment(items, tokens, i);
            if (word_is(tokens, i, "noreturn") && !word_is(tokens, i - 1, "( ,"))
                tokens.at[i].text = "_Noreturn";
            if (word_is(tokens, i, ONLY_CPP_KEYWORDS))
                tokens.at[i].text = text("%s_", tokens.at[i].text);
            for (size_t k = 0; k < sizeof SPELLINGS / sizeof *SPELLINGS; k++)
                if (word_is(tokens, i, SPELLINGS[k][0])) tokens.at[i].text = SPELLINGS[k][1];
        }
    }
    return items_text(items);
}
