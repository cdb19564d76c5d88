/* Reads the members of LOCKBENCH_LOCK(...) as they are written. */
#include "export/members.h"

#include "export/unused.h"

#include <ctype.h>
#include <string.h>

/* Each line reads "member=value". */
static bool read_members(struct items items, struct tokens list, struct words *members,
                         struct error *error) {
    for (size_t start = 0, end = 0; start < list.count; start = end + 1) {
        end = next_outside_brackets(list, start, ",");
        struct tokens member = tokens_part(list, start, end);
        const struct macro *macro = macro_named(items, word_at(member, 0));
        if (mentions((struct items){0}, member, "#"))
            return fail(error, "its descriptor depends on the platform");
        if (word_is(member, 0, ".") && word_is(member, 2, "=")) {
            struct tokens value = tokens_part(member, 3, member.count);
            words_add(members, text(value.count > 1 ? "%s=(%s)" : "%s=%s", word_at(member, 1),
                                    tokens_line(value)));
        } else if (!macro || member.count > 1) {
            return fail(error, "its descriptor has '%s' where export needs .member = value",
                        tokens_line(member));
        } else if (!read_members(items, macro->body, members, error)) {
            return false;
        }
    }
    return true;
}

/* Returns the bracket that opens the members, or 0 for any other item. */
static size_t members_start(struct items items, const struct item *item) {
    if (word_is(item->tokens, 0, "LOCKBENCH_LOCK LOCKBENCH_BARRIER")) return 1;
    if (item->kind != ITEM_VARIABLE) return 0;
    size_t name = item->declarators.at[0];
    bool is_descriptor = word_is(item->tokens, name - 1, "lb_lock") &&
                         word_is(item->tokens, name + 2, "{") &&
                         mentions(items, tokens_part(item->tokens, 0, name), "const");
    return is_descriptor ? name + 2 : 0;
}

static bool take_descriptor(struct items items, struct words *members, struct error *error) {
    size_t count = 0;
    for (struct item *item = items.at; item < items.at + items.count; item++) {
        size_t start = members_start(items, item);
        if (start == 0) continue;
        count++;
        struct tokens list = tokens_part(item->tokens, start + 1, closing_of(item->tokens, start));
        if (!read_members(items, list, members, error)) return false;
        item_remove(item);
    }
    return count == 1 || fail(error, "its source must have one LOCKBENCH_LOCK(...) or "
                                     "LOCKBENCH_BARRIER(...), outside any macro");
}

static const char *value_of(struct words members, const char *name) {
    const char *start = text("%s=", name), *value = NULL;
    for (size_t i = 0; i < members.count; i++)
        if (text_starts_with(members.at[i], start)) value = members.at[i] + strlen(start);
    return value;
}

static const char *macro_for(const char *member) {
    char *name = text("LB_%s", member);
    for (char *at = name; *at; at++) *at = (char)toupper((unsigned char)*at);
    return name;
}

struct member {
    const char *name;
    bool is_set;
};
#define MEMBER(name)                                                                               \
    { #name, lock->name != 0 }

static bool define_macros(const struct lb_lock *lock, struct words members, struct words *macros,
                          struct words *lines, struct error *error) {
    const struct member all[] = {MEMBER(size),
                                 MEMBER(thread_size),
                                 MEMBER(size_per_thread),
                                 MEMBER(numa_size),
                                 MEMBER(condition_size),
                                 MEMBER(init),
                                 MEMBER(destroy),
                                 MEMBER(thread_init),
                                 MEMBER(thread_destroy),
                                 MEMBER(acquire),
                                 MEMBER(release),
                                 MEMBER(try_acquire),
                                 MEMBER(acquire_until),
                                 MEMBER(release_n),
                                 MEMBER(acquire_shared),
                                 MEMBER(release_shared),
                                 MEMBER(try_acquire_shared),
                                 MEMBER(read_begin),
                                 MEMBER(read_retry),
                                 MEMBER(execute),
                                 MEMBER(wait),
                                 MEMBER(condition_init),
                                 MEMBER(condition_destroy),
                                 MEMBER(condition_wait),
                                 MEMBER(condition_wait_until),
                                 MEMBER(condition_signal),
                                 MEMBER(condition_broadcast),
                                 {0}};
    for (const struct member *member = all; member->name; member++) {
        const char *value = value_of(members, member->name);
        if (member->is_set && !value)
            return fail(error, "its .%s is not set in its descriptor's text", member->name);
        if (!member->is_set && !strstr(member->name, "size")) continue;
        words_add(macros, macro_for(member->name));
        words_add(lines, text("#define %s %s", macro_for(member->name), value ? value : "0"));
    }
    return true;
}

static bool is_member_macro(const struct item *item) {
    return item->kind == ITEM_MACRO && text_starts_with(item->names.at[0], "LB_");
}

bool members_to_macros(const struct lb_lock *lock, const char **source, struct words *macros,
                       struct error *error) {
    struct items items = items_of(*source);
    struct words members = {0}, lines = {0};
    if (!take_descriptor(items, &members, error) ||
        !define_macros(lock, members, macros, &lines, error))
        return false;
    items = items_of(text("%s\n\n/* These are the source's sizes and functions. */\n\n%s\n",
                          items_text(items), words_join(lines, "\n")));
    remove_unused(items, is_member_macro);
    *source = items_text(items);
    return true;
}
