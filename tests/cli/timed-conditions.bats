#!/usr/bin/env bats
# Arrivals keep to their rate, given the CPUs to do so.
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
