/* lockbench profile: runs the user's program, and reports on stderr where it waited for locks. */
#include "cli/options.h"
#include "program/profile_report.h"
#include "program/profile_run.h"
#include "record/command.h"
#include "sweep/run.h"
#include "system/files.h"
#include "system/warning.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* It is opened before the program runs, so that a long run is not lost to a bad path. What it held
 * stays until there is a new profile. */
struct profile_file {
    const char *path;
    FILE *out;
    bool is_regular, is_new;
};

static bool open_file(const struct invocation *invocation, const char *run_id,
                      struct profile_file *file, struct error *error) {
    const char *path = invocation->given[O_OUTPUT];
    if (!path) {
        if (!folder_make("results", error)) return fail_in(error, "choose a file with --output");
        path = text("results/profile%s.csv", strchr(run_id, '-'));
    }
    *file = (struct profile_file){path, stdout};
    if (strcmp(path, "-") == 0) return true;
    struct stat status;
    file->is_new = lstat(path, &status) != 0;
    file->out = fopen(path, "ae");
    if (!file->out) return fail(error, "cannot write %s: %s", path, strerror(errno));
    file->is_regular = fstat(fileno(file->out), &status) == 0 && S_ISREG(status.st_mode);
    if (!file->is_regular) return true;
    if (status.st_size > 0 && !invocation->given[O_FORCE])
        fail(error, "%s exists; --force replaces it", path);
    else if (flock(fileno(file->out), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(error, "another lockbench is writing %s", path);
    else
        return true;
    fclose(file->out);
    return false;
}

static bool save(const struct profile_file *file, const struct profile *profile,
                 struct error *error) {
    bool is_empty = !file->is_regular || ftruncate(fileno(file->out), 0) == 0;
    if (!is_empty) return fail(error, "cannot write %s: %s", file->path, strerror(errno));
    profile_write(profile, file->out);
    if (file->out == stdout) return true;
    return file_finish(file->out, file->path, error);
}

static void print_report(const struct invocation *invocation, const struct profile_run *run,
                         const char *saved_path) {
    const char *name = invocation->operands.at[0];
    if (WIFSIGNALED(run->launch.end.status))
        warn_user("%s was %s", name, child_end_in_words(&run->launch.end));
    if (run->left_running)
        warn_user("%s left processes running, and the profile ends here; run a server in the "
                  "foreground",
                  name);
    if (run->profile.count == 0) {
        warn_user("the profile is empty: %s", why_no_locks(invocation->operands, run->processes));
        return;
    }
    struct document document = {0};
    add_profile_sites(&document, &run->profile, false);
    if (saved_path) document_add(&document, PARAGRAPH, text("The profile is in %s", saved_path));
    add_profile_answer(&document, &run->profile, invocation->program, saved_path);
    fputc('\n', stderr);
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
    struct profile_file file = {0};
    struct profile_run profiled;
    if (!run_start(&run, error)) return false;
    const char *run_id = run.common.at[C_RUN_ID].text;
    struct site labels = labels_of(invocation, run_id);
    if (!open_file(invocation, run_id, &file, error)) return false;
    if (!profile_run(invocation->operands, &labels, &profiled, error)) {
        if (file.out != stdout) fclose(file.out);
        if (file.is_new) unlink(file.path);
        return false;
    }
    bool saved = save(&file, &profiled.profile, error);
    print_report(invocation, &profiled, saved && file.is_regular ? file.path : NULL);
    invocation->exit_code = (enum exit_code)launch_exit_code(&profiled.launch);
    return saved;
}
