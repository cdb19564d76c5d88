/* Keeps a record for each thread of the program that takes a lock. */
#include "program/preload/connection.h"
#include "program/preload/swap/swap.h"

#include <signal.h>

/* Stands in for the shared memory before it is mapped, and in a process that outlives lockbench. */
static struct swap_area unshared_area;
struct swap_area *area = &unshared_area;

_Thread_local struct swap_thread *current_thread;

/* These are not thread-local, because the child of a fork has to look at them all. */
static struct swap_thread threads[MAX_SLOTS];
static struct slot_table slots;
static atomic_uint last_serial;
static unsigned slots_of_parents;

RARE struct swap_thread *thread_register(void) {
    int saved_errno = errno;
    int slot = slot_claim(&slots, MAX_SLOTS);
    if (slot == NO_SLOT) stop_program(PROBLEM_TOO_MANY_THREADS);
    /* With more threads than slots over all processes, the rest go uncounted. */
    int shared_slot = slot_claim(&area->slots, MAX_SLOTS);
    struct acquisition_counts *counts =
        shared_slot == NO_SLOT ? &unshared_area.counts[slot] : &area->counts[shared_slot];
    /* The read locks of the slot's last thread are still held, so their record stays. */
    struct swap_thread *me = current_thread = &threads[slot];
    me->counts = counts;
    me->errno_address = &errno;
    me->serial = ++last_serial;
    me->inside = 0;
    me->storage = NULL;
    me->latest.mutex = NULL;
    me->has_locked = me->is_guest = false;
    errno = saved_errno;
    return current_thread;
}

static unsigned slots_ever_used(void) {
    unsigned used = slots.used;
    return used > slots_of_parents ? used : slots_of_parents;
}

unsigned read_depth_of_all(unsigned number) {
    unsigned sum = 0;
    for (unsigned slot = 0; slot < slots_ever_used(); slot++)
        sum += read_depth(&threads[slot], number);
    return sum;
}

bool threads_forget_after_fork(void) {
    bool any_inside = false;
    for (unsigned slot = 0; slot < slots.used; slot++) {
        if (threads[slot].inside) any_inside = true;
        threads[slot].inside = 0;
        slots.owners[slot] = 0;
    }
    slots_of_parents = slots_ever_used();
    slots.used = 0;
    current_thread = NULL;
    return any_inside;
}

RARE _Noreturn void stop_program(enum swap_problem problem) {
    enum swap_problem none = PROBLEM_NONE;
    atomic_compare_exchange_strong(&area->problem, &none, problem);
    static const char farewell[] =
        "lockbench: this process cannot go on with the swapped lock. Run "
        "it in the foreground to learn why.\n";
    if (run_state && run_state->has_ended)
        (void)!write(STDERR_FILENO, farewell, sizeof farewell - 1);
    kill(this_process(), SIGKILL);
    _exit(1);
}
