/* A call counts as input or output only if it is listed here, so an unknown one stays unexplained.
 */
#include "program/sampler/calls.h"

#include "system/clock.h"

#include <linux/futex.h>
#include <sys/syscall.h>

// clang-format off
static const long io_calls[] = {
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2,
    SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_pwritev2,
    SYS_sendfile, SYS_splice, SYS_tee, SYS_copy_file_range,
    SYS_openat, SYS_close, SYS_getdents64, SYS_newfstatat, SYS_statx, SYS_mkdirat, SYS_unlinkat,
    SYS_renameat2, SYS_ftruncate, SYS_fallocate,
    SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs, SYS_sync_file_range, SYS_msync,
    SYS_accept, SYS_accept4, SYS_connect, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg,
    SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_msgrcv, SYS_msgsnd, SYS_mq_timedreceive,
    SYS_mq_timedsend, SYS_ppoll, SYS_pselect6, SYS_epoll_pwait, SYS_epoll_pwait2,
    SYS_io_getevents, SYS_io_pgetevents, SYS_io_submit, SYS_io_uring_enter,
#ifdef __x86_64__
    SYS_open, SYS_mkdir, SYS_unlink, SYS_rename, SYS_poll, SYS_select, SYS_epoll_wait,
#endif
};
// clang-format on

static bool is_io(long number) {
    for (size_t i = 0; i < sizeof io_calls / sizeof *io_calls; i++)
        if (io_calls[i] == number) return true;
    return false;
}

static int futex_command(const struct system_call *call) {
    return (int)call->arguments[1] & FUTEX_CMD_MASK;
}

struct futex_wait futex_wait_of(const struct system_call *call) {
    int command = futex_command(call);
    return (struct futex_wait){.word = call->arguments[0],
                               .expected = (uint32_t)call->arguments[2],
                               .has_timeout = call->arguments[3] != 0,
                               .is_private = call->arguments[1] & FUTEX_PRIVATE_FLAG,
                               .inherits_priority =
                                   command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2,
                               .has_bit_set = command == FUTEX_WAIT_BITSET};
}

/* To join a thread is to wait on a futex that holds its id. Those of locks are private, or hold at
 * most 2, or have a flag beside the id. */
static enum call_purpose futex_purpose(struct thread_list *list, const struct thread *thread,
                                       const struct system_call *call) {
    struct futex_wait wait = futex_wait_of(call);
    if (wait.inherits_priority) return CALL_FUTEX;
    if (futex_command(call) != FUTEX_WAIT && !wait.has_bit_set) return CALL_OTHER;
    bool is_join = !wait.is_private && wait.expected > 2 && wait.expected <= FUTEX_TID_MASK &&
                   thread_list_has(list, thread->process, (pid_t)wait.expected);
    return is_join ? CALL_IDLE : CALL_FUTEX;
}

/* SQLite, which is among the most patient, polls its locks every 100 ms. */
static enum call_purpose sleep_purpose(const struct thread *thread, uint64_t length_address) {
    struct timespec length = {0};
    address_space_read(&thread->process->space, length_address, &length, sizeof length);
    return length.tv_sec == 0 && (uint64_t)length.tv_nsec <= 100 * MS ? CALL_NAP : CALL_IO;
}

enum call_purpose call_purpose(struct thread_list *list, const struct thread *thread,
                               const struct system_call *call) {
    const uint64_t *arguments = call->arguments;
    switch (call->number) {
    case SYS_futex: return futex_purpose(list, thread, call);
    case SYS_nanosleep: return sleep_purpose(thread, arguments[0]);
    case SYS_clock_nanosleep:
        return arguments[1] & TIMER_ABSTIME ? CALL_IO : sleep_purpose(thread, arguments[2]);
    case SYS_pselect6:
        return arguments[0] == 0 && arguments[4] ? sleep_purpose(thread, arguments[4]) : CALL_IO;
    /* A child that we do not see may be waiting for a lock. */
    case SYS_wait4:
    case SYS_waitid: return thread->process->has_had_children ? CALL_IDLE : CALL_OTHER;
#ifdef __x86_64__
    case SYS_pause:
#endif
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait: return CALL_IDLE;
    default: return is_io(call->number) ? CALL_IO : CALL_OTHER;
    }
}
