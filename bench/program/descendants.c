/* Walks a tree of processes in /proc. */
#include "program/descendants.h"

#include "system/clock.h"
#include "system/files.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct family {
    ARRAY_OF(pid_t);
};

static void add_children(struct family *family, pid_t process) {
    DIR *threads = opendir(text("/proc/%d/task", process));
    if (!threads) return;
    for (const struct dirent *thread = readdir(threads); thread; thread = readdir(threads)) {
        char *rest = file_text_or_empty(text("/proc/%d/task/%s/children", process, thread->d_name));
        for (long child = 0; (child = strtol(rest, &rest, 10)) > 0;)
            ARRAY_ADD(family, (pid_t)child);
    }
    closedir(threads);
}

/* The ancestor comes first. */
static struct family family_of(pid_t ancestor) {
    struct family family = {0};
    ARRAY_ADD(&family, ancestor);
    for (size_t i = 0; i < family.count; i++) add_children(&family, family.at[i]);
    return family;
}

size_t descendants_signal(pid_t ancestor, int signal) {
    struct family family = family_of(ancestor);
    for (size_t i = 1; i < family.count; i++) kill(family.at[i], signal);
    return family.count - 1;
}

/* proc(5) numbers the fields of `stat`. The second is a name in brackets, with any characters. */
static uint64_t ended_children_ns(pid_t process) {
    enum { AFTER_NAME = 3, USER_TICKS = 16, SYSTEM_TICKS = 17 };
    const char *name_end = strrchr(file_text_or_empty(text("/proc/%d/stat", process)), ')');
    struct words fields = words_split(name_end ? name_end + 2 : "", ' ');
    if (fields.count <= SYSTEM_TICKS - AFTER_NAME) return 0;
    uint64_t ticks = strtoull(fields.at[USER_TICKS - AFTER_NAME], NULL, 10) +
                     strtoull(fields.at[SYSTEM_TICKS - AFTER_NAME], NULL, 10);
    return ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
}

uint64_t descendants_cpu_ns(pid_t ancestor) {
    struct family family = family_of(ancestor);
    uint64_t total = 0;
    for (size_t i = 0; i < family.count; i++) {
        clockid_t clock = 0;
        if (i > 0 && clock_getcpuclockid(family.at[i], &clock) == 0) total += clock_ns(clock);
        total += ended_children_ns(family.at[i]);
    }
    return total;
}
