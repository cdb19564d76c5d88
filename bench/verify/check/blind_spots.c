/* Looks through the symbols and the assembly of an instrumented lock for blind spots. */
#include "verify/check/blind_spots.h"

#include <string.h>

// clang-format off
/* These order nothing between threads, or are part of the harness. */
static const char *const HARMLESS[] = {
    "lb_yield", "lb_pause", "lb_sleep_ns", "lb_now_ns", "lb_futex_wait", "lb_futex_wait_until",
    "lb_futex_wake", "harness_syscall",
    "_GLOBAL_OFFSET_TABLE_", "__stack_chk_fail", "__stack_chk_guard", "__assert_fail", "abort",
    "__errno_location", "__tls_get_addr", "__gcc_personality_v0", "_Unwind_Resume",
    "memset", "memcpy", "memmove", "memcmp", "memchr", "bcmp", "malloc", "calloc", "realloc", "free",
    "aligned_alloc", "posix_memalign", "memalign", "__memset_chk", "__memcpy_chk", "__memmove_chk",
    "sched_yield", "thrd_yield", "nanosleep", "clock_nanosleep", "usleep", "clock_gettime",
    "gettimeofday", "getpid", "gettid", "sched_getcpu", "getcpu", "sysconf",
    "stderr", "fprintf", "__fprintf_chk", "fputs", "fwrite",
    "pthread_self", "pthread_equal", "pthread_yield", "pthread_key_create", "pthread_key_delete",
    "pthread_getspecific", "pthread_setspecific",
    "pthread_attr_init", "pthread_attr_destroy", "pthread_attr_setdetachstate",
    "pthread_attr_setstacksize",
    "pthread_mutexattr_init", "pthread_mutexattr_destroy", "pthread_mutexattr_settype",
    "pthread_mutexattr_setprotocol", "pthread_mutexattr_setpshared", "pthread_mutexattr_setrobust",
    "pthread_mutex_consistent",
    "pthread_rwlockattr_init", "pthread_rwlockattr_destroy", "pthread_rwlockattr_setkind_np",
    "pthread_rwlockattr_setpshared",
    "pthread_condattr_init", "pthread_condattr_destroy", "pthread_condattr_setclock",
    "pthread_condattr_setpshared",
    /* The rest is C++: exceptions, new and delete, the clocks, and the start of a program. */
    "__gxx_personality_v0", "__cxa_begin_catch", "__cxa_end_catch", "__cxa_rethrow",
    "_ZSt9terminatev", "_ZSt20__throw_system_errori", "_ZSt17__throw_bad_allocv",
    "_ZSt20__throw_length_errorPKc", "_ZSt28__throw_bad_array_new_lengthv",
    "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZnwmSt11align_val_t",
    "_ZnamSt11align_val_t", "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t",
    "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t",
    "_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv",
    "__cxa_atexit", "__cxa_thread_atexit", "__cxa_guard_acquire", "__cxa_guard_release",
    "__cxa_guard_abort", "__dso_handle", "__libc_single_threaded", "_ZNSt8ios_base4InitC1Ev",
    "_ZNSt8ios_base4InitD1Ev", "_ZSt21ios_base_library_initv",
    /* std::condition_variable only passes its calls on to pthreads. */
    "_ZNSt18condition_variableC1Ev", "_ZNSt18condition_variableD1Ev",
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE",
    "_ZNSt18condition_variable10notify_oneEv", "_ZNSt18condition_variable10notify_allEv",
    NULL};

/* Where ThreadSanitizer intercepts one of these, it also knows what order the call creates. */
static const char *const SYNCHRONISING[] = {
    "pthread_create", "pthread_join", "pthread_detach", "pthread_once",
    "pthread_mutex_init", "pthread_mutex_destroy", "pthread_mutex_lock", "pthread_mutex_trylock",
    "pthread_mutex_timedlock", "pthread_mutex_clocklock", "pthread_mutex_unlock",
    "pthread_spin_init", "pthread_spin_destroy", "pthread_spin_lock", "pthread_spin_trylock",
    "pthread_spin_unlock",
    "pthread_rwlock_init", "pthread_rwlock_destroy", "pthread_rwlock_rdlock",
    "pthread_rwlock_tryrdlock", "pthread_rwlock_timedrdlock", "pthread_rwlock_clockrdlock",
    "pthread_rwlock_wrlock", "pthread_rwlock_trywrlock", "pthread_rwlock_timedwrlock",
    "pthread_rwlock_clockwrlock", "pthread_rwlock_unlock",
    "pthread_cond_init", "pthread_cond_destroy", "pthread_cond_wait", "pthread_cond_timedwait",
    "pthread_cond_clockwait", "pthread_cond_signal", "pthread_cond_broadcast",
    "pthread_barrier_init", "pthread_barrier_destroy", "pthread_barrier_wait",
    "sem_init", "sem_destroy", "sem_wait", "sem_trywait", "sem_timedwait", "sem_clockwait",
    "sem_post", "sem_getvalue",
    NULL};

/* Instrumented code has these only from an intrinsic, or in a function that opts out. */
static const char *const UNSEEN_INSTRUCTIONS[] = {
    "mfence", "sfence", "lfence", "xbegin", "lock", "dmb", "dsb", NULL};
// clang-format on

static bool is_instrumentation(const char *symbol) {
    return strncmp(symbol, "__tsan_", strlen("__tsan_")) == 0;
}

/* The compiler starts each instruction on a line of its own, after a tab. */
static const char *unseen_instruction(const char *assembly) {
    for (const char *at = strstr(assembly, "\n\t"); at; at = strstr(at, "\n\t")) {
        at += strlen("\n\t");
        size_t length = strcspn(at, " \t\n;");
        for (const char *const *name = UNSEEN_INSTRUCTIONS; *name; name++)
            if (strlen(*name) == length && strncmp(at, *name, length) == 0) return *name;
    }
    return NULL;
}

bool check_no_blind_spot(const struct instrumented *lock, const char *assembly,
                         struct words *needed, struct error *error) {
    struct words harmless = words_of(HARMLESS), synchronising = words_of(SYNCHRONISING);
    for (size_t i = 0; i < lock->outside_symbols.count; i++) {
        const char *symbol = lock->outside_symbols.at[i];
        if (words_have(synchronising, symbol))
            words_add(needed, symbol);
        else if (!is_instrumentation(symbol) && !words_have(harmless, symbol))
            return fail_as(error, ERROR_UNSUPPORTED, "it calls %s, whose code is out of sight",
                           symbol);
    }
    if (lock->has_opaque_assembly)
        return fail_as(error, ERROR_UNSUPPORTED, "it uses inline assembly");
    const char *instruction = unseen_instruction(assembly);
    if (instruction)
        return fail_as(error, ERROR_UNSUPPORTED, "it uses the instruction %s", instruction);
    return true;
}
