/* Compiles a plug-in if it is source, and reads its descriptor through a child process. */
#include "contenders/plugin.h"

#include "contenders/compiler.h"
#include "contenders/descriptor.h"
#include "contenders/source_hash.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "system/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_plugin_path(const char *name) {
    return is_source_path(name) || text_ends_with(name, ".so");
}

/* This is the descriptor as the child found it, with copies of all that it points to. */
enum { MAX_CHOICES = 32, TEXT_BYTES = 200, MAX_DEPENDENCIES = 256 };
struct probe {
    const char *library;
    bool loaded;
    struct error error;
    struct lb_lock lock;
    struct lb_param params[LB_MAX_PARAMS + 1];
    const char *choices[LB_MAX_PARAMS][MAX_CHOICES + 1];
    size_t text_count;
    char texts[4 + LB_MAX_PARAMS * (MAX_CHOICES + 2)][TEXT_BYTES];
    size_t dependency_count;
    /* These libraries were loaded with it. */
    char dependencies[MAX_DEPENDENCIES][PATH_MAX];
};

/* Each trial loads a plug-in's libraries anew, so they must stay as they were when it was opened.
 */
struct watched_file {
    const char *library; /* This is the `library` of the lock_entry that needs the file. */
    const char *path;
    struct stat status;
};
static struct { ARRAY_OF(struct watched_file); } watched_files;

static void keep_text(struct probe *probe, const char **string) {
    if (*string) *string = strncpy(probe->texts[probe->text_count++], *string, TEXT_BYTES - 1);
}

static bool keep_param(struct probe *probe, size_t index) {
    struct lb_param *param = &probe->params[index];
    *param = probe->lock.params[index];
    keep_text(probe, &param->name);
    keep_text(probe, &param->summary);
    for (size_t i = 0; param->choices && param->choices[i]; i++) {
        if (i == MAX_CHOICES)
            return fail(&probe->error, "%s has over %d choices", param->name, MAX_CHOICES);
        probe->choices[index][i] = param->choices[i];
        keep_text(probe, &probe->choices[index][i]);
    }
    if (param->choices) param->choices = probe->choices[index];
    return true;
}

/* The loader appends what a library needs to its list, after that library. */
static void keep_dependencies(struct probe *probe, void *handle) {
    struct link_map *map = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) return;
    for (map = map->l_next; map && probe->dependency_count < MAX_DEPENDENCIES; map = map->l_next)
        snprintf(probe->dependencies[probe->dependency_count++], PATH_MAX, "%s", map->l_name);
}

static void look_inside(void *argument) {
    struct probe *probe = argument;
    void *handle = NULL;
    if (!descriptor_load(probe->library, &probe->lock, &handle, &probe->error)) return;
    for (size_t i = 0; i < param_count(&probe->lock); i++)
        if (!keep_param(probe, i)) return;
    keep_text(probe, &probe->lock.name);
    keep_text(probe, &probe->lock.summary);
    keep_text(probe, &probe->lock.waits);
    keep_text(probe, &probe->lock.hazard);
    probe->lock.params = probe->params;
    keep_dependencies(probe, handle);
    probe->loaded = true;
}

static void watch_file(const struct lock_entry *entry, const char *path) {
    struct watched_file file = {entry->library, path};
    if (path && stat(path, &file.status) == 0) ARRAY_ADD(&watched_files, file);
}

static bool probe_library(struct lock_entry *entry, struct build_inputs *inputs,
                          struct error *error) {
    struct probe *probe = shared_alloc(sizeof *probe);
    struct child_end end;
    probe->library = entry->library;
    watch_file(entry, entry->library);
    if (!child_run(look_inside, probe, 10 * SECOND, &end, error)) return false;
    if (end.timed_out) return fail(error, "it hangs while loading");
    if (!end.returned) return fail(error, "it crashed while loading: %s", child_end_in_words(&end));
    if (!probe->loaded) return fail(error, "%s", probe->error.text);
    entry->lock = probe->lock;
    for (size_t i = 0; i < probe->dependency_count; i++) {
        words_add(&inputs->build, probe->dependencies[i]);
        watch_file(entry, probe->dependencies[i]);
    }
    return true;
}

/* The library moves into memory, where it lasts exactly as long as the program. */
static bool keep_library(const char *path, struct lock_entry *entry, struct error *error) {
    struct file_content library;
    if (!file_read(path, &library, error)) return false;
    int fd = memfd_create("plug-in", MFD_CLOEXEC);
    if (fd < 0) return fail(error, "cannot keep the compiled library: %s", strerror(errno));
    entry->library = text("/proc/self/fd/%d", fd);
    if (write(fd, library.bytes, library.size) != (ssize_t)library.size)
        return fail(error, "cannot keep the compiled library: %s", strerror(errno));
    return true;
}

static bool compile(struct lock_entry *entry, struct words cflags, struct build_inputs *inputs,
                    struct error *error) {
    struct build_dir build_dir;
    if (!build_dir_open(&build_dir, cflags, error)) return false;
    const char *source = build_dir_source(&build_dir, entry), *messages = NULL;
    const char *library = build_dir_path(&build_dir, "lock.so");
    bool ok = build_dir_make_library(&build_dir, source, library, inputs, &messages, error);
    fputs(messages, stderr);
    ok = ok && keep_library(library, entry, error);
    if (ok) entry->compiler = build_dir_compiler(&build_dir, source);
    build_dir_close(&build_dir);
    return ok;
}

/* The program has the system's C++ library loaded, and a plug-in can get no other beside it. One
 * that needs the newer library of its own compiler is therefore built again, with a copy inside. */
static bool compile_and_probe(struct lock_entry *entry, struct words cflags,
                              struct build_inputs *inputs, struct error *error) {
    static const char own_library[] = "-static-libstdc++";
    if (!compile(entry, cflags, inputs, error)) return false;
    if (probe_library(entry, inputs, error)) return true;
    if (!strstr(error->text, "libstdc++.so.6: version") || words_have(cflags, own_library))
        return fail_in(error, "%s", entry->name);
    struct words flags = {0};
    words_add_all(&flags, cflags);
    words_add(&flags, own_library);
    return compile_and_probe(entry, flags, inputs, error);
}

static bool open_anew(const char *path, struct words cflags, const struct lock_entry **opened,
                      struct error *error) {
    struct lock_entry *entry = pool_alloc(1, sizeof *entry);
    struct build_inputs inputs = {0};
    struct file_content content;
    if (!file_read(path, &content, error)) return false;
    pool_free(content.bytes);
    if (!text_is_utf8(path)) return fail(error, "the path %s is not UTF-8", path);
    *entry = (struct lock_entry){.name = path, .lock_free_method = -1};
    *opened = entry;
    if (is_source_path(path)) {
        entry->source = path;
        if (!compile_and_probe(entry, cflags, &inputs, error)) return false;
    } else {
        entry->library = strchr(path, '/') ? path : text("./%s", path);
        words_add(&inputs.own, path);
        if (!probe_library(entry, &inputs, error)) return fail_in(error, "%s", path);
    }
    entry->hash = source_hash_of(inputs.own, inputs.build);
    return true;
}

struct opened_plugin {
    const char *flags;
    const struct lock_entry *entry;
};

/* A plug-in is compiled once for each set of flags, however often it is named or looked at. */
bool plugin_open(const char *path, struct words cflags, const struct lock_entry **opened,
                 struct error *error) {
    static struct { ARRAY_OF(struct opened_plugin); } earlier;
    const char *flags = words_join(cflags, "\n");
    for (size_t i = 0; i < earlier.count; i++) {
        *opened = earlier.at[i].entry;
        if (strcmp((*opened)->name, path) == 0 && strcmp(earlier.at[i].flags, flags) == 0)
            return true;
    }
    if (!open_anew(path, cflags, opened, error)) return false;
    ARRAY_ADD(&earlier, (struct opened_plugin){flags, *opened});
    return true;
}

static bool is_unchanged(const struct watched_file *file) {
    const struct stat *then = &file->status;
    struct stat now;
    return stat(file->path, &now) == 0 && now.st_ino == then->st_ino &&
           now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

bool lock_entry_unchanged(const struct lock_entry *entry, struct error *error) {
    for (size_t i = 0; entry->library && i < watched_files.count; i++) {
        const struct watched_file *file = &watched_files.at[i];
        if (file->library != entry->library || is_unchanged(file)) continue;
        return fail(error, "%s changed while it was being measured",
                    file->path == entry->library ? entry->name : file->path);
    }
    return true;
}

bool lock_entry_load(const struct lock_entry *entry, struct lb_lock *lock, struct error *error) {
    void *handle = NULL;
    *lock = entry->lock;
    if (!entry->library || descriptor_load(entry->library, lock, &handle, error)) return true;
    error->kind = ERROR_LOCK_FAILED;
    return false;
}
