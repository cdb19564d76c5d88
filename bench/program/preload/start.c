/* Starts a preloaded library, and follows what happens to its process as a whole: a fork, a seccomp
 * filter, or a second C library. */
#include "program/preload/connection.h"
#include "program/preload/hooks.h"
#include "program/preload/obstacles.h"
#include "program/preload/redirect.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

atomic_bool preload_started, process_is_sandboxed, expects_second_libc;
void (*before_second_libc)(void);

static pid_t known_process;

pid_t this_process(void) {
    return process_is_sandboxed ? known_process : getpid();
}

/* glibc makes the id of a thread's clock without a system call: it is the complement of the
 * thread's id, above three bits for the kind of clock. */
pid_t this_thread_id(void) {
    if (!process_is_sandboxed) return gettid();
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    return (pid_t)(~(unsigned)clock >> 3);
}

static void after_fork_in_child(void) {
    known_process = this_thread_id();
    on_fork_in_child();
}

/* Handlers run in a child in the order of registration, so ours precedes all of the program's. */
static void prepare_for_forks(void) {
    glibc_register_atfork(NULL, NULL, after_fork_in_child, NULL);
}

static void start_hooks(void) {
    void *shared_area = connect_to_lockbench();
    if (run_state && !redirection_is_whole())
        note_unseen(run_state, OBSTACLE_NOT_REDIRECTED, program_invocation_name);
    on_start(shared_area);
    atomic_store(&preload_started, true);
}

RARE void preload_start(void) {
    static pthread_once_t prepared = PTHREAD_ONCE_INIT, connected = PTHREAD_ONCE_INIT;
    static _Thread_local bool starting;
    if (starting) return;
    int saved_errno = errno, cancel_state = 0;
    starting = true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&prepared, prepare_for_forks);
    /* There is no environment yet while the functions of a .preinit_array run. */
    if (environ) pthread_once(&connected, start_hooks);
    pthread_setcancelstate(cancel_state, NULL);
    starting = false;
    errno = saved_errno;
}

__attribute__((constructor)) static void start_or_withdraw(void) {
    ensure_started();
    if (!run_state) clean_own_environment();
}

void *reserve_memory(size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* pthread_atfork calls this. Starting here puts our handler in front of the program's. */
static int our_register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                               void *module) {
    ensure_started();
    return glibc_register_atfork(prepare, parent, child, module);
}

static void before_seccomp(void) {
    ensure_started();
    known_process = this_process();
    process_is_sandboxed = true;
    if (run_state) run_state->was_sandboxed = true;
}

/* On both processors, variable arguments of these types arrive where named ones do. */
static int our_prctl(int option, unsigned long a, unsigned long b, unsigned long c,
                     unsigned long d) {
    if (option == PR_SET_SECCOMP) before_seccomp();
    return prctl(option, a, b, c, d);
}

static long our_syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_futex) return on_futex((long[]){a, b, c, d, e, f}, THE_CALLER);
    if (number == SYS_seccomp || (number == SYS_prctl && a == PR_SET_SECCOMP)) before_seccomp();
    return syscall(number, a, b, c, d, e, f);
}

/* Another namespace gets a C library of its own, whose locks we do not see. The call stands last so
 * that it becomes a jump: glibc searches for the file on the caller's behalf. */
static void *our_dlmopen(Lmid_t namespace, const char *file, int flags) {
    ensure_started();
    if (namespace != LM_ID_BASE) {
        expects_second_libc = true;
        if (run_state) note_unseen(run_state, OBSTACLE_SECOND_LIBC, program_invocation_name);
        if (before_second_libc) before_second_libc();
    }
    return dlmopen(namespace, file, flags);
}

static int our_dlclose(void *library) {
    ensure_started();
    int result = dlclose(library);
    after_unload();
    return result;
}

const struct redirection process_redirections[] = {
    REDIRECT(__register_atfork, our_register_atfork),
    REDIRECT(prctl, our_prctl),
    REDIRECT(syscall, our_syscall),
    REDIRECT(dlmopen, our_dlmopen),
    REDIRECT(dlclose, our_dlclose),
    {0},
};

/* AddressSanitizer's shared runtime refuses to start behind another library, which might hide its
 * functions. This one hides none. lockbench says the same in ASAN_OPTIONS, for a program that has
 * this function itself; a script may overwrite that variable. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return ASAN_MAY_COME_LATER;
}
