/* The user's files are copied into the build folder with their whole paths, so that they find each
 * other there as they did before. Built-in files are edited where they were unpacked. */
#include "verify/weakest/patch.h"

#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "system/memory.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *real_path(const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? text("%s", real) : NULL;
}

/* Returns the rest of a real path that lies in the folder, or NULL. */
static const char *path_within(const char *path, const char *folder) {
    const char *real = real_path(folder);
    if (!real) return NULL;
    size_t length = strcmp(real, "/") == 0 ? 0 : strlen(real);
    return strncmp(path, real, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *built_in_name(const struct tries *tries, const struct source *source) {
    return path_within(source->path, tries->explorer.build_dir.scratch.path);
}

bool source_is_built_in(const struct tries *tries, const struct source *source) {
    return built_in_name(tries, source) != NULL;
}

const char *source_shown(const struct tries *tries, const struct source *source) {
    const char *name = built_in_name(tries, source);
    if (!name) name = path_within(source->path, ".");
    return name ? name : source->path;
}

const char *whole_path(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    return text("%s/%s", real_path(dirname(text("%s", path))), basename(text("%s", path)));
}

/* The folders of the copies come before the originals, which still have the system's headers. */
struct words flags_for_copy(struct words flags, const char *folder) {
    static const char *const with_folder[] = {"-I", "-iquote", "-isystem", "-idirafter", NULL};
    struct words first = {0}, rest = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.at[i];
        for (const char *const *option = with_folder; *option; option++) {
            if (strncmp(flag, *option, strlen(*option)) != 0) continue;
            const char *given = flag + strlen(*option);
            const char *real = real_path(!*given && i + 1 < flags.count ? flags.at[i + 1] : given);
            if (real) words_add(&first, text("%s%s%s", *option, folder, real));
        }
        bool is_included = i > 0 && strcmp(flags.at[i - 1], "-include") == 0;
        const char *file = is_included || is_source_path(flag) ? whole_path(flag) : NULL;
        words_add(&rest, file ? text("%s%s", folder, file) : flag);
    }
    words_add_all(&first, rest);
    return first;
}

static bool is_edited(const struct source *source, struct edits edits) {
    for (size_t i = 0; i < edits.count; i++)
        if (edits.at[i].source == source) return true;
    return false;
}

static bool write_edited(const char *path, const struct source *source, struct edits edits,
                         struct error *error) {
    const char *edited = edited_text(source, edits);
    return folder_make(dirname(text("%s", path)), error) &&
           file_write(path, edited, strlen(edited), error);
}

/* A name with a space ends in a tab, or `patch` would take its second word for a date. */
static bool add_diff(const struct tries *tries, const struct source *source, struct edits edits,
                     struct patch *patch, struct error *error) {
    const char *name = patch->is_absolute ? source->path : source_shown(tries, source);
    if (words_have(patch->files, name)) return true;
    words_add(&patch->files, name);
    const char *label = text("--label=%s%s", name, strchr(name, ' ') ? "\t" : "");
    struct command diff = {
        words_of((const char *[]){"diff", "-u", label, label, source->path, "-", NULL}),
        edited_text(source, edits), .timeout_ns = 60 * SECOND};
    if (!command_run(&diff, error)) return fail_in(error, "--patch needs the program diff");
    if (diff.output_size == 0) return fail(error, "diff failed: %s", diff.messages);
    patch->diff = text("%s%s", patch->diff, diff.output);
    return true;
}

static bool make_diff(const struct tries *tries, struct edits edits, struct patch *patch,
                      struct error *error) {
    for (size_t i = 0; i < edits.count; i++)
        patch->is_absolute |= *source_shown(tries, edits.at[i].source) == '/';
    for (size_t i = 0; i < edits.count; i++)
        if (!add_diff(tries, edits.at[i].source, edits, patch, error)) return false;
    return true;
}

static bool copy_inputs(const struct tries *tries, const char *main_source, const char *folder,
                        struct edits edits, struct patch *patch, struct error *error) {
    struct words inputs = {0};
    if (!build_dir_list_headers(&tries->explorer.build_dir, main_source, &inputs, error))
        return false;
    for (size_t i = 0; i < inputs.count; i++) {
        const char *path = whole_path(inputs.at[i]);
        if (!path || is_system_header(real_path(path)) || words_have(patch->inputs, path)) continue;
        words_add(&patch->inputs, path);
        if (!write_edited(text("%s%s", folder, path), source_at(path), edits, error)) return false;
    }
    return true;
}

static bool switch_to_copy(struct tries *tries, struct edits edits, struct patch *patch,
                           struct error *error) {
    struct explore_request *request = &tries->request;
    const struct build_dir *build_dir = &tries->explorer.build_dir;
    const char *folder = build_dir_path(build_dir, "patched");
    const char *source = request->contender ? build_dir_source(build_dir, request->contender->entry)
                                            : path_as_operand(request->program);
    if (!copy_inputs(tries, source, folder, edits, patch, error)) return false;
    for (const struct edit *edit = edits.at; edit < edits.at + edits.count; edit++)
        if (source_is_built_in(tries, edit->source) &&
            !write_edited(edit->source->path, edit->source, edits, error))
            return false;
    request->cflags = flags_for_copy(request->cflags, folder);
    if (source_is_built_in(tries, source_at(source))) return true;
    request->program = text("%s%s", folder, whole_path(source));
    if (!request->contender) return true;
    struct lock_entry *entry = pool_alloc(1, sizeof *entry);
    struct contender *contender = pool_alloc(1, sizeof *contender);
    *entry = *request->contender->entry;
    *contender = *request->contender;
    entry->name = entry->source = request->program;
    contender->entry = entry;
    request->contender = contender;
    request->program = NULL;
    return true;
}

static const char *check_copy(struct tries *tries, struct edits edits) {
    struct error error;
    if (!tries_rebuild(tries, &error)) return text("%s", error.text);
    for (size_t i = 0; i < tries->sites.compiled.count; i++) {
        const struct source *source = tries->sites.compiled.at[i].source;
        if (is_edited(source, edits) && !source_is_built_in(tries, source))
            return text("a copy cannot take the place of %s, which is included by its whole path",
                        source_shown(tries, source));
    }
    if (try_in_full(tries, &(struct changes){0})) return NULL;
    if (tries->has_error) return tries->error.text;
    return tries->unjudged ? tries->unjudged : tries->failures.at[0].why;
}

bool patch_make(struct tries *tries, struct edits edits, struct patch *patch, const char **doubt,
                struct error *error) {
    *patch = (struct patch){""};
    *doubt = NULL;
    if (edits.count == 0) return true;
    if (!make_diff(tries, edits, patch, error) || !switch_to_copy(tries, edits, patch, error))
        return false;
    *doubt = check_copy(tries, edits);
    return true;
}
