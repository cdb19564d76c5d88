/* A look at a thread that has not run costs one read of a file that is kept open. New threads and
 * processes are searched for only when the kernel has given out an id. */
#include "program/sampler/threads.h"

#include "program/sampler/permission.h"
#include "system/clock.h"
#include "system/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CLOSED = -1 };

static int open_in_thread(const struct thread *thread, const char *name) {
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread->process->space.process, thread->id,
             name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_text(int fd, char *bytes, size_t size) {
    ssize_t length = fd < 0 ? 0 : pread(fd, bytes, size - 1, 0);
    bytes[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool read_once(int fd, char *bytes, size_t size) {
    bool ok = read_text(fd, bytes, size);
    if (fd >= 0) close(fd);
    return ok;
}

static bool read_file(const struct thread_list *list, struct thread *thread, enum thread_file file,
                      char *bytes, size_t size) {
    static const char *const names[KEPT_FILES] = {
        [FILE_TIMES] = "schedstat", [FILE_CALL] = "syscall", [FILE_STATUS] = "status"};
    if (thread->files[file] != CLOSED) return read_text(thread->files[file], bytes, size);
    int fd = open_in_thread(thread, names[file]);
    /* Among many threads, the room is left to the file that is read at every look. */
    if (fd > list->most_files / (file == FILE_TIMES ? 1 : 16)) return read_once(fd, bytes, size);
    thread->files[file] = fd;
    return read_text(fd, bytes, size);
}

static void read_times(const struct thread_list *list, struct thread *thread) {
    char line[96], *rest = line;
    thread->earlier_times = thread->times;
    thread->has_ended = !read_file(list, thread, FILE_TIMES, line, sizeof line);
    thread->read_at_ns = now_ns();
    thread->has_run = false;
    if (thread->has_ended) return;
    thread->times.running_ns = strtoull(rest, &rest, 10);
    thread->times.cpu_wait_ns = strtoull(rest, &rest, 10);
    thread->times.turns = strtoull(rest, &rest, 10);
    thread->has_run = memcmp(&thread->times, &thread->earlier_times, sizeof thread->times) != 0;
    if (thread->has_run) thread->needs_search = thread->process->needs_search = true;
}

/* This is all that a thread shows while it is in no system call, or if we may not trace it. */
static enum thread_state state_by_letter(const struct thread *thread) {
    char line[128];
    read_once(open_in_thread(thread, "stat"), line, sizeof line);
    const char *name_end = strrchr(line, ')');
    if (!name_end || !name_end[1] || strchr("ZX", name_end[2])) return THREAD_GONE;
    return name_end[2] == 'R' ? THREAD_RUNNABLE : THREAD_BLOCKED;
}

enum thread_state thread_state(struct thread_list *list, struct thread *thread,
                               struct system_call *call) {
    char line[256], *rest = NULL;
    *call = (struct system_call){-1};
    if (!read_file(list, thread, FILE_CALL, line, sizeof line) && errno_is_refusal() &&
        !list->refusal && state_by_letter(thread) == THREAD_BLOCKED)
        list->refusal = refusal_to_sample(thread->process->space.process);
    if (strcmp(line, "running\n") == 0) return THREAD_RUNNABLE;
    long number = strtol(line, &rest, 10);
    if (rest == line || number < 0) return state_by_letter(thread);
    call->number = number;
    for (size_t i = 0; i < sizeof call->arguments / sizeof *call->arguments; i++)
        call->arguments[i] = strtoull(rest, &rest, 16);
    call->stack_pointer = strtoull(rest, &rest, 16);
    call->program_counter = strtoull(rest, &rest, 16);
    return call->program_counter ? THREAD_BLOCKED : THREAD_GONE;
}

static void read_field(const char *status, const char *label, uint64_t *value) {
    const char *found = strstr(status, label);
    if (found) *value = strtoull(found + strlen(label), NULL, 10);
}

void thread_read_switches(const struct thread_list *list, struct thread *thread,
                          struct thread_switches *switches) {
    char status[8192];
    read_file(list, thread, FILE_STATUS, status, sizeof status);
    read_field(status, "\nvoluntary_ctxt_switches:", &switches->sleeps);
    read_field(status, "\nnonvoluntary_ctxt_switches:", &switches->preemptions);
}

bool thread_list_has(struct thread_list *list, const struct process *process, pid_t thread) {
    const struct thread *found = lookup_at(&list->threads_by_id, (uint64_t)thread)->pointer;
    return found && found->process == process;
}

static struct process *add_process(struct thread_list *list, pid_t id) {
    struct process *process = pool_alloc(1, sizeof *process);
    *process = (struct process){{id, &list->files}, .is_counted = true, .needs_search = true};
    lookup_at(&list->processes_by_id, (uint64_t)id)->pointer = process;
    LIST_INSERT_HEAD(&list->processes, process, link);
    return process;
}

static void remove_process(struct thread_list *list, struct process *process) {
    lookup_at(&list->processes_by_id, (uint64_t)process->space.process)->pointer = NULL;
    LIST_REMOVE(process, link);
    address_space_forget(&process->space);
}

static void remove_thread(struct thread_list *list, struct thread *thread) {
    for (enum thread_file file = 0; file < KEPT_FILES; file++)
        if (thread->files[file] != CLOSED) close(thread->files[file]);
    lookup_at(&list->threads_by_id, (uint64_t)thread->id)->pointer = NULL;
    LIST_REMOVE(thread, link);
    if (--thread->process->thread_count == 0) remove_process(list, thread->process);
}

/* Listing thousands of threads is slow. Their folder has two links more than there are threads. */
static bool has_all_threads(const struct process *process, const char *folder) {
    struct stat status;
    return !process->has_lost_thread && stat(folder, &status) == 0 &&
           status.st_nlink == process->thread_count + 2;
}

static void add_threads(struct thread_list *list, struct process *process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process->space.process);
    DIR *folder = has_all_threads(process, path) ? NULL : opendir(path);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        void **known = &lookup_at(&list->threads_by_id, (uint64_t)id)->pointer;
        if (id == 0 || *known) continue;
        struct thread *thread = *known = pool_alloc(1, sizeof *thread);
        *thread = (struct thread){id, process, .files = {CLOSED, CLOSED, CLOSED}};
        LIST_INSERT_HEAD(&list->threads, thread, link);
        process->thread_count++;
        read_times(list, thread);
    }
    if (folder) closedir(folder);
    process->needs_search = process->has_lost_thread = false;
    if (process->thread_count == 0) remove_process(list, process);
}

static void add_children(struct thread_list *list, struct thread *thread) {
    thread->needs_search = false;
    int fd = open_in_thread(thread, "children");
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file) return;
    for (char word[16]; fscanf(file, "%15s", word) == 1;) {
        pid_t id = (pid_t)strtol(word, NULL, 10);
        thread->process->has_had_children = true;
        if (id != getpid() && !lookup_at(&list->processes_by_id, (uint64_t)id)->pointer)
            add_threads(list, add_process(list, id));
    }
    fclose(file);
}

/* Only a thread that has run can have made another. An orphan may go to the first thread of an
 * ancestor that has not. New threads go to the front of the list, and get a round of their own. */
static void search(struct thread_list *list) {
    for (struct process *process = LIST_FIRST(&list->processes), *next = NULL; process;
         process = next) {
        next = LIST_NEXT(process, link);
        if (process->needs_search || process->has_lost_thread) add_threads(list, process);
    }
    for (struct thread *done = NULL, *first = NULL; (first = LIST_FIRST(&list->threads)) != done;
         done = first)
        for (struct thread *thread = first; thread != done; thread = LIST_NEXT(thread, link))
            if (thread->needs_search || thread->id == list->ancestor) add_children(list, thread);
}

/* The last field of /proc/loadavg is the newest id on the machine. A thread may have its id a
 * while before it is listed, so the search is repeated now and then. */
static bool may_have_grown(struct thread_list *list) {
    char line[128];
    read_once(open("/proc/loadavg", O_RDONLY | O_CLOEXEC), line, sizeof line);
    const char *last = strrchr(line, ' ');
    long newest = last ? strtol(last, NULL, 10) : 0;
    if (newest == 0 || newest != list->newest_id) list->updates_since_growth = 0;
    list->newest_id = newest;
    unsigned updates = list->updates_since_growth++;
    return updates < 2 || updates % 8 == 0;
}

/* A process that leaves the list with its last known thread may have new ones, which a search finds
 * before that. */
void thread_list_update(struct thread_list *list) {
    bool has_lost_one = false;
    for (struct thread *thread = LIST_FIRST(&list->threads), *next = NULL; thread; thread = next) {
        next = LIST_NEXT(thread, link);
        if (thread->has_ended) {
            remove_thread(list, thread);
            continue;
        }
        read_times(list, thread);
        if (thread->has_ended) has_lost_one = thread->process->has_lost_thread = true;
    }
    if (may_have_grown(list) || has_lost_one) search(list);
}

void thread_list_keep_files_open(struct thread_list *list) {
    enum { MOST_FILES = 1 << 16, SPARE_FILES = 128 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max < MOST_FILES ? limit.rlim_max : MOST_FILES;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0) list->most_files = (int)limit.rlim_cur - SPARE_FILES;
}

void thread_list_start(struct thread_list *list, pid_t ancestor, bool is_counted) {
    list->ancestor = ancestor;
    add_process(list, ancestor)->is_counted = is_counted;
}

void thread_list_close(struct thread_list *list) {
    while (!LIST_EMPTY(&list->threads)) remove_thread(list, LIST_FIRST(&list->threads));
    code_files_close(&list->files);
}
