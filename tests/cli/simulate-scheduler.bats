#!/usr/bin/env bats
# simulate with more threads than CPUs, neighbours, arrivals and a quota. Simulated figures do not
# depend on the host's speed, so these tests can check them.
# shellcheck disable=SC2016 # jq has variables too.
load helpers

FIXTURES=$ROOT/tests/fixtures/simulate
RATE='def rate(name): .[] | select(.lock == name) | .ops_per_s;'

# simulated FLAGS...: one pass on two cores, whose slices last 1 ms, into s.csv
simulated() {
    sed 's/^nodes = .*/nodes = 1/; s/^cores_per_cache = .*/cores_per_cache = 2/
        s/^threads_per_core = .*/threads_per_core = 1/; $a time_slice = 1ms' \
        "$FIXTURES/round.machine" >two.machine
    exits "${code:-0}" lockbench simulate --machine=two.machine --reps=1 --output=s.csv --force "$@"
}

@test "a preempted waiter stops a queue that spins, and not one that yields or sleeps" {
    simulated --locks=ticket,yields=ticket:hint=yield,futex-mutex --threads=4x --cs=5us --think=0
    cells s.csv "$RATE"'(rate("ticket") | . > 300 and . < 3000)
        and rate("yields") > 30 * rate("ticket") and rate("futex-mutex") > 30 * rate("ticket")'
    # Spinning uses up both CPUs, and each wait lasts a round of the scheduler or more.
    cells s.csv '.[] | select(.lock == "ticket") | .threads == 8 and .jain > 0.99
        and (.cpu_ns_per_op * .ops_per_s / 1e9 | . > 1.98 and . < 2.02) and .wait_p50_ns > 3e6'
}

@test "a preempted holder costs a spin lock the rest of a round" {
    simulated --locks=ttas --threads=2,8 --cs=20us --think=0 --duration=200ms
    cells s.csv 'INDEX(.threads) | .["8"].ops_per_s / .["2"].ops_per_s | . > 0.15 and . < 0.5'
}

@test "neighbours get their share of the CPUs, and more of it from a lock that sleeps" {
    in_ci || skip "runs in CI"
    simulated --locks=ttas,futex-mutex --threads=2 --neighbours=2 --cs=50us --think=0 --duration=100ms
    cells s.csv 'INDEX(.lock) | map_values(.neighbour_share) | .ttas > 0.47 and .ttas < 0.53
        and .["futex-mutex"] > 0.6'
}

@test "threads that are not pinned even out over the CPUs" {
    in_ci || skip "runs in CI"
    simulated --locks=none --threads=3 --cs=0 --think=50us --placement=compact,unpinned --stall=1ms \
        --stall-every=20 --duration=200ms
    cells s.csv 'INDEX(.placement) | .unpinned.ops_per_s > 1.03 * .compact.ops_per_s'
}

@test "a quota holds the threads to their share, and a wait lasts until the next period" {
    simulated --locks=ticket --threads=2 --cs=50us --think=0 --quota=0,0.5
    cells s.csv 'INDEX(.quota) | (.["0.5"].ops_per_s / .["0"].ops_per_s | . > 0.245 and . < 0.255)
        and (.["0.5"].wait_max_ns | . > 74e6 and . < 76e6)'
}

@test "arrivals set the rate, and a lock that cannot keep up is overloaded" {
    simulated --locks=ticket,futex-mutex,cc-synch --threads=2 --cs=10us --think=0 --rate=1k,200k
    cells s.csv 'map(select(.rate_per_s == 1000)) | length == 3 and all(.ops_per_s > 990
        and .ops_per_s < 1010 and .cpu_ns_per_op < 20e3 and .wait_p50_ns > 7e3 and .wait_p50_ns < 14e3
        and .wait_p999_ns > 0)'
    cells s.csv 'map(select(.rate_per_s > 1000)) | length == 3 and all(.notes | test("overload"))'
    in_ci || return 0
    simulated --locks=ticket --threads=2 --neighbours=2 --cs=10us --rate=1 --duration=20s
    cells s.csv '.[0] | .ops > 15 and (.notes // "" | test("unchecked") | not)'
}

@test "barriers and condition variables share CPUs too" {
    in_ci || skip "runs in CI"
    simulated --workload=barrier --locks=central-spin,central-sleep --threads=4 --think=10us --duration=50ms
    cells s.csv "$RATE"'rate("central-spin") < 1500 and rate("central-sleep") > 15000'
    simulated --workload=condition --locks=sequence-condition --threads=6 --neighbours=1 --duration=5ms
    cells s.csv 'length == 2 and all(.status == "ok" and .ops > 0)'
}

@test "a lock that hangs is found although the slices go on" {
    code=1 simulated --locks="$FIXTURES/odd.c:does=never-releases" --threads=6 --neighbours=1 --cs=100
    cells s.csv '.[0].status == "stalled"'
}
