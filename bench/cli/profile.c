/* lockbench profile: runs the user's program, and reports on stderr where it waited for locks. */
#include "cli/options.h"
#include "output/profile_report.h"
#include "output/screen.h"
#include "program/profile_output.h"
#include "program/profile_run.h"
#include "record/command.h"
#include "sweep/run.h"
#include "system/files.h"
#include "system/warning.h"

#include <string.h>
#include <sys/wait.h>

static bool open_output(const struct invocation *invocation, const char *run_id,
                        struct profile_output *output, struct error *error) {
    const char *path = invocation->given[O_OUTPUT];
    if (!path) {
        if (!folder_make("results", error)) return fail_in(error, "choose a file with --output");
        path = text("results/profile%s.csv", strchr(run_id, '-'));
    }
    return profile_output_open(output, path, invocation->given[O_FORCE], error);
}

static void print_report(const struct invocation *invocation, const struct profile_run *run,
                         const struct profile_output *output) {
    const char *saved_path = output->is_saved ? output->path : NULL;
    const char *name = invocation->operands.at[0];
    if (WIFSIGNALED(run->launch.end.status))
        warn_user("%s was %s", name, launch_end_in_words(&run->launch));
    if (run->launch.left_running)
        warn_user("%s left processes running, and the profile ends here; run a server in the "
                  "foreground",
                  name);
    if (output->earlier_path)
        warn_user("what %s held before is now in %s", output->path, output->earlier_path);
    else if (output->has_content && !output->is_saved && run->profile.count == 0)
        warn_user("%s was left as it was", output->path);
    struct document document = {0};
    if (run->profile.count == 0) {
        warn_user("the profile is empty: %s", launch_why_no_locks(&run->launch));
        add_account_without_sites(&document, &run->totals);
    } else {
        if (launch_unseen(&run->launch)) warn_user("%s", launch_unseen(&run->launch));
        add_profile_sites(&document, &run->profile, invocation->given[O_ALL]);
        if (saved_path)
            document_add(&document, PARAGRAPH, text("The profile is in %s", saved_path));
        add_profile_answer(&document, &run->profile, invocation->program, saved_path);
    }
    if (document.count == 0) return;
    fputc('\n', stderr);
    if (!invocation->given[O_ALL]) document_fit_screen(&document);
    write_terminal(&document, stderr);
}

static struct site labels_of(const struct invocation *invocation, const char *run_id) {
    bool is_whole = invocation->given[O_RECORD_COMMAND];
    struct site labels = site_empty();
    labels.at[S_RUN_ID].text = run_id;
    labels.at[S_COMMAND].text = command_as_recorded(invocation->operands, is_whole);
    labels.at[S_COMMAND_RECORDED].text = is_whole ? "yes" : "no";
    return labels;
}

bool profile_command(struct invocation *invocation, struct error *error) {
    struct run run;
    struct profile_output output = {0};
    struct profile_run profiled;
    if (!run_start(&run, error)) return false;
    const char *run_id = run.common.at[C_RUN_ID].text;
    struct site labels = labels_of(invocation, run_id);
    if (!open_output(invocation, run_id, &output, error)) return false;
    if (!profile_run(invocation->operands, &labels, &profiled, error)) {
        profile_output_abandon(&output);
        return false;
    }
    bool saved =
        profile_output_save(&output, &profiled.profile, profiled.launch.end.status == 0, error);
    print_report(invocation, &profiled, &output);
    invocation->exit_code = (enum exit_code)launch_exit_code(&profiled.launch);
    return saved;
}
