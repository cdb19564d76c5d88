/* Gives each running thread a small number, its slot, and takes it back once the thread is gone.
 * The kernel says whether a thread is gone, so it does not matter how it was created or how it
 * ended. A table that is all zero is empty, and processes may share one. */
#pragma once
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_SLOTS = 1 << 16, NO_SLOT = -1 };

struct slot_table {
    atomic_uint used, cursor;
    atomic_int refusals_left;           /* before a table that was found full is searched again */
    _Atomic uint64_t owners[MAX_SLOTS]; /* the process's id in the high half, the thread's below */
};

static inline pid_t slot_process(const struct slot_table *table, unsigned slot) {
    return (pid_t)(table->owners[slot] >> 32);
}

static inline bool slot_owner_is_gone(uint64_t owner) {
    if (!owner) return false;
    return syscall(SYS_tgkill, (pid_t)(owner >> 32), (pid_t)(uint32_t)owner, 0) != 0 &&
           errno == ESRCH;
}

/* Returns a slot below `limit` for the calling thread, or NO_SLOT. It may change errno. */
int slot_claim(struct slot_table *table, unsigned limit);
