/* A combining lock in C++ whose waiters sleep. Try it with
 *
 *     lockbench --locks=./combining.cpp,cc-synch,pthread-mutex
 *
 * Callers push their requests on a list. The one that finds the lock free runs its own section, and
 * then those on the list until it stays empty. */
#include <lockbench.h>

namespace {

struct Request {
    void (*section)(void *);
    void *argument;
    Request *next;
    std::atomic_uint is_waiting;
};

/* The lock is null when it is free. Otherwise it is the list, which ends in this. */
Request busy;
using List = std::atomic<Request *>;

void run_list(Request *request) {
    while (request != &busy) {
        Request *next = request->next; /* Its owner may use it again once it is served. */
        request->section(request->argument);
        request->is_waiting.store(0, std::memory_order_release);
        lb_futex_wake(&request->is_waiting, 1);
        request = next;
    }
}

bool try_release(List &list) {
    Request *expected = &busy;
    return list.compare_exchange_strong(expected, nullptr, std::memory_order_release,
                                        std::memory_order_relaxed);
}

void execute(void *lock, void *self, void (*section)(void *), void *argument) {
    List &list = *static_cast<List *>(lock);
    Request *mine = static_cast<Request *>(self), *head = nullptr;
    mine->section = section;
    mine->argument = argument;
    mine->is_waiting.store(1, std::memory_order_relaxed);
    while (!list.compare_exchange_strong(head, head ? mine : &busy, std::memory_order_acq_rel,
                                         std::memory_order_relaxed))
        mine->next = head;
    if (head) {
        while (mine->is_waiting.load(std::memory_order_acquire))
            lb_futex_wait(&mine->is_waiting, 1);
        return;
    }
    section(argument);
    while (!try_release(list)) run_list(list.exchange(&busy, std::memory_order_acquire));
}

} // namespace

LOCKBENCH_LOCK(.name = "combining", .size = sizeof(List), .thread_size = sizeof(Request),
               .waits = "sleeps", .sleeps = true, .execute = execute);
