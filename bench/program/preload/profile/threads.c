/* Gives each thread that takes a lock its slot, and records how long the thread lives. */
#include "program/preload/profile/profile.h"
#include "system/clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* glibc allocates to store the value of any later key. */
enum { KEYS_WITHOUT_MALLOC = 32 };

static pthread_key_t exit_key = KEYS_WITHOUT_MALLOC;
static uint64_t process_started_ns;

static void on_thread_exit(void *argument) {
    struct thread_slot *slot = argument;
    slot->seen_ns = now_ns();
    slot->ended = true;
}

__attribute__((destructor)) static void on_process_exit(void) {
    if (area) process_ended(area, this_process(), now_ns());
}

/* Any slots with our process id belong to the program that ran here before an exec. */
void threads_start(void) {
    process_started_ns = now_ns();
    process_ended(area, this_process(), process_started_ns);
    pthread_key_create(&exit_key, on_thread_exit);
}

void threads_after_fork(void) {
    process_started_ns = now_ns();
    if (exit_key < KEYS_WITHOUT_MALLOC) pthread_setspecific(exit_key, NULL);
}

/* The thread's age by field 22 of its stat file (see proc(5)), which is in whole clock ticks and so
 * is rounded down here. Plain system calls are no cancellation points. */
static uint64_t age_by_kernel(void) {
    char line[512] = {0};
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return 0;
    syscall(SYS_read, fd, line, sizeof line - 1);
    syscall(SYS_close, fd);
    const char *field = strrchr(line, ')');
    for (int number = 2; field && number < 22; number++) field = strchr(field + 1, ' ');
    if (!field) return 0;
    uint64_t born_ns = (strtoull(field, NULL, 10) + 1) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
    uint64_t now = clock_ns(CLOCK_BOOTTIME);
    return now > born_ns ? now - born_ns : 0;
}

/* A thread may work for long before its first lock, and that time is part of its life. In a sandbox
 * we may not ask the kernel, and know the age of only the first thread. */
static uint64_t thread_started_ns(uint64_t now) {
    if (process_is_sandboxed) return this_thread_id() == this_process() ? process_started_ns : now;
    uint64_t age = age_by_kernel(), cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (cpu_ns > age) age = cpu_ns;
    return age < now - process_started_ns ? now - age : process_started_ns;
}

struct thread_slot *thread_slot_open(void) {
    int saved_errno = errno;
    int number = slot_claim(&area->slots, PROFILE_SLOTS);
    struct thread_slot *slot = number == NO_SLOT ? NULL : &area->thread_slots[number];
    if (slot) {
        thread_slot_close(area, slot);
        slot->seen_ns = now_ns();
        slot->started_ns = thread_started_ns(slot->seen_ns);
        slot->ended = false;
        area->slot_hints[this_thread_id() % SLOT_HINTS] = (uint16_t)number;
        if (exit_key < KEYS_WITHOUT_MALLOC) pthread_setspecific(exit_key, slot);
    }
    errno = saved_errno;
    return slot;
}
