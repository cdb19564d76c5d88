/* Each piece of evidence that an all-clear needs, taken away in turn. */
#include "analysis/profile_verdict.h"
#include "program/sampler/permission.h"
#include "unit.h"

#include <string.h>

/* Eight threads compute for a second on two CPUs, while a ninth joins them. */
static struct site computing(void) {
    static const struct {
        enum site_column column;
        double number;
    } figures[] = {{S_ACQUISITIONS, 16}, {S_CONTENDED, 0},     {S_WAIT, 0},       {S_ELAPSED, 1e9},
                   {S_THREAD_TIME, 8e9}, {S_CPU_TIME, 2e9},    {S_RUNNABLE, 8e9}, {S_IDLE, 1e9},
                   {S_BLOCKED, 0},       {S_EXIT_CODE, 0},     {S_LOOKS, 100},    {S_SLEEPS, 20},
                   {S_MOST_THREADS, 9},  {S_PREEMPTIONS, 400}, {S_PROCESSES, 1}};
    struct site site = site_empty();
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        site.at[figures[i].column].number = figures[i].number;
    site.at[S_LEFT_RUNNING].text = site.at[S_UNSEEN].text = "no";
    return site;
}

static struct profile_findings findings_with(enum site_column column, union value value) {
    struct site site = computing();
    site.at[column] = value;
    return profile_findings_of(&(struct profile){&site, 1});
}

static void one_doubt_is_enough_to_withhold_the_all_clear(void **state) {
    const struct {
        enum site_column column;
        union value value;
        enum profile_doubt doubt;
    } cases[] = {{S_EXIT_CODE, {134}, DOUBT_FAILED},
                 {S_LEFT_RUNNING, {.text = "yes"}, DOUBT_LEFT_RUNNING},
                 {S_UNSEEN, {.text = "yes"}, DOUBT_UNSEEN},
                 {S_RUNTIME, {.text = "go"}, DOUBT_GO},
                 {S_UNRECORDED, {1}, DOUBT_UNRECORDED},
                 {S_BLOCKED, {NAN}, DOUBT_NO_ACCOUNT},
                 {S_LOOKS, {3}, DOUBT_FEW_LOOKS},
                 {S_RUNNABLE, {0}, DOUBT_FEW_LOOKS},
                 {S_CPU_TIME, {5e7}, DOUBT_SHORT},
                 {S_CPU_TIME, {1e9}, DOUBT_IN_TURNS},
                 {S_WAIT, {2e8}, DOUBT_DILUTED},
                 {S_FAILED, {5000}, DOUBT_FAILED_TRIES},
                 {S_BLOCKED, {2e8}, DOUBT_UNEXPLAINED}, /* only 2% of all the threads' time */
                 {S_SLEEPS, {1000}, DOUBT_SLEEPS},
                 {S_KERNEL_TIME, {6e8}, DOUBT_KERNEL},
                 {S_PREEMPTIONS, {1e5}, DOUBT_YIELDS}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct profile_findings found = findings_with(cases[i].column, cases[i].value);
        assert_int_equal(found.verdict, PROFILE_UNKNOWN);
        for (enum profile_doubt doubt = 0; doubt < PROFILE_DOUBTS; doubt++)
            assert_int_equal(found.doubts[doubt], doubt == cases[i].doubt);
    }
}

static void the_account_adds_up_and_earns_a_verdict(void **state) {
    struct profile_findings found = findings_with(S_BLOCKED, (union value){5e7});
    assert_int_equal(found.verdict, PROFILE_NOT_LOCKS);
    assert_near(found.account.unexplained_ns, 5e7, 0);
    assert_near(found.account.cpu_wait_ns, 6e9, 1);
    found = findings_with(S_WAIT, (union value){7e9});
    assert_int_equal(found.verdict, PROFILE_LOCKS);
    assert_near(found.account.lock_wait_ns + found.account.running_ns + found.account.idle_ns,
                found.account.total_ns, 1);
}

/* On one malloc arena, threads lose half of their CPU time to futex calls, and seldom sleep. */
static void time_in_the_kernel_with_a_few_sleeps_may_be_a_lock(void **state) {
    struct site site = computing();
    site.at[S_KERNEL_TIME].number = 2e8;
    assert_int_equal(profile_findings_of(&(struct profile){&site, 1}).verdict, PROFILE_NOT_LOCKS);
    site.at[S_SLEEPS].number = 100;
    struct profile_findings found = profile_findings_of(&(struct profile){&site, 1});
    assert_true(found.doubts[DOUBT_KERNEL] && !found.doubts[DOUBT_SLEEPS]);
    assert_int_equal(found.verdict, PROFILE_UNKNOWN);
    site.at[S_MOST_THREADS].number = 1;
    assert_false(profile_findings_of(&(struct profile){&site, 1}).doubts[DOUBT_KERNEL]);
}

static void two_threads_that_share_a_cpu_get_no_all_clear(void **state) {
    struct site site = computing();
    site.at[S_MOST_THREADS].number = 3;
    site.at[S_RUNNABLE].number = 2e9;
    assert_int_equal(profile_findings_of(&(struct profile){&site, 1}).verdict, PROFILE_NOT_LOCKS);
    site.at[S_CPU_TIME].number = 1e9;
    assert_true(profile_findings_of(&(struct profile){&site, 1}).doubts[DOUBT_IN_TURNS]);
}

/* A hundred threads wait for work or for I/O for a second, and hardly run. */
static struct site resting(void) {
    struct site site = computing();
    site.at[S_MOST_THREADS].number = 100;
    site.at[S_THREAD_TIME].number = 1e11;
    site.at[S_IDLE].number = site.at[S_IO].number = 5e10;
    site.at[S_RUNNABLE].number = site.at[S_CPU_TIME].number = 2e7;
    site.at[S_UNEXPLAINED].number = 0;
    site.at[S_SLEEPS].number = site.at[S_EXPLAINED_SLEEPS].number = 5000;
    site.at[S_UNSEEN].text = "yes";
    return site;
}

static enum profile_verdict verdict_of(struct site site) {
    return profile_findings_of(&(struct profile){&site, 1}).verdict;
}

static void threads_at_rest_get_the_all_clear_only_if_their_waits_are_explained(void **state) {
    struct site site = resting();
    assert_int_equal(verdict_of(site), PROFILE_NOT_LOCKS);
    site.at[S_EXPLAINED_SLEEPS].number = 2000;
    assert_int_equal(verdict_of(site), PROFILE_UNKNOWN);
    site = resting();
    site.at[S_BLOCKED].number = site.at[S_UNEXPLAINED].number = 1e8;
    assert_int_equal(verdict_of(site), PROFILE_UNKNOWN);
    site = resting();
    site.at[S_ELAPSED].number = 5e7;
    assert_int_equal(verdict_of(site), PROFILE_UNKNOWN);
}

static void threads_at_rest_do_not_hide_a_lock(void **state) {
    struct site site = resting();
    site.at[S_WAIT].number = site.at[S_BLOCKED].number = 5e8;
    assert_int_equal(verdict_of(site), PROFILE_LOCKS);
    site.at[S_WAIT].number = site.at[S_BLOCKED].number = 1e7;
    assert_int_equal(verdict_of(site), PROFILE_NOT_LOCKS);
}

static void a_few_samples_in_a_lock_earn_no_verdict(void **state) {
    struct site site = resting();
    site.at[S_WAIT].number = site.at[S_BLOCKED].number = 6e7;
    assert_int_equal(verdict_of(site), PROFILE_LOCKS);
    site.at[S_SAMPLED].text = "yes";
    assert_int_equal(verdict_of(site), PROFILE_UNKNOWN);
    site.at[S_WAIT].number = site.at[S_BLOCKED].number = 4e7;
    assert_int_equal(verdict_of(site), PROFILE_UNKNOWN);
    site.at[S_WAIT].number = site.at[S_BLOCKED].number = 2e8;
    assert_int_equal(verdict_of(site), PROFILE_LOCKS);
}

static void a_refusal_to_sample_names_what_would_lift_it(void **state) {
    assert_non_null(strstr(what_would_allow_sampling(0, true), "CAP_SYS_PTRACE"));
    assert_non_null(strstr(what_would_allow_sampling(1, true), "kernel.yama.ptrace_scope=0"));
    assert_non_null(strstr(what_would_allow_sampling(1, false), "another user"));
    assert_non_null(strstr(what_would_allow_sampling(2, true), "sudo"));
    assert_null(strstr(what_would_allow_sampling(3, false), "sudo"));
}

SUITE(cmocka_unit_test(one_doubt_is_enough_to_withhold_the_all_clear),
      cmocka_unit_test(the_account_adds_up_and_earns_a_verdict),
      cmocka_unit_test(time_in_the_kernel_with_a_few_sleeps_may_be_a_lock),
      cmocka_unit_test(two_threads_that_share_a_cpu_get_no_all_clear),
      cmocka_unit_test(threads_at_rest_get_the_all_clear_only_if_their_waits_are_explained),
      cmocka_unit_test(threads_at_rest_do_not_hide_a_lock),
      cmocka_unit_test(a_few_samples_in_a_lock_earn_no_verdict),
      cmocka_unit_test(a_refusal_to_sample_names_what_would_lift_it));
