/* Walks a tree of processes in /proc, and reads the system call in which each thread waits. */
#include "program/profile_sampler.h"

#include "system/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* One look at one process. */
struct look {
    struct thread_sampler *sampler;
    pid_t process;
    int folder; /* /proc/PID/task */
    bool has_children;
    bool *has_sleeper; /* It is shared by all processes. */
};

struct system_call {
    long number;
    unsigned long long arguments[4];
};

static int open_in_thread(const struct look *look, pid_t thread, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "%d/%s", thread, name);
    return openat(look->folder, path, O_RDONLY | O_CLOEXEC);
}

/* The line is empty if the file cannot be read. */
static void read_line(const struct look *look, pid_t thread, const char *name, char *line,
                      size_t size) {
    int fd = open_in_thread(look, thread, name);
    ssize_t length = fd < 0 ? 0 : read(fd, line, size - 1);
    line[length > 0 ? length : 0] = '\0';
    if (fd >= 0) close(fd);
}

static void add_children(struct look *look, pid_t thread) {
    int fd = open_in_thread(look, thread, "children");
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (!file) return;
    for (char word[16]; fscanf(file, "%15s", word) == 1; look->has_children = true)
        ARRAY_ADD(&look->sampler->processes, (pid_t)strtol(word, NULL, 10));
    fclose(file);
}

static void list_threads(DIR *folder, struct ids *threads) {
    threads->count = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (entry->d_name[0] != '.') ARRAY_ADD(threads, (pid_t)strtol(entry->d_name, NULL, 10));
}

/* To join a thread is to wait on a futex that holds its id. Those of locks are private, or hold at
 * most 2, or have a flag beside the id. */
static bool is_join(const struct look *look, const struct system_call *call) {
    uint32_t operation = (uint32_t)call->arguments[1] & ~(uint32_t)FUTEX_CLOCK_REALTIME;
    pid_t awaited = (pid_t)call->arguments[2];
    if (call->number != SYS_futex || awaited <= 2) return false;
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET) return false;
    for (size_t i = 0; i < look->sampler->threads.count; i++)
        if (look->sampler->threads.at[i] == awaited) return true;
    return false;
}

/* Nobody can end a wait on a private futex but another thread of the same process. */
static bool is_sleep(const struct look *look, const struct system_call *call) {
    if (call->number == SYS_nanosleep || call->number == SYS_clock_nanosleep) return true;
    bool has_timeout = call->arguments[3] != 0;
    return call->number == SYS_futex && call->arguments[1] & FUTEX_PRIVATE_FLAG && has_timeout &&
           look->sampler->threads.count == 1;
}

/* A sleep may be the pause between two tries of a lock. So it is taken for a timer only in a
 * process's first thread, and only in one at a time. */
static bool is_idle(const struct look *look, pid_t thread, const struct system_call *call) {
    if (call->number == SYS_wait4 || call->number == SYS_waitid ||
        call->number == SYS_rt_sigsuspend)
        return look->has_children;
    if (call->number == SYS_rt_sigtimedwait || is_join(look, call)) return true;
    if (thread != look->process || *look->has_sleeper || !is_sleep(look, call)) return false;
    *look->has_sleeper = true;
    return true;
}

/* This is all that a thread shows while it is in no system call, or if we may not trace it. */
static enum thread_state state_by_letter(const struct look *look, pid_t thread) {
    char line[128];
    read_line(look, thread, "stat", line, sizeof line);
    const char *name_end = strrchr(line, ')');
    if (!name_end || !name_end[1] || strchr("ZX", name_end[2])) return THREAD_GONE;
    return name_end[2] == 'R' ? THREAD_RUNNABLE : THREAD_BLOCKED;
}

static enum thread_state state_of(const struct look *look, pid_t thread) {
    char line[256], *rest = NULL;
    read_line(look, thread, "syscall", line, sizeof line);
    if (strcmp(line, "running\n") == 0) return THREAD_RUNNABLE;
    struct system_call call = {strtol(line, &rest, 10)};
    if (rest == line || call.number < 0) return state_by_letter(look, thread);
    for (size_t i = 0; i < sizeof call.arguments / sizeof *call.arguments; i++)
        call.arguments[i] = strtoull(rest, &rest, 16);
    return is_idle(look, thread, &call) ? THREAD_IDLE : state_by_letter(look, thread);
}

void sample_threads(struct thread_sampler *sampler, pid_t ancestor) {
    uint64_t now = now_ns(), interval_ns = sampler->looks++ ? now - sampler->last_look_ns : 0;
    unsigned thread_count = 0;
    bool has_sleeper = false;
    sampler->last_look_ns = now;
    sampler->processes.count = 0;
    ARRAY_ADD(&sampler->processes, ancestor);
    for (size_t next = 0; next < sampler->processes.count; next++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/task", sampler->processes.at[next]);
        DIR *folder = opendir(path);
        if (!folder) continue;
        struct look look = {sampler, sampler->processes.at[next], dirfd(folder), false,
                            &has_sleeper};
        list_threads(folder, &sampler->threads);
        for (size_t i = 0; i < sampler->threads.count; i++)
            add_children(&look, sampler->threads.at[i]);
        for (size_t i = 0; next > 0 && i < sampler->threads.count; i++, thread_count++)
            sampler->time_ns[state_of(&look, sampler->threads.at[i])] += interval_ns;
        closedir(folder);
    }
    if (thread_count > sampler->most_threads) sampler->most_threads = thread_count;
}
