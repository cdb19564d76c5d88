/* `lockbench list` prints the locks, their parameters, and the machines that can be simulated. */
#include "cli/request.h"
#include "contenders/descriptor.h"
#include "output/document.h"
#include "record/machine_file.h"

#include <inttypes.h>

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static const char *size_in_words(const struct lb_lock *lock) {
    size_t per_thread = lock->thread_size + lock->size_per_thread;
    if (lock->one_self_per_thread) per_thread -= lock->thread_size;
    return text("%zu%s%s", lock->size, per_thread ? text("+%zun", per_thread) : "",
                lock->numa_size ? text("+%zum", lock->numa_size) : "");
}

static const char *modes_of(const struct lb_lock *lock) {
    struct words modes = {0};
    if (lock->try_acquire) words_add(&modes, "try");
    if (lock->acquire_until) words_add(&modes, "timed");
    if (lock->acquire_shared) words_add(&modes, "shared");
    if (lock->release_n) words_add(&modes, "n");
    if (lock->execute) words_add(&modes, "execute");
    if (lock->read_begin) words_add(&modes, "optimistic");
    if (lock->condition_wait) words_add(&modes, "condition");
    return words_join(modes, ",");
}

static struct table lock_table(struct lock_entries entries) {
    struct table table = {0};
    table_columns(&table, "name,group,waits,fairness", 'l');
    table_column(&table, "bytes", 'r');
    table_columns(&table, "also,summary", 'l');
    for (size_t i = 0; i < entries.count; i++) {
        const struct lb_lock *lock = &entries.at[i]->lock;
        const char *group = or_empty(lock_entry_group(entries.at[i]));
        bool has_size = entries.at[i]->lock_free_method < 0 && *group;
        bool is_lock = has_size && lock->kind == LB_LOCK;
        const char *fairness = lock->fifo ? "FIFO" : "not FIFO";
        struct line *line = table_line(&table);
        line->starts_group =
            i == 0 || !same_name(group, or_empty(lock_entry_group(entries.at[i - 1])));
        LINE_ADD(line, lock->name, group, or_empty(lock->waits), is_lock ? fairness : "",
                 has_size ? size_in_words(lock) : "", modes_of(lock), or_empty(lock->summary));
    }
    return table;
}

static struct table param_table(struct lock_entries entries) {
    struct table table = {0};
    table_columns(&table, "name,default,values,meaning", 'l');
    for (size_t i = 0; i < entries.count; i++) {
        const struct lb_lock *lock = &entries.at[i]->lock;
        for (size_t j = 0; j < param_count(lock); j++) {
            const struct lb_param *param = &lock->params[j];
            LINE_ADD(table_line(&table), j == 0 ? lock->name : "",
                     text("%s=%s", param->name, param_show(param, param->initial)),
                     param->choices ? words_join(words_of(param->choices), "/")
                                    : text("%" PRId64 " to %" PRId64, param->min, param->max),
                     or_empty(param->summary));
        }
    }
    return table;
}

static const char *legend_for(struct lock_entries entries, const struct workload *workload) {
    bool has_semaphore = false;
    for (size_t i = 0; i < entries.count; i++)
        has_semaphore |= entries.at[i]->lock.release_n != NULL;
    return text(
        "Bytes are those of one instance, with n threads and m NUMA nodes.%s The default is "
        "--locks=%s",
        has_semaphore ? " Under also, n marks a semaphore that releases n permits." : "",
        workload->contenders);
}

static void add_absent_locks(struct document *document) {
    struct words items = {0};
    for (const struct absent_lock *absent = absent_locks; absent->source; absent++)
        words_add(&items, text("%s needs %s", source_name(absent->source), absent->package));
    document_add_list(document, "Not built; install the package and run make again", items);
}

static void add_simulated_machines(struct document *document) {
    struct words names = machine_model_builtin_names();
    struct table table = {0};
    table_column(&table, "name", 'l');
    table_column(&table, "CPUs", 'r');
    table_column(&table, "summary", 'l');
    for (size_t i = 0; i < names.count; i++) {
        struct machine_model model;
        if (!machine_model_builtin(names.at[i], &model)) continue;
        LINE_ADD(table_line(&table), model.name, text("%u", machine_model_cpus(&model)),
                 model.summary);
    }
    document_add(document, HEADING, "Machines to simulate, given as --machine=name");
    document_add_table(document, table);
}

bool list_command(struct invocation *invocation, struct error *error) {
    const struct workload *workload = NULL;
    struct contenders chosen = {0};
    if (!given_workload(invocation, &workload, error) ||
        (invocation->given[O_LOCKS] && !given_contenders(invocation, NULL, &chosen, error)) ||
        !check_cflags_used(invocation, chosen, error))
        return false;
    struct lock_entries entries =
        chosen.count ? (struct lock_entries){0} : registry_entries(workload);
    for (size_t i = 0; i < chosen.count; i++)
        if (i == 0 || chosen.at[i].entry != chosen.at[i - 1].entry)
            lock_entries_add(&entries, chosen.at[i].entry);
    if (invocation->given[O_NAMES]) {
        for (size_t i = 0; i < entries.count; i++) puts(entries.at[i]->lock.name);
        return true;
    }
    struct document document = {0};
    struct table params = param_table(entries);
    document_add(&document, HEADING, text("Workload %s: %s", workload->name, workload->summary));
    document_add_table(&document, lock_table(entries));
    document_add(&document, PARAGRAPH, legend_for(entries, workload));
    if (!chosen.count && !invocation->given[O_WORKLOAD])
        document_add(&document, PARAGRAPH,
                     text("'lockbench list --workload=NAME' shows the contenders of each of %s.",
                          words_in_prose(workload_names(), workload_names().count)));
    if (params.count > 1) document_add(&document, HEADING, "Parameters, given as name:key=value");
    document_add_table(&document, params);
    if (!chosen.count && same_name(workload->name, "mutex")) add_simulated_machines(&document);
    if (!chosen.count) add_absent_locks(&document);
    write_terminal(&document, stdout);
    return true;
}
