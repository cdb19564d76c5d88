#!/usr/bin/env bats
# The lengths that lockbench profile measures, held to programs that know their own, and its
# all-clear, which it withholds when other load makes the threads sleep.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load ../fixtures/program/build
load ../fixtures/profile/profile

@test "holds and gaps have their lengths" {
    build known.c known -O2
    profiled 0 holds 20000
    site holds '.hold_p50_ns > 18000 and .hold_p50_ns < 30000 and .gap_p50_ns > 36000 and .gap_p50_ns < 60000'
}

@test "taking a mutex back after a condition wait takes as long as the program itself finds" {
    build ../profile/waits.c waits -O1
    for waking in broadcast signal timeout c11; do
        waited 0 retake "$waking"
        site await_ready ".retakes == 3 and .wait_ns > 0.7 * $output and .wait_ns < 1.4 * $output"
    done
}

@test "threads that compute while the first one joins them get the all-clear, also from the file" {
    needs_two_cpus
    build ../profile/waits.c waits -O1
    all_clear waited 0 compute pair
    tells 'Locks are not the problem'
    [[ $stderr != *' swap '* ]]
    lockbench report p.csv --format=json | jq -e '.account | .running_ns > 1.5e8 and .idle_ns > 0 and
        (.running_ns + .cpu_wait_ns + .lock_wait_ns + .idle_ns + .unexplained_ns - .total_ns | fabs) < 1e6'
    split_rows p.csv -v OFS=, '{ NF = 38; print }' >old.csv
    verdict unknown old.csv
}

@test "a lock that is held too briefly to sleep on gets no all-clear" {
    needs_two_cpus
    build ../profile/waits.c waits -O1
    MALLOC_ARENA_MAX=1 waited 0 brief malloc
    verdict 'unknown|locks'
}
