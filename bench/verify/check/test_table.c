/* Lists the tests of `check`, with the threads that each needs and the locks that it is for. */
#include "verify/check/tests.h"

static bool is_semaphore(const struct lb_lock *lock) {
    return lock->release_n;
}

static bool has_readers(const struct lb_lock *lock) {
    return lock->acquire_shared;
}

static bool claims_fifo(const struct lb_lock *lock) {
    return lock->fifo;
}

const struct check_test check_tests[] = {
    {"exclusion", test_exclusion, ONE_PER_CPU, .zeroes_around_lock = true},
    {"wake-ups", test_wake_ups, MORE_THAN_CPUS},
    {"long hold", test_long_hold, 4},
    {"two locks", test_two_locks, 3},
    {"try", test_try, 3, WAY_TRY},
    {"timed", test_timed, 3, WAY_TIMED},
    {"shared", test_shared, 3, WAY_SHARED},
    {"queued readers", test_queued_readers, 3, WAY_SHARED},
    {"try shared", test_try_shared, 3, WAY_TRY_SHARED},
    {"FIFO", test_fifo, 4, .applies = claims_fifo},
    {"permits", test_permits, 3, .applies = is_semaphore, .permits = 3},
    {"signals", test_signals, 4, WAY_PLAIN},
    {"signals", test_signals, 4, WAY_TIMED},
    {"signals", test_signals, 4, WAY_SHARED},
    {"preemption", test_preemption, 3, .optional = true},
    {"many uses", test_many_uses, 2, WAY_PLAIN, .optional = true, .counts = "use"},
    {"many uses", test_many_uses, 2, WAY_TRY, .optional = true, .counts = "use"},
    {"many uses", test_many_uses, 2, WAY_TIMED, .optional = true, .counts = "use"},
    {"many uses", test_many_uses, 2, WAY_SHARED, .optional = true, .counts = "use"},
    {"many uses", test_many_uses, 2, WAY_TRY_SHARED, .optional = true, .counts = "use"},
    {"many uses", test_carries, 2, WAY_PLAIN, .optional = true, .counts = "use"},
    {"many uses", test_carries, 2, WAY_TRY, .optional = true, .counts = "use"},
    {"many uses", test_carries, 2, WAY_TIMED, .optional = true, .counts = "use"},
    {"many uses", test_carries, 2, WAY_SHARED, .optional = true, .counts = "use"},
    {"many uses", test_carries, 2, WAY_TRY_SHARED, .optional = true, .counts = "use"},
    {"many uses", test_carries_behind_writer, 2, WAY_TRY, .optional = true, .counts = "failure"},
    {"many uses", test_carries_behind_writer, 2, WAY_TIMED, .optional = true, .counts = "failure"},
    {"many uses", test_carries_behind_writer, 2, WAY_TRY_SHARED, .optional = true,
     .counts = "failure"},
    {"many uses", test_carries_behind_reader, 2, WAY_TRY, has_readers, .optional = true,
     .counts = "failure"},
    {"many uses", test_carries_behind_reader, 2, WAY_TIMED, has_readers, .optional = true,
     .counts = "failure"},
    {"many permits", test_many_permits, 2, .applies = is_semaphore, .permits = 300,
     .optional = true, .counts = "permit"},
    {"many readers", test_many_readers, MAX_CHECK_THREADS, WAY_SHARED, .optional = true,
     .counts = "reader"},
    {"many readers", test_many_readers, MAX_CHECK_THREADS, WAY_TRY_SHARED, .optional = true,
     .counts = "reader"},
    {"many waiters", test_many_waiters, MAX_CHECK_THREADS, WAY_PLAIN, .optional = true,
     .counts = "waiter"},
    {"many waiters", test_many_waiters, MAX_CHECK_THREADS, WAY_TIMED, .optional = true,
     .counts = "waiter"},
    {"many waiters", test_many_waiters, MAX_CHECK_THREADS, WAY_SHARED, .optional = true,
     .counts = "waiter"},
    {0},
};

bool check_test_applies(const struct check_test *test, const struct lb_lock *lock) {
    return lock_offers(lock, test->way) && (!test->applies || test->applies(lock));
}
