/* Calls a lock's .check_params. A plug-in's code runs in a child process, as it always does. */
#include "contenders/params.h"

#include "contenders/descriptor.h"
#include "contenders/plugin.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"

#include <inttypes.h>

const char *param_show(const struct lb_param *param, int64_t value) {
    return param->choices ? param->choices[value] : text("%" PRId64, value);
}

struct question {
    const struct lock_entry *entry;
    const int64_t *params;
    bool accepted;
    struct error error;
};

static void ask_lock(void *argument) {
    struct question *question = argument;
    struct lb_lock lock;
    if (!lock_entry_load(question->entry, &lock, &question->error)) return;
    const char *reason = lock.check_params(question->params);
    if (reason) fail(&question->error, "%s", reason);
    question->accepted = !reason;
}

static bool ask_plugin(struct question *question, struct error *error) {
    struct child_end end;
    if (!child_run(ask_lock, question, 10 * SECOND, &end, error)) return false;
    if (!end.returned) return fail(error, "its .check_params failed: %s", child_end_in_words(&end));
    return true;
}

bool params_check(const struct lock_entry *entry, const int64_t *params, struct error *error) {
    const struct lb_lock *lock = &entry->lock;
    if (!lock->check_params) return true;
    struct question *question = shared_alloc(sizeof *question);
    *question = (struct question){.entry = entry, .params = params};
    bool ok = true;
    if (entry->library)
        ok = ask_plugin(question, error);
    else
        ask_lock(question);
    if (ok && !question->accepted) {
        struct words values = {0};
        for (size_t i = 0; i < param_count(lock); i++)
            words_add(&values,
                      text("%s=%s", lock->params[i].name, param_show(&lock->params[i], params[i])));
        ok = fail(error, "%s (it has %s)", question->error.text, words_join(values, ":"));
    }
    shared_free(question, sizeof *question);
    return ok;
}
