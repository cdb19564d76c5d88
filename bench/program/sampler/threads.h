/* Keeps the list of a program's threads, and reads what /proc says of each. */
#pragma once
#include "program/sampler/address_space.h"

struct process {
    struct address_space space;
    bool is_counted, has_had_children, has_lost_thread, needs_search;
    unsigned thread_count;
    uint64_t kernel_ns; /* The sampler has counted this much. */
    LIST_ENTRY(process) link;
};

/* The kernel's totals for one thread. They are exact while the thread is blocked. */
struct thread_times {
    uint64_t running_ns, cpu_wait_ns, turns;
};

struct thread_switches {
    uint64_t sleeps, preemptions;
};

enum thread_file { FILE_TIMES, FILE_CALL, FILE_STATUS, KEPT_FILES };

/* The record stays in the pool when the thread has ended. */
struct thread {
    pid_t id;
    struct process *process;
    struct thread_times times, earlier_times; /* at this look and the one before */
    uint64_t read_at_ns;
    bool has_run; /* between the two */
    bool has_ended, needs_search;

    /* These are the sampler's. */
    uint64_t active_at_ns; /* the last look at which it ran, or had run */
    struct thread_history *history;
    const void *mark;

    int files[KEPT_FILES];
    LIST_ENTRY(thread) link;
};

/* Start from all zero. */
struct thread_list {
    LIST_HEAD(, thread) threads; /* Those that have ended stay until the next update. */
    const char *refusal;         /* why we may not see some thread's system call, or NULL */

    LIST_HEAD(, process) processes;
    struct code_files files;
    struct lookup threads_by_id, processes_by_id;
    pid_t ancestor;
    long newest_id;
    unsigned updates_since_growth;
    int most_files;
};

/* The list is to hold the threads of this process's descendants, and with `is_counted` its own. */
void thread_list_start(struct thread_list *list, pid_t ancestor, bool is_counted);
/* This makes updates cheaper. It raises our limit on open files, which a new process inherits. */
void thread_list_keep_files_open(struct thread_list *list);
/* Reads every thread's times, and adds the new threads. */
void thread_list_update(struct thread_list *list);
void thread_list_close(struct thread_list *list);
bool thread_list_has(struct thread_list *list, const struct process *process, pid_t thread);

/* A number of -1 stands for a thread that is blocked outside any call, as in a page fault. */
struct system_call {
    long number;
    uint64_t arguments[6], stack_pointer, program_counter;
};

enum thread_state { THREAD_RUNNABLE, THREAD_BLOCKED, THREAD_GONE };

/* The call is that of a blocked thread, and has the number -1 if we may not see it. */
enum thread_state thread_state(struct thread_list *list, struct thread *thread,
                               struct system_call *call);
/* Leaves them alone if the thread has gone. */
void thread_read_switches(const struct thread_list *list, struct thread *thread,
                          struct thread_switches *switches);
