/* Keeps the built-in locks, which register themselves, and finds them by name or by group. */
#include "contenders/registry.h"

#include "kinds/kind.h"
#include "system/machine.h"
#include "system/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BUILTINS = 256 };
static struct lock_entry builtins[MAX_BUILTINS];
static size_t builtin_count;

void lockbench_register(const struct lb_lock *lock, const char *source);
void lockbench_register(const struct lb_lock *lock, const char *source) {
    if (builtin_count == MAX_BUILTINS) abort();
    size_t at = builtin_count++;
    for (; at > 0 && strcmp(builtins[at - 1].source, source) > 0; at--)
        builtins[at] = builtins[at - 1];
    builtins[at] = (struct lock_entry){lock->name, *lock, -1, source, build_compiler};
}

static const char *source_group(const char *source) {
    struct words parts = words_split(source, '/');
    return parts.count > 2 ? parts.at[1] : NULL;
}

const char *source_name(const char *source) {
    return words_split(basename(source), '.').at[0];
}

const char *lock_entry_group(const struct lock_entry *entry) {
    if (entry->library) return "plug-in";
    return entry->lock_free_method >= 0 ? "lock-free" : source_group(entry->source);
}

/* Its source is in no group's folder. This is asked for each row of a file, so it keeps no memory.
 */
bool lock_entry_is_floor(const struct lock_entry *entry) {
    if (entry->library || entry->lock_free_method >= 0) return false;
    return strchr(entry->source, '/') == strrchr(entry->source, '/');
}

void lock_entry_describe(const struct lock_entry *entry, struct row *row) {
    if (entry->lock_free_method >= 0 || lock_entry_is_floor(entry)) return;
    if (entry->lock.hazard && *entry->lock.hazard)
        row->at[C_HAZARD].text = text_printable(entry->lock.hazard);
    row->at[C_SLEEPS].text = entry->lock.sleeps ? "yes" : "no";
    row->at[C_SHARED_MODE].text =
        entry->lock.acquire_shared || entry->lock.read_begin ? "yes" : "no";
    if (entry->lock.execute) row->at[C_INTERFACE].text = INTERFACE_EXECUTE;
    if (entry->lock.read_begin) row->at[C_INTERFACE].text = INTERFACE_OPTIMISTIC;
}

const struct lock_entry *registry_builtin(const char *name) {
    for (size_t i = 0; i < builtin_count; i++)
        if (same_name(builtins[i].name, name)) return &builtins[i];
    return NULL;
}

static const struct workload *workload_named(const char *name) {
    const struct workload *workload = NULL;
    struct error unknown;
    return name && workload_find(name, &workload, &unknown) ? workload : NULL;
}

/* A built-in lock that also has the functions of a further kind is still meant as a lock, unless it
 * is in the group that is named after that kind's workload. */
const struct workload *lock_entry_workload(const struct lock_entry *entry) {
    struct kinds kinds = kinds_of(&entry->lock);
    const char *group = lock_entry_group(entry);
    for (size_t i = 0; i < kinds.count; i++) {
        const char *name = kinds.at[i]->workload;
        if (name && (i == 0 || entry->library || (group && same_name(group, name))))
            return workload_named(name);
    }
    return NULL;
}

bool lock_entry_suits(const struct lock_entry *entry, const struct workload *workload,
                      struct error *error) {
    const char *kind = workload && workload->kind ? workload->kind : "lock";
    if (!workload || is_of_kind(&entry->lock, kind)) return true;
    struct kinds kinds = kinds_of(&entry->lock);
    for (size_t i = 0; i < kinds.count; i++)
        if (workload_named(kinds.at[i]->workload) == workload) return true;
    const struct kind *own = kinds.at[0];
    if (own->workload)
        return fail(error, "%s is not a %s; it is a %s, and belongs to --workload=%s%s",
                    entry->name, kind, own->name, own->workload,
                    own->why_no_other ? text(": %s", own->why_no_other) : "");
    return fail(error, "%s is not a %s; see 'lockbench list --workload=%s'", entry->name, kind,
                workload->name);
}

void lock_entries_add(struct lock_entries *entries, const struct lock_entry *entry) {
    ARRAY_ADD(entries, entry);
}

struct lock_entries registry_entries(const struct workload *workload) {
    struct lock_entries all = {0};
    struct error unsuited;
    for (int i = 0; workload && workload->lock_free_methods && workload->lock_free_methods[i].name;
         i++) {
        struct lock_entry *lock_free_method = pool_alloc(1, sizeof *lock_free_method);
        *lock_free_method =
            (struct lock_entry){workload->lock_free_methods[i].name, workload->lock_free_methods[i],
                                i, .compiler = build_compiler};
        lock_entries_add(&all, lock_free_method);
    }
    for (size_t i = 0; i < builtin_count; i++) {
        const struct workload *own = lock_entry_workload(&builtins[i]);
        if (lock_entry_suits(&builtins[i], workload, &unsuited) &&
            (!workload || !own || own == workload))
            lock_entries_add(&all, &builtins[i]);
    }
    return all;
}

const struct workload *workload_with_method(const char *name) {
    struct words workloads = workload_names();
    for (size_t i = 0; i < workloads.count; i++) {
        const struct workload *workload = workload_named(workloads.at[i]);
        for (const struct lb_lock *lock_free_method = workload->lock_free_methods;
             lock_free_method && lock_free_method->name; lock_free_method++)
            if (same_name(lock_free_method->name, name)) return workload;
    }
    return NULL;
}

/* Finds a lock or a group that the workload does not list, and takes those that it can use. */
static bool find_unlisted(const char *name, const struct workload *workload,
                          struct lock_entries *found, struct error *error) {
    bool exists = false;
    for (const struct lock_entry *entry = builtins; entry < builtins + builtin_count; entry++) {
        const char *group = lock_entry_group(entry);
        if (!same_name(entry->name, name) && !(group && same_name(group, name))) continue;
        exists = true;
        if (lock_entry_suits(entry, workload, error)) lock_entries_add(found, entry);
    }
    return exists;
}

static bool fail_as_unknown(const char *name, const struct workload *workload, struct words known,
                            struct error *error) {
    for (const struct absent_lock *absent = absent_locks; absent->source; absent++)
        if (same_name(source_name(absent->source), name))
            return fail(error, "%s was not built: install %s and run make again", name,
                        absent->package);
    const struct workload *owner = workload_with_method(name);
    if (owner)
        return fail(error, "%s is not a lock; it belongs to --workload=%s", name, owner->name);
    const char *suggestion = suggest_name(name, known);
    for (size_t i = 0; i < builtin_count; i++) words_add_once(&known, builtins[i].name);
    if (!*suggestion) suggestion = suggest_name(name, known);
    if (*suggestion) return fail(error, "unknown lock '%s'%s", name, suggestion);
    return fail(error, "unknown lock '%s'; 'lockbench list%s' shows them all", name,
                workload && workload->kind ? text(" --workload=%s", workload->name) : "");
}

bool registry_find(const char *name, const struct workload *workload, struct lock_entries *found,
                   struct error *error) {
    struct lock_entries all = registry_entries(workload);
    struct words known = {0};
    *found = (struct lock_entries){0};
    for (size_t i = 0; i < all.count; i++) {
        const char *group = lock_entry_group(all.at[i]);
        words_add(&known, all.at[i]->name);
        if (group) words_add_once(&known, group);
        if (same_name(all.at[i]->name, name) ||
            (group && (same_name(group, name) || same_name("all", name))))
            lock_entries_add(found, all.at[i]);
    }
    if (found->count > 0 || find_unlisted(name, workload, found, error)) return found->count > 0;
    return fail_as_unknown(name, workload, known, error);
}
