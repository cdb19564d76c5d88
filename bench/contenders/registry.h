/* Lists everything that can be measured under a name: built-in locks and each workload's own
 * contenders. */
#pragma once
#include "workloads/workload.h"

/* An entry is a lock or a lock-free method, before it is given parameters. */
struct lock_entry {
    const char *name; /* For a plug-in, this is the path as it was given. */
    /* A plug-in's functions cannot be called here, and only show which ones it has. */
    struct lb_lock lock;
    int lock_free_method; /* It means the same as in struct trial. */
    /* A built-in has an embedded path. It is NULL when there is no source. */
    const char *source;
    const char *compiler;

    /* Only plug-ins have these. */
    const char *library; /* This is what dlopen takes. */
    const char *hash;
};

struct lock_entries {
    ARRAY_OF(const struct lock_entry *);
};

/* This names a lock that was not built, and the Debian package that it needs. */
struct absent_lock {
    const char *source, *package;
};
extern const struct absent_lock absent_locks[]; /* A zero entry ends the list. */

/* This names a built-in lock whose source is the one that CI verified, and what it passed there. */
struct verified_lock {
    const char *source, *passed;
};
extern const struct verified_lock verified_locks[]; /* A zero entry ends the list. */

/* Returns the workload's own contenders, then the locks that it can use, by group and name. It
 * leaves out those that imply another workload. */
struct lock_entries registry_entries(const struct workload *workload);
/* Finds the members of a group, of "all", or the one entry of that name. */
bool registry_find(const char *name, const struct workload *workload, struct lock_entries *found,
                   struct error *error);
void lock_entries_add(struct lock_entries *entries, const struct lock_entry *entry);

/* Returns "ttas" for "locks/spin/ttas.c". */
const char *source_name(const char *source);
/* Returns a name such as "spin". `none` has no group, and gives NULL. */
const char *lock_entry_group(const struct lock_entry *entry);
bool lock_entry_is_floor(const struct lock_entry *entry);
/* Fills in the columns that come from the descriptor: its hazard, sleeping and shared mode. */
void lock_entry_describe(const struct lock_entry *entry, struct row *row);
/* Returns the built-in lock of that name, or NULL. */
const struct lock_entry *registry_builtin(const char *name);
/* These return the workload that a lock, or a lock-free method of that name, implies, or NULL. */
const struct workload *lock_entry_workload(const struct lock_entry *entry);
const struct workload *workload_with_method(const char *name);
/* Fails for a lock that the workload cannot use. Here and above, no workload means any kind. */
bool lock_entry_suits(const struct lock_entry *entry, const struct workload *workload,
                      struct error *error);
