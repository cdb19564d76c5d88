#!/usr/bin/env bats
# Neighbours, arrivals and goals.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "neighbours are swept, recorded, replayed and plotted, in either spelling" {
    exits 0 lockbench --locks=ttas --threads=1x --cs=1us --neighbors=0,1x --reps=2 --duration=60ms --output="$PWD/a.csv"
    cells a.csv "map(.neighbours) == [0, $(nproc)] and .[0].neighbour_share == null and
        .[1].neighbour_share > 0 and .[1].neighbour_share < 1.5"
    run ! pgrep -f -- "--output=$PWD/"
    exits 0 lockbench replay a.csv --output=b.csv
    [[ $(fields a.csv neighbours) == "$(fields b.csv neighbours)" ]]
    exits 0 lockbench plot a.csv
    [[ -s a-plots/neighbour-share.svg ]]
}

has_neighbours() {
    (($(pgrep -cf -- "--output=$PWD/") >= 5))
}

nothing_runs() {
    ! pgrep -f -- "--output=$PWD/" >/dev/null
}

@test "neighbours end with a trial that crashes, and with a lockbench that is killed" {
    exits 1 lockbench --locks="$UNRULY:fault=crash" --threads=1 --neighbours=3 "${QUICK[@]}" --output="$PWD/a.csv"
    nothing_runs
    "$LOCKBENCH" --locks=ttas --threads=1 --cs=100 --neighbours=3 --duration=1min --output="$PWD/b.csv" 3>&- &
    eventually has_neighbours
    kill -KILL $!
    eventually nothing_runs
}

@test "a load is a share of the ideal rate, and the tail is plotted against it" {
    exits 0 lockbench --locks=ttas --threads=1 --cs=8us --think=2us --rate=10%,30% --reps=2 --duration=10ms --output=a.csv
    cells a.csv 'map([.offered_load, .rate_per_s]) == [[0.1, 10000], [0.3, 30000]]'
    exits 0 lockbench plot a.csv
    [[ -s a-plots/tail-by-load.svg ]]
    exits 0 lockbench replay a.csv --output=b.csv
    [[ $(fields a.csv rate_per_s burst) == "$(fields b.csv rate_per_s burst)" ]]
}

@test "overload is named, and its waits run from the due time" {
    exits 0 lockbench --locks=pthread-mutex --threads=1 --cs=100us --rate=400% --reps=2 --duration=50ms --output=a.csv
    says 'this is overload'
    cells a.csv '.[0] | (.notes | test("overload") and test("open-max")) and .wait_p50_ns > 10e6 and .waits > 1500'
}

@test "conditions that make no sense are refused" {
    refuses 'does nothing without --rate' --burst=4
    refuses 'a percent sign, or none' --rate=50k,30%
    refuses 'not a rate' --rate=fast
    refuses 'outside the limits' --rate=0
    refuses 'there is none' --rate=30% --cs=0 --think=0
    refuses 'cannot go with --roles' --rate=1k --roles=a,b
    refuses 'does not apply to the reduce workload' --workload=reduce --rate=1k
    refuses 'one of throughput, latency, cpu, balanced' --goal=speed
    refuses "is 'all'" gate ttas ttas --conditions=some
    refuses 'belong to the mutex and barrier workloads' gate c11 c11 --workload=refcount --conditions=all
}

@test "the goal is kept in the file, and report can rank by another" {
    exits 0 lockbench --locks=ttas,pthread-mutex --threads=1 --cs=100 --reps=2 --duration=2ms --goal=cpu --output=a.csv
    says 'least CPU per operation'
    exits 0 lockbench report a.csv
    says 'Ranking by CPU per operation'
    exits 0 lockbench report a.csv --goal=latency
    says 'shortest p99.9 wait'
    exits 0 lockbench plot a.csv --goal=latency
    grep -q 'shortest p99.9 wait' a-plots/winners.svg
}

@test "a gate over all conditions catches a lock that burns CPU, and its file gives the verdict again" {
    slowed=$ROOT/scripts/measure/slowed.c
    exits 1 lockbench gate futex-mutex "$slowed:waste=5000" --conditions=all --threads=1 --cs=100 --duration=25ms --long=0 \
        --reps=80 --budget=5min --output=a.csv
    says 'alone, 100 ns +CPU per operation .*regressed'
    [[ $(lockbench report a.csv --format=json | jq -c '[.cells[] | .condition, .metric] | unique | length') == 7 ]]
    exits 1 lockbench gate --from=a.csv
    lockbench report a.csv --format=junit | xmllint --noout -
    exits 0 lockbench plot a.csv
    [[ -s a-plots/ratios-3.svg ]]
}
