#!/usr/bin/env bats
# Arrivals keep to their rate, given the CPUs to do so, and threads to their quota.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "arrivals come at their rate, with threads asleep in between" {
    exits 0 lockbench --locks=pthread-mutex --threads=2 --cs=1us --rate=1k --burst=1,10 --reps=3 --duration=200ms --output=a.csv
    cells a.csv 'map(.burst) == [1, 10] and all(.rate_per_s == 1000 and .ops_per_s > 700 and .ops_per_s < 1300 and
        .cpu_ns_per_op * .ops < 0.3 * .elapsed_ns)'
    says 'Ranking by p99.9 wait'
}

@test "handoff's arrivals show what a semaphore that polls costs between bursts" {
    exits 0 lockbench --workload=handoff --locks="posix-semaphore,$ROOT/tests/fixtures/conditions/polling.c" --threads=2 \
        --rate=1k --burst=4 --reps=1 --duration=200ms --output=a.csv
    cells a.csv 'all(.ops_per_s > 400 and .ops_per_s < 1600) and
        (INDEX(.lock) | .polling.cpu_ns_per_op > 3 * ."posix-semaphore".cpu_ns_per_op)'
}

@test "under a quota the threads get their share of the CPU time, and their neighbours are not held to it" {
    exits 0 lockbench --locks=ttas --threads=4x --cs=1us --think=0 --quota=0.1 --neighbours=1 --reps=1 --duration=400ms --output=a.csv
    cells a.csv '.[0] | .cpus_used > 0.05 and .cpus_used < 0.15 and .neighbour_share > 0.3 and .wait_max_ns > 30e6'
}
