/* Decides from a profile's rows whether locks are the problem. It prints nothing. */
#pragma once
#include "record/profile.h"

enum profile_verdict { PROFILE_UNKNOWN, PROFILE_LOCKS, PROFILE_NOT_LOCKS };
extern const char *const profile_verdict_names[];

/* Each of these stands against an all-clear. */
enum profile_doubt {
    DOUBT_FAILED,       /* The command did not succeed. */
    DOUBT_LEFT_RUNNING, /* Some of its processes outlived it. */
    DOUBT_UNSEEN, /* Some of its programs did not load our library, nor were their waits judged. */
    DOUBT_GO,     /* Go makes goroutines wait without blocking a thread. */
    DOUBT_UNRECORDED, /* There was no room for some lock calls. */
    DOUBT_NO_ACCOUNT, /* The file does not say where the threads' time went. */
    DOUBT_FEW_LOOKS,  /* The threads were sampled too seldom, or most were missed. */
    DOUBT_SHORT,      /* The threads ran so briefly that they need not have met. */
    DOUBT_IN_TURNS,   /* The threads took turns on about one CPU, and so hardly met. */
    DOUBT_DILUTED,    /* The waiting is small only beside threads that did not run. */
    DOUBT_CHANCE,     /* Too few samples were in locks to say whether that is much. */
    DOUBT_FAILED_TRIES,
    DOUBT_UNEXPLAINED, /* The threads were blocked for long in waits that we did not see. */
    DOUBT_SLEEPS,      /* They were blocked often in such waits. */
    DOUBT_KERNEL,      /* They ran in the kernel for long, as they do at a briefly held lock. */
    DOUBT_YIELDS,      /* They gave up their CPUs as often as a lock that yields does. */
    PROFILE_DOUBTS,
};

/* Where the time of all threads went. The parts add up to the total. An idle thread waits for work,
 * for a signal, or for a thread or a process to end. */
struct time_account {
    double total_ns, running_ns, cpu_wait_ns, lock_wait_ns, idle_ns, io_ns, unexplained_ns;
};

struct profile_findings {
    enum profile_verdict verdict;
    bool doubts[PROFILE_DOUBTS];
    double wait_ns, waiting_share; /* The share is of the lifetimes of threads that take locks. */
    double
        working_share; /* of the time not spent waiting for work or I/O, or 0 without an account */
    double sampled_wait_ns, barrier_wait_ns; /* These are parts of that time. */
    double failed_tries, unexplained_sleeps;
    bool has_account;
    struct time_account account;
    bool is_worth_trying_locks, can_swap;
};

/* The profile must have at least one row. */
struct profile_findings profile_findings_of(const struct profile *profile);
