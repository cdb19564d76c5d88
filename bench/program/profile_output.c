/* Writes a profile into an empty file directly, and replaces any other by renaming a whole copy. */
#include "program/profile_output.h"

#include "system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, struct error *error) {
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

/* A symbolic link stays, and the file behind it is replaced. */
static char *file_behind(const char *path) {
    char resolved[PATH_MAX];
    return text("%s", realpath(path, resolved) ? resolved : path);
}

static bool check_usable(const struct profile_output *output, bool may_replace,
                         struct error *error) {
    const char *path = output->path;
    if (output->has_content && !may_replace)
        return fail(error, "%s exists; --force replaces it", path);
    if (flock(fileno(output->out), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another lockbench is writing %s", path);
    if (output->has_content && access(dirname(file_behind(path)), W_OK) != 0)
        return fail(error, "cannot replace %s safely, because its folder cannot be written: %s",
                    path, strerror(errno));
    return true;
}

bool profile_output_open(struct profile_output *output, const char *path, bool may_replace,
                         struct error *error) {
    *output = (struct profile_output){path, stdout};
    if (strcmp(path, "-") == 0) return true;
    struct stat status;
    output->is_new = lstat(path, &status) != 0;
    output->out = fopen(path, "ae");
    if (!output->out) return cannot_write(path, error);
    output->is_regular = fstat(fileno(output->out), &status) == 0 && S_ISREG(status.st_mode);
    output->has_content = output->is_regular && status.st_size > 0;
    if (!output->is_regular || check_usable(output, may_replace, error)) return true;
    fclose(output->out);
    return false;
}

void profile_output_abandon(struct profile_output *output) {
    if (output->out != stdout) fclose(output->out);
    if (output->is_new) unlink(output->path);
}

/* The copy gets the owner and the permissions of the file that it will replace. */
static bool write_copy(const struct profile_output *output, const struct profile *profile,
                       char *name_template, struct error *error) {
    struct stat status;
    int fd = fstat(fileno(output->out), &status) == 0 ? mkostemp(name_template, O_CLOEXEC) : -1;
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out) return cannot_write(output->path, error);
    (void)!fchown(fd, status.st_uid, status.st_gid);
    fchmod(fd, status.st_mode & 0777);
    profile_write(profile, out);
    bool ok = (fflush(out) == 0 && fsync(fd) == 0) || cannot_write(output->path, error);
    if (!ok) fclose(out);
    if (ok && file_finish(out, output->path, error)) return true;
    unlink(name_template);
    return false;
}

static bool move_aside(struct profile_output *output, const char *file) {
    const char *aside = text("%s.1", file);
    for (unsigned number = 2; access(aside, F_OK) == 0; number++)
        aside = text("%s.%u", file, number);
    if (rename(file, aside) != 0) return false;
    output->earlier_path = aside;
    return true;
}

static bool replace(struct profile_output *output, const struct profile *profile,
                    bool keeps_earlier, struct error *error) {
    const char *file = file_behind(output->path);
    char *copy = text("%s/profile-XXXXXX", dirname(text("%s", file)));
    if (!write_copy(output, profile, copy, error))
        return fail_in(error, "%s is as it was", output->path);
    if ((keeps_earlier && !move_aside(output, file) && errno != ENOENT) || rename(copy, file) != 0)
        return fail(error, "cannot replace %s: %s; the new profile is in %s", output->path,
                    strerror(errno), copy);
    output->is_saved = true;
    return true;
}

/* Half a profile would read as a whole one with fewer sites, so it is taken back. */
static bool write_directly(struct profile_output *output, const struct profile *profile,
                           struct error *error) {
    profile_write(profile, output->out);
    if (output->out == stdout) return true;
    bool ok = file_finish(output->out, output->path, error);
    output->is_saved = ok && output->is_regular;
    if (!ok && output->is_regular) (void)!truncate(output->path, 0);
    if (!ok && output->is_new) unlink(output->path);
    return ok;
}

bool profile_output_save(struct profile_output *output, const struct profile *profile,
                         bool command_succeeded, struct error *error) {
    if (!output->has_content) return write_directly(output, profile, error);
    bool has_sites = profile_has_sites(profile), ok = true;
    if (has_sites || command_succeeded)
        ok = replace(output, profile, !has_sites || !command_succeeded, error);
    fclose(output->out);
    return ok;
}
