/* One list of the account's parts serves both the table and JSON. */
#include "output/profile_account.h"

#include "output/exports.h"
#include "output/profile_tables.h"

enum { PARTS = 6 };

struct parts {
    struct part {
        const char *key, *title;
        double ns;
    } at[PARTS];
};

static struct parts parts_of(const struct time_account *account) {
    return (struct parts){{{"running_ns", "running", account->running_ns},
                           {"cpu_wait_ns", "waiting for a CPU", account->cpu_wait_ns},
                           {"lock_wait_ns", "waiting for locks", account->lock_wait_ns},
                           {"idle_ns", "waiting for work", account->idle_ns},
                           {"io_ns", "I/O or sleep", account->io_ns},
                           {"unexplained_ns", "unexplained", account->unexplained_ns}}};
}

void add_profile_account(struct document *document, const struct profile *profile) {
    struct profile_findings found = profile_findings_of(profile);
    if (!found.has_account) return;
    struct parts parts = parts_of(&found.account);
    struct table table = {0};
    table_columns(&table, "time,share", 'r');
    table_column(&table, "state", 'l');
    size_t shown = found.account.unexplained_ns > 0 ? PARTS : PARTS - 1;
    for (const struct part *part = parts.at; part < parts.at + shown; part++) {
        struct line *line = table_line(&table);
        LINE_ADD(line, show_measure(part->ns, UNIT_TIME),
                 show_share(share_of(part->ns, found.account.total_ns)), part->title);
    }
    document_add(document, HEADING,
                 text("Where the threads' time went (%s in all, sampled %.0f times)",
                      show_measure(found.account.total_ns, UNIT_TIME),
                      profile->at[0].at[S_LOOKS].number));
    document_add_table(document, table);
}

json_t *profile_account_json(const struct profile *profile, const struct profile_findings *found) {
    if (!found->has_account) return json_null();
    struct parts parts = parts_of(&found->account);
    json_t *object = json_pack("{so so}", "samples", json_figure(profile->at[0].at[S_LOOKS].number),
                               "total_ns", json_figure(found->account.total_ns));
    for (const struct part *part = parts.at; part < parts.at + PARTS; part++)
        json_object_set_new(object, part->key, json_figure(part->ns));
    return object;
}
