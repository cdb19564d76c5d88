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

RARE struct swap_thread *thread_register(void) {
    int saved_errno = errno;
    int slot = slot_claim(&slots, MAX_SLOTS);
    if (slot == NO_SLOT) stop_program(PROBLEM_TOO_MANY_THREADS);
    /* With more threads than slots over all processes, the rest go uncounted. */
    int shared_slot = slot_claim(&area->slots, MAX_SLOTS);
    struct acquisition_counts *counts =
        shared_slot == NO_SLOT ? &unshared_area.counts[slot] : &area->counts[shared_slot];
    threads[slot] = (struct swap_thread){counts, &errno, ++last_serial};
    current_thread = &threads[slot];
    errno = saved_errno;
    return current_thread;
}

bool threads_forget_after_fork(void) {
    bool any_inside = false;
    for (unsigned slot = 0; slot < slots.used; slot++) {
        if (threads[slot].inside) any_inside = true;
        threads[slot].inside = 0;
        slots.owners[slot] = 0;
    }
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
