/* Walks a tree of processes in /proc. */
#include "program/descendants.h"

#include "system/clock.h"
#include "system/files.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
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
enum stat_field { AFTER_NAME = 3, KERNEL_TICKS = 15, CHILDREN_USER_TICKS, CHILDREN_KERNEL_TICKS };

/* The sampler calls this at every look, so it takes no memory from the pool. */
static uint64_t stat_field_ns(pid_t process, enum stat_field wanted) {
    char path[32], line[512] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    (void)!fread(line, 1, sizeof line - 1, file);
    fclose(file);
    const char *field = strrchr(line, ')');
    for (unsigned number = AFTER_NAME; field && number <= wanted; number++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
}

uint64_t process_kernel_ns(pid_t process) {
    return stat_field_ns(process, KERNEL_TICKS);
}

uint64_t descendants_cpu_ns(pid_t ancestor) {
    struct family family = family_of(ancestor);
    uint64_t total = 0;
    for (size_t i = 0; i < family.count; i++) {
        clockid_t clock = 0;
        if (i > 0 && clock_getcpuclockid(family.at[i], &clock) == 0) total += clock_ns(clock);
        total += stat_field_ns(family.at[i], CHILDREN_USER_TICKS) +
                 stat_field_ns(family.at[i], CHILDREN_KERNEL_TICKS);
    }
    return total;
}
