/* Joins the files of a lock as a linker would: what is private to one file stays apart from its
 * namesake in another, and what they share appears once. */
#include "export/source.h"

#include "export/conditionals.h"
#include "export/includes.h"
#include "export/items.h"
#include "system/files.h"

#include <string.h>

static bool is_definition(const struct item *item) {
    return item->kind > ITEM_DECLARATION;
}

static bool has_linkage(struct items items, const struct item *item) {
    return item->kind >= ITEM_VARIABLE && !item_is_static(items, item);
}

/* Each file has its own copy of a static variable, even of one in a header that they share. */
static bool can_be_shared(struct items items, const struct item *item) {
    if (item->kind == ITEM_OTHER) return false;
    if (item->kind == ITEM_VARIABLE) return has_linkage(items, item);
    return has_linkage(items, item) || !mentions(items, item->body, "static");
}

static void rename_in(struct items items, const char *name, size_t file_number) {
    for (struct item *item = items.at; item < items.at + items.count; item++)
        for (size_t i = 0; i < item->tokens.count; i++) {
            const char *used = name_at(items, item->tokens, i);
            if (used && strcmp(used, name) == 0)
                item->tokens.at[i].text = text("%s_%zu", word_at(item->tokens, i), file_number);
        }
}

static const char *join(const char *earlier_source, const char *source, size_t file_number) {
    struct items earlier = items_of(earlier_source), items = items_of(source);
    struct words lines = {0}, defined = {0};
    for (const struct item *item = earlier.at; item < earlier.at + earlier.count; item++) {
        words_add(&lines, tokens_line(item->tokens));
        if (is_definition(item)) words_add_all(&defined, item->names);
    }
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        if (can_be_shared(items, item) && words_have(lines, tokens_line(item->tokens))) {
            if (strstr(earlier_source, item->tokens.at->before)) item->tokens.at->before = "";
            item_remove(item);
        } else if (is_definition(item) && !has_linkage(items, item)) {
            for (size_t i = 0; i < item->names.count; i++)
                if (words_have(defined, item->names.at[i]))
                    rename_in(items, item->names.at[i], file_number);
        }
    }
    return text("%s%s", earlier_source, items_text(items));
}

static void make_static(struct items items, struct item *item) {
    if (item_is_static(items, item)) return;
    for (size_t i = 0; i < item->declarators.at[0]; i++)
        if (word_is(item->tokens, i, "extern")) item->tokens.at[i].text = "";
    const char *first = item->tokens.at->text;
    item->tokens.at->text = text("static%s%s", *first ? " " : "", first);
}

/* C++ cannot announce a static variable, so its definition takes the announcement's place. */
static void move_definitions_to(struct items items, struct item *announcement) {
    struct words moved = {0};
    bool is_own = false;
    for (size_t i = 0; i < announcement->names.count; i++) {
        struct item *definition = only_item_named(items, ITEM_VARIABLE, announcement->names.at[i]);
        is_own |= definition != NULL;
        if (!definition || definition < announcement) continue;
        words_add(&moved, tokens_line(definition->tokens));
        item_remove(definition);
    }
    if (!is_own) return;
    struct words names = announcement->names;
    item_replace(announcement, words_join(moved, "\n"));
    if (moved.count) *announcement = (struct item){ITEM_VARIABLE, announcement->tokens, names};
}

static const char *without_linkage(const char *source) {
    struct items items = items_of(source);
    struct words functions = {0};
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        if (item->kind >= ITEM_VARIABLE) make_static(items, item);
        if (item->kind == ITEM_FUNCTION) words_add_all(&functions, item->names);
    }
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        if (item->kind != ITEM_DECLARATION) continue;
        if (words_have(functions, item->names.at[0]))
            make_static(items, item);
        else
            move_definitions_to(items, item);
    }
    return items_text(items);
}

static bool is_further_input(const char *flag) {
    const char *extension = strrchr(flag, '.');
    return *flag != '-' && extension && is_one_of(extension, ".c .cc .cpp .s .S .o .a .so");
}

/* An assertion may have an effect, so a program's NDEBUG must not decide whether it runs. */
static const char *with_own_assert(const char *source) {
    struct items items = items_of(source);
    if (macro_named(items, "assert")) return source;
    return text("\n#define assert(it) %s\n%s",
                macro_named(items, "NDEBUG")
                    ? "((void)0)"
                    : "((it) ? (void)0 : lb_stop(\"assertion failed: \" #it))",
                source);
}

/* The second look is at a copy in another folder, which has the forced headers in it already. */
static bool read_file(struct build_dir build_dir, const char *path, const char **source,
                      struct error *error) {
    if (!with_own_headers(&build_dir, path, source, error)) return false;
    const char *folder = text("%.*s.", (int)(basename(path) - path), path);
    struct words flags = words_of((const char *[]){"-iquote", folder, NULL});
    for (size_t i = 0; i < build_dir.flags.count; i++) {
        if (strcmp(build_dir.flags.at[i], "-include") == 0)
            i++;
        else
            words_add(&flags, build_dir.flags.at[i]);
    }
    build_dir.flags = flags;
    return settle_conditionals(&build_dir, "", source, error);
}

bool source_gather(const struct build_dir *build_dir, const struct lock_entry *entry,
                   const char **source, const char **opening, struct error *error) {
    struct build_dir for_one_file = *build_dir;
    struct words paths = {0};
    for_one_file.flags = (struct words){0};
    words_add(&paths, build_dir_source(build_dir, entry));
    for (size_t i = 0; i < build_dir->flags.count; i++) {
        const char *flag = build_dir->flags.at[i];
        if (!is_further_input(flag))
            words_add(&for_one_file.flags, flag);
        else if (text_ends_with(flag, ".c"))
            words_add(&paths, flag);
        else
            return fail(error, "%s is no C source, so it cannot go into a header", flag);
    }
    *source = "";
    for (size_t i = 0; i < paths.count; i++) {
        const char *one = NULL;
        if (!read_file(for_one_file, paths.at[i], &one, error)) return false;
        *source = join(*source, with_own_assert(one), i + 1);
    }
    *source = without_linkage(*source);
    *opening = text_trimmed(text("%s", tokens_of(file_text_or_empty(paths.at[0])).at->before));
    const char *found = strstr(*source, *opening);
    if (found) *source = text("%.*s%s", (int)(found - *source), *source, found + strlen(*opening));
    return true;
}
