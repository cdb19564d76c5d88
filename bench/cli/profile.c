/* lockbench profile: runs or samples the user's program, and reports on stderr where it waited. */
#include "cli/options.h"
#include "cli/service.h"
#include "output/profile_report.h"
#include "output/screen.h"
#include "program/profile_attach.h"
#include "program/profile_output.h"
#include "program/profile_run.h"
#include "record/command.h"
#include "sweep/run.h"
#include "system/files.h"
#include "system/warning.h"

#include <limits.h>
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

/* What is to be profiled: a command, perhaps as a server, or else a running process. */
struct subject {
    struct words command;
    struct service service;
    double process, duration_ns;
};

static bool given_process(const struct invocation *invocation, struct subject *subject,
                          struct error *error) {
    if (invocation->operands.count > 0) return fail(error, "give either --pid or a command");
    if (invocation->given[O_CLIENT])
        return fail(error, "--client does not apply to --pid; start the client yourself");
    if (!invocation->given[O_DURATION])
        return fail(error, "--pid needs --duration, such as --duration=10s");
    return option_number(invocation, O_PID, (struct range){UNIT_COUNT, 1, INT_MAX},
                         &subject->process, error) &&
           option_number(invocation, O_DURATION, (struct range){UNIT_TIME, 5e7, 86400e9},
                         &subject->duration_ns, error) &&
           command_of_process((pid_t)subject->process, &subject->command, error);
}

static bool given_subject(const struct invocation *invocation, struct subject *subject,
                          struct error *error) {
    *subject = (struct subject){invocation->operands};
    if (!given_service(invocation, &subject->service, error)) return false;
    if (invocation->given[O_PID]) return given_process(invocation, subject, error);
    if (invocation->given[O_DURATION]) return fail(error, "--duration does nothing without --pid");
    return subject->command.count > 0 ||
           fail(error, "usage: lockbench profile -- COMMAND..., or profile --pid=PID "
                       "--duration=TIME");
}

static struct site labels_of(const struct invocation *invocation, const struct subject *subject,
                             const char *run_id) {
    bool is_whole = invocation->given[O_RECORD_COMMAND];
    struct site labels = site_empty();
    labels.at[S_RUN_ID].text = run_id;
    labels.at[S_COMMAND].text = command_as_recorded(subject->command, is_whole);
    labels.at[S_COMMAND_RECORDED].text = is_whole ? "yes" : "no";
    if (subject->service.client.count > 0)
        labels.at[S_CLIENT].text = command_as_recorded(subject->service.client, is_whole);
    return labels;
}

static void print_report(const struct invocation *invocation, const struct profile *profile,
                         const struct profile_output *output) {
    const char *saved_path = output->is_saved ? output->path : NULL;
    if (output->earlier_path)
        warn_user("what %s held before is now in %s", output->path, output->earlier_path);
    else if (output->has_content && !output->is_saved && !profile_has_sites(profile))
        warn_user("%s was left as it was", output->path);
    if (profile->count == 0) return;
    struct document document = {0};
    add_profile_tables(&document, profile, invocation->given[O_ALL]);
    if (saved_path) document_add(&document, PARAGRAPH, text("The profile is in %s", saved_path));
    add_profile_answer(&document, profile, invocation->program, saved_path);
    fputc('\n', stderr);
    if (!invocation->given[O_ALL]) document_fit_screen(&document);
    write_terminal(&document, stderr);
}

static void warn_of_launch(const struct profile_run *run) {
    const struct launch *launch = &run->launch;
    struct words client = launch->service.client;
    const char *name = client.count ? client.at[0] : launch->command.at[0];
    if (WIFSIGNALED(launch->end.status)) warn_user("%s was %s", name, launch_end_in_words(launch));
    if (launch->left_running)
        warn_user("%s left processes running, and the profile ends here; run a server in the "
                  "foreground",
                  name);
    if (run->refusal) warn_user("%s", run->refusal);
    if (run->profile.count == 0)
        warn_user("the profile is empty: %s", launch_why_no_locks(launch));
    else if (launch_unseen(launch))
        warn_user("%s; such waits were only sampled from outside", launch_unseen(launch));
}

static bool profile_new_process(struct invocation *invocation, const struct subject *subject,
                                const struct site *labels, struct profile *profile,
                                struct error *error) {
    struct profile_run run;
    if (!profile_run(subject->command, subject->service, labels, &run, error)) return false;
    warn_of_launch(&run);
    *profile = run.profile;
    invocation->exit_code = (enum exit_code)launch_exit_code(&run.launch);
    return true;
}

static bool profile_running_process(const struct subject *subject, const struct site *labels,
                                    struct profile *profile, struct error *error) {
    pid_t process = (pid_t)subject->process;
    fprintf(stderr, "Sampling process %d (%s) for %s.\n", process,
            text_printable(subject->command.at[0]), show_setting(subject->duration_ns, UNIT_TIME));
    *profile = profile_attach(process, (uint64_t)subject->duration_ns, labels);
    if (profile->count == 0)
        return fail(error, "process %d could not be sampled often enough in that time", process);
    double elapsed_ns = profile->at[0].at[S_ELAPSED].number;
    if (elapsed_ns < subject->duration_ns)
        warn_user("the sampling ended after %s", show_measure(elapsed_ns, UNIT_TIME));
    return true;
}

bool profile_command(struct invocation *invocation, struct error *error) {
    struct subject subject;
    struct run run;
    struct profile_output output = {0};
    struct profile profile = {0};
    if (!given_subject(invocation, &subject, error) || !run_start(&run, error)) return false;
    const char *run_id = run.common.at[C_RUN_ID].text;
    struct site labels = labels_of(invocation, &subject, run_id);
    if (!open_output(invocation, run_id, &output, error)) return false;
    bool ok = invocation->given[O_PID]
                  ? profile_running_process(&subject, &labels, &profile, error)
                  : profile_new_process(invocation, &subject, &labels, &profile, error);
    if (!ok) {
        profile_output_abandon(&output);
        return false;
    }
    bool saved = profile_output_save(&output, &profile, invocation->exit_code == 0, error);
    print_report(invocation, &profile, &output);
    return saved;
}
