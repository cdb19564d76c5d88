/* Checks the options of --weakest, writes the patch, and spells out the commands that follow. */
#include "cli/weakest.h"

#include "system/files.h"

#include <sys/stat.h>
#include <unistd.h>

/* Even --force replaces only a patch, so that a slip cannot cost a source file. */
static bool check_patch_path(const struct invocation *invocation, struct error *error) {
    const char *path = invocation->given[O_PATCH];
    struct stat status;
    if (strcmp(path, "-") == 0) return fail(error, "--patch takes the name of a file, and not -");
    if (stat(path, &status) != 0) {
        const char *folder = text("%.*s.", (int)(basename(path) - path), path);
        return access(folder, W_OK) == 0 || fail(error, "cannot write %s into its folder", path);
    }
    if (S_ISDIR(status.st_mode))
        return fail(error, "--patch takes a file, and %s is a folder", path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0) return true;
    if (strncmp(file_text_or_empty(path), "--- ", strlen("--- ")) != 0)
        return fail(error, "%s exists and is no patch; give --patch another name", path);
    return invocation->given[O_FORCE] || fail(error, "%s exists; --force replaces it", path);
}

bool check_weakest_options(const struct invocation *invocation, struct error *error) {
    const char *const *given = invocation->given;
    if (!given[O_WEAKEST] && (given[O_PATCH] || format_is(invocation, "json")))
        return fail(error, "%s needs --weakest", given[O_PATCH] ? "--patch" : "--format=json");
    if (!given[O_WEAKEST]) return true;
    if (given[O_SCHEDULE] || given[O_OUTPUT])
        return fail(error, "--weakest runs every schedule and writes no rows, so it does not go "
                           "with --schedule or --output");
    if (given[O_MEMORY] && strcmp(given[O_MEMORY], "sc") == 0)
        return fail(error, "--weakest needs weak memory, so it does not go with --memory=sc");
    return !given[O_PATCH] || check_patch_path(invocation, error);
}

static const char *quoted(struct words words) {
    struct words each = {0};
    for (size_t i = 0; i < words.count; i++) words_add(&each, text_for_shell(words.at[i]));
    return words_join(each, " ");
}

static const char *flag_or_nothing(const char *name, const char *value) {
    return value && *value ? text(" --%s=%s", name, text_for_shell(value)) : "";
}

/* The contender, with its parameters, from another file. */
static const char *contender_from(const struct contender *contender, const char *path) {
    return text_for_shell(text("%s%s%s", *path == '/' || *path == '.' ? "" : "./", path,
                               contender->spelling + strlen(contender->entry->name)));
}

/* The gate needs both versions. A built-in is its own base, a single file is patched into a second
 * one, and several are first copied. */
static struct words commands_to_measure(const struct invocation *invocation,
                                        const struct explore_request *request,
                                        const struct patch *patch, const char *apply) {
    const struct contender *contender = request->contender;
    const char *source = contender->entry->source, *old = source, *new = source;
    const char *flags = flag_or_nothing("cflags", invocation->given[O_CFLAGS]);
    struct words steps = {0};
    if (!contender->entry->library) {
        words_add(&steps, text("%s  # in a checkout of lockbench", apply));
        old = NULL;
    } else if (patch->files.count == 1 && source_at(patch->files.at[0]) == source_at(source)) {
        const char *ending = strrchr(source, '.');
        new = text("%.*s-weakest%s", (int)(ending - source), source, ending);
        words_add(&steps, text("patch -o %s %s %s", path_for_shell(new), path_for_shell(source),
                               path_for_shell(invocation->given[O_PATCH])));
    } else {
        static const char copies[] = "before-weakest";
        words_add(&steps,
                  text("mkdir %s && cp --parents %s %s", copies, quoted(patch->inputs), copies));
        words_add(&steps, apply);
        old = text("%s%s", copies, whole_path(source));
        flags =
            text("%s%s", flags,
                 flag_or_nothing("base-cflags", quoted(flags_for_copy(request->cflags, copies))));
    }
    words_add(&steps,
              text("%s gate %s %s%s", text_for_shell(invocation->program),
                   old ? contender_from(contender, old) : text_for_shell(contender->spelling),
                   contender_from(contender, new), flags));
    return steps;
}

static bool write_patch(const struct invocation *invocation, const struct explore_request *request,
                        const struct patch *patch, struct weakest_report *report,
                        struct error *error) {
    const char *path = invocation->given[O_PATCH];
    if (!file_write(path, patch->diff, strlen(patch->diff), error)) return false;
    report->patch = path;
    if (!*patch->diff) return true;
    const char *apply =
        text("patch %s-p0 <%s", patch->is_absolute ? "-d / " : "", path_for_shell(path));
    if (request->contender)
        report->commands = commands_to_measure(invocation, request, patch, apply);
    else
        words_add(&report->commands, apply);
    return true;
}

static void suggest_next_step(const struct invocation *invocation, const char *command,
                              struct weakest_report *report) {
    const char *size =
        text("%s%s", flag_or_nothing("threads", given_setting(invocation, C_THREADS)),
             flag_or_nothing("turns", invocation->given[O_TURNS]));
    if (invocation->given[O_PATCH]) words_add(&report->notes, "No patch was written.");
    if (report->patched_sites > 0 && !report->doubt)
        words_add(&report->commands, text("%s%s --weakest --patch=weakest.patch", command, size));
    else if (report->failure)
        words_add(&report->commands, text("%s%s", command, report->repeat_flags));
    else if (report->verdict == WEAKEST_UNFINISHED)
        words_add(&report->commands, text("%s%s --exhaustive", command, size));
    report->patched_sites = 0;
}

bool run_weakest(struct invocation *invocation, struct weakest_request request, const char *command,
                 struct error *error) {
    struct weakest_report report;
    struct patch patch;
    struct values threads = request.explore.threads;
    for (size_t i = 0; i < threads.count; i++)
        if (threads.at[i].number < 2)
            return fail(error, "--weakest needs 2 threads or more, since one needs no order");
    request.explore.on_part = NULL;
    request.wants_patch = invocation->given[O_PATCH] != NULL;
    if (!weakest_orders(&request, &report, &patch, error)) return false;
    if (!patch.diff)
        suggest_next_step(invocation, command, &report);
    else if (!write_patch(invocation, &request.explore, &patch, &report, error))
        return false;
    if (format_is(invocation, "json"))
        weakest_print_json(stdout, &report);
    else
        weakest_print(stdout, &report, invocation->given[O_ALL] != NULL);
    if (report.verdict > WEAKEST_CAN_BE_WEAKER)
        raise_exit_code(invocation, report.failure ? EXIT_FINDING : EXIT_INCONCLUSIVE);
    return true;
}
