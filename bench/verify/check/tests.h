/* Declares the tests of `check`: their table, and the body of each, which every thread of a test
 * runs. */
#pragma once
#include "verify/check/check_run.h"

/* These are the tests in the order in which they run. Several may share a name, one for each way of
 * acquiring. An entry without a name ends the table. */
extern const struct check_test check_tests[];
bool check_test_applies(const struct check_test *test, const struct lb_lock *lock);

/* These are in test_exclusion.c. */
void test_exclusion(struct check_thread *thread);
void test_wake_ups(struct check_thread *thread);
void test_long_hold(struct check_thread *thread);
void test_two_locks(struct check_thread *thread);

/* These are in test_ways.c. */
void test_try(struct check_thread *thread);
void test_timed(struct check_thread *thread);
void test_shared(struct check_thread *thread);
void test_queued_readers(struct check_thread *thread);
void test_try_shared(struct check_thread *thread);

/* These are in test_many_threads.c. */
void test_many_waiters(struct check_thread *thread);
void test_many_readers(struct check_thread *thread);

/* These are in test_permits.c. */
void test_permits(struct check_thread *thread);
void test_many_permits(struct check_thread *thread);

/* These are in test_carries.c. */
void test_carries(struct check_thread *thread);
void test_carries_behind_writer(struct check_thread *thread);
void test_carries_behind_reader(struct check_thread *thread);

/* Each of these has a file of its name. */
void test_fifo(struct check_thread *thread);
void test_preemption(struct check_thread *thread);
void test_signals(struct check_thread *thread);
void test_many_uses(struct check_thread *thread);
