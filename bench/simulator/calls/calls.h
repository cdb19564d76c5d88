/* What a loaded library calls in place of ThreadSanitizer's runtime, of lockbench's waiting
 * functions, and of the C and C++ libraries. This is what the files of this folder share. */
#pragma once
#include "simulator/fibers.h"
#include "simulator/running.h"

#include <time.h>

/* A hook of the compiler's instrumentation. The libraries' functions are in table.def. */
struct call {
    const char *name;
    void (*function)(void);
};

#define CALL(name, function)                                                                       \
    { name, (void (*)(void))(function) }

/* It ends with a zero entry. */
extern const struct call access_calls[];

enum { ATOMIC_WAIT_PROXIES = 16 };

/* What the libraries keep for the whole process. It lies on the simulated heap, so that it is reset
 * with it and has the same address in every run. */
extern struct process_data {
    bool is_program; /* A lock is only a guest in some process, of which nothing is known. */
    struct exit_call *exit_calls;
    unsigned started_threads, ended_threads;
    bool main_has_left; /* It has called pthread_exit. */
    unsigned key_count;
    struct key {
        void (*destructor)(void *);
        bool is_deleted;
    } keys[MAX_KEYS];
    struct generators *generators; /* Those of rand and drand48, once they are used. */
    uint32_t atomic_wait_proxies[ATOMIC_WAIT_PROXIES];
} * process;

void plain_read(const void *address, size_t size);
void plain_write(void *address, size_t size);
/* These two do nothing for a size of zero. */
void library_reads(const void *address, size_t size);
void library_writes(void *address, size_t size);
/* Reads the string with its terminator, but at most `most` bytes, and returns its length. */
size_t library_reads_string(const char *string, size_t most);
/* Reads a std::string and its characters, and returns those. */
const char *library_reads_cpp_string(const void *string);

/* Stores a result where the caller asked for it. */
#define STORE_RESULT(pointer, value) (plain_write(pointer, sizeof *(pointer)), *(pointer) = (value))

/* Sets the thread's errno and returns -1. */
int fail_with_errno(int number);
/* Turns zero or an error's number into what the function of <threads.h> returns. */
int c11_result(int problem);

/* Draws from the schedule's own random numbers, which keeps a search from being complete. */
uint64_t any_bits(void);

void spin_hint(void);
/* Returns the monotonic time. Every deadline of an operation is such a time. */
uint64_t read_clock(void);
/* Reads the time, and says whether its nanoseconds are in range. NULL counts as valid. */
bool read_time_argument(const struct timespec *time);
/* Whether pthreads can wait for a time of this clock. */
bool is_waiting_clock(clockid_t clock);
/* For both, NULL gives NEVER. */
uint64_t deadline_at(clockid_t clock, const struct timespec *time);
uint64_t deadline_after(const struct timespec *duration);

/* Takes the kernel's six arguments, and returns as the kernel does: an error as minus its number.
 */
long system_call(long number, const long *arguments);

/* The data of the thread with this handle. A handle that no thread has is a failure. */
struct thread_data *thread_with_handle(unsigned long handle);
/* A new thread's affinity is that of its attributes, or else the caller's. Returns zero or EINVAL.
 */
int choose_affinity(cpu_set_t *affinity, const pthread_attr_t *attributes);
void run_key_destructors(void);
void run_thread_local_destructors(void);

/* Returns zeroed memory for the libraries' own records, of which the driver is not told. */
void *heap_take(size_t size);

/* The first of each pair remembers the state just after loading, and the second returns to it. */
void heap_remember(void);
void heap_reset(void);
void streams_remember(void);
void streams_reset(void);

/* The variable in which libstdc++ counts the threads inside std::atomic's wait, up to gcc 15. */
#define ATOMIC_WAIT_TABLE "_ZZNSt8__detail18__waiter_pool_base6_S_forEPKvE3__w"
