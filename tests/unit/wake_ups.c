/* Waits on a condition variable are paired with the signals that can have ended them. */
#include "kinds/condition/wake_ups.h"
#include "unit.h"

static void a_thread_that_is_slow_to_run_keeps_its_old_signal(void **state) {
    struct wake_up ring[2];
    struct wake_ups all = {.waiting = 2, .room = 2, .ring = ring};
    wake_up_send(&all, 5);
    for (uint64_t time = 10; time < 15; time++) {
        uint64_t sent_before = all.sent;
        assert_true(wake_up_is_awaited(&all));
        wake_up_send(&all, time);
        assert_false(wake_up_is_awaited(&all));
        assert_int_equal(wake_up_take(&all, sent_before), time);
    }
    assert_int_equal(wake_up_take(&all, 0), 5);
    assert_int_equal(all.count, 0);
}

static void a_wait_takes_the_oldest_signal_that_came_while_it_lasted(void **state) {
    struct wake_up ring[4];
    struct wake_ups all = {.waiting = 4, .room = 4, .ring = ring};
    for (uint64_t time = 10; time <= 40; time += 10) wake_up_send(&all, time);
    assert_int_equal(wake_up_take(&all, 4), 0);
    assert_int_equal(wake_up_take(&all, 2), 30);
    assert_int_equal(wake_up_take(&all, 0), 10);
    assert_int_equal(wake_up_take(&all, 0), 20);
    assert_int_equal(wake_up_take(&all, 0), 40);
}

SUITE(cmocka_unit_test(a_thread_that_is_slow_to_run_keeps_its_old_signal),
      cmocka_unit_test(a_wait_takes_the_oldest_signal_that_came_while_it_lasted));
