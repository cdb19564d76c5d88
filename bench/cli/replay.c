/* `lockbench replay` runs the trials of a result file again. */
#include "sampling/replay.h"

#include "cli/files.h"
#include "cli/present.h"
#include "cli/print_plan.h"
#include "cli/request.h"
#include "contenders/plugin.h"
#include "sweep/windows.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>

static bool open_plugins(struct replay *replay, const struct invocation *invocation,
                         struct error *error) {
    struct words cflags, paths = {0};
    struct contenders named = {0};
    if (invocation->given[O_LOCKS]) paths = words_split(invocation->given[O_LOCKS], ',');
    if (!given_cflags(invocation, &cflags, error)) return false;
    for (size_t i = 0; i < paths.count; i++) {
        struct contender_words words;
        const struct lock_entry *plugin = NULL;
        if (!contender_split(paths.at[i], &words, error)) return false;
        if (!is_plugin_path(words.name))
            return fail(
                error,
                "replay takes its locks from the file; --locks only names plug-ins, and %s is none",
                words.name);
        if (strcmp(words.name, paths.at[i]) != 0)
            warn_user("labels and parameters come from the file, so %s only names %s", paths.at[i],
                      words.name);
        if (!plugin_open(words.name, cflags, &plugin, error)) return false;
        lock_entries_add(&replay->plugins, plugin);
        ARRAY_ADD(&named, (struct contender){plugin});
    }
    return check_cflags_used(invocation, named, error);
}

bool replay_command(struct invocation *invocation, struct error *error) {
    const char *path = invocation->operands.at[0];
    struct session session;
    struct replay replay = {&session.run};
    struct results original = {0};
    struct group rows;
    bool dry = invocation->given[O_DRY_RUN];
    if (!read_one_run(invocation, path, &original, &rows, error) ||
        !session_start(&session, invocation, error) || !open_plugins(&replay, invocation, error) ||
        !given_profile(invocation, &replay.profile, error))
        return false;
    run_calibrate(&session.run);
    if (!replay_plan(&replay, &original, rows, error))
        return fail_in(error, "cannot replay %s", path);
    if (!dry && !session_open(&session, NULL, error)) return false;
    warn_of_each(original.warnings);
    warn_of_each(replay.remarks);
    print_plan(&session, replay.plan,
               text("%s%s: about %s", text_counted(replay.trials.count, "trial"),
                    replay.remarks.count ? "" : ", on the same kind of machine and build",
                    show_duration(trials_expected_ns(replay.trials))));
    if (dry) return true;
    session_expect(&session, replay.trials);
    return session_end(&session, run_in_order(&session.runner, replay.trials, INFINITY, error)) &&
           present_new_results(&session.file, &invocation->exit_code, error);
}
