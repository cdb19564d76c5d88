#!/usr/bin/env bats
# The workloads, and the settings of the mutex workload.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "every workload runs its default contenders from 1 to 64 threads, and replays" {
    local threads=1,3 least=8
    if in_ci; then threads=1,2,5 least=12; fi
    for workload in steal reduce refcount handoff; do
        exits 0 lockbench --workload=$workload --threads=$threads --reps=1 --duration=5ms --output=$workload.csv
        cells $workload.csv "length >= $least"' and all(.status == "ok" and .workload == "'$workload'")'
        exits 0 lockbench replay $workload.csv --dry-run
        first=$(lockbench list --workload=$workload --names | head -1)
        exits 0 lockbench --workload=$workload --locks="$first" --threads=64 --reps=1 --duration=5ms
    done
}

# The holders stall, so the overlap needs no luck. tests/unit/invariants.c has the other workloads.
@test "a lock that lets two threads in is a violation among readers, and among many locks" {
    for setting in --reads=90% --lock-count=4; do
        exits 1 lockbench "$setting" --locks="$UNRULY:fault=overlap" --threads=8 --cs=0 --stall=1ms --stall-every=1 \
            --reps=1 --duration=100ms --output=a.csv --force
        cells a.csv '.[0].status == "violation"'
    done
}

@test "handoff notices a permit that is invented, and one that is lost" {
    exits 1 lockbench --workload=handoff --locks="$UNRULY:fault=none/invent/lose" --threads=2 --reps=1 --duration=200ms --output=a.csv
    cells a.csv 'map(.status) == ["violation", "stalled", "ok"]'
}

@test "handoff times from the release to the wake-up, with batches and timeouts" {
    lockbench --workload=handoff --locks="$UNRULY:fault=slow" --threads=1 --reps=1 --duration=300ms --output=slow.csv
    cells slow.csv '.[0].wait_max_ns > 2e6'
    lockbench --workload=handoff --threads=4 --producers=2 --permits=3 --timeout=20us --think=1ms --reps=1 --duration=50ms --output=a.csv
    cells a.csv 'all(.status == "ok") and any(.timeouts_per_op > 0)'
}

@test "handoff keeps to a share of its ideal rate, and an overload's waits run from the due time" {
    exits 0 lockbench --workload=handoff --locks=posix-semaphore --threads=1,4 --cs=150us --think=100us --permits=2 \
        --rate=400% --burst=3 --placement="$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" \
        --reps=1 --duration=50ms --output=a.csv
    cells a.csv 'length == 2 and all(.rate_per_s == 20000 and .burst == 3 and (.notes | test("overload")) and
        .wait_p50_ns > 10e6 and .waits > 1500)'
}

@test "a handoff trial that never drains keeps its score, and its open waits stay lower bounds" {
    # Halfway through the second window, a batch begins that would take ten seconds to consume.
    exits 0 lockbench --workload=handoff --locks="$UNRULY:fault=crawl" --threads=2 --permits=100 --reps=1 --duration=1s --output=a.csv
    cells a.csv '.[0] | .status == "ok" and .ops > 0 and (.notes | test("unchecked") and test("open-max"))'
    says '≥'
}

@test "steal counts steals where there is someone to steal from" {
    lockbench --workload=steal --locks=packed-cas,pthread-mutex --threads=1,3 --chunk=4 --imbalance=100% \
        --think=1us --reps=1 --duration=200ms --output=a.csv
    cells a.csv 'all((.threads > 1) == (.steals_per_op + .failed_steals_per_op > 0))'
}

@test "the parameters and settings of reduce and refcount reach the row" {
    lockbench --workload=reduce --locks=atomics-fenced:fence=full:swap=changed --think=0 --threads=2 --reps=1 --duration=5ms --output=a.csv
    cells a.csv '.[0] | .contender == "atomics-fenced:swap=changed:fence=full" and .cs_ns == null'
    lockbench --workload=refcount --locks=lock-free,mcs --bits=32,64 --reads=50% --threads=2 --reps=1 --duration=5ms --output=b.csv
    cells b.csv 'length == 8 and all(.status == "ok" and .read_share == 0.5)'
}

@test "contention settings are swept, recorded and never pooled" {
    exits 0 lockbench --locks=ttas --threads=2 "${QUICK[@]}" --lines=1,8 --lock-count=16 --zipf=0,1.2 \
        --lengths=fixed,exponential --reads=50% --output=a.csv --all
    cells a.csv 'length == 8 and all(.trials == 1 and .status == "ok" and .lock_count == 16)'
    says 'Ranking: cache lines written 8, Zipf exponent 1.2, lengths exponential'
    exits 0 lockbench plot a.csv
    [[ -s a-plots/throughput-by-zipf.svg ]]
}

@test "a lock too large to share a line with its data is unsupported, which is no failure" {
    exits 0 lockbench --locks=ttas,clh --layout=same --threads=2 "${QUICK[@]}" --output=a.csv
    cells a.csv 'map(.status) == ["unsupported", "ok"]'
}

@test "roles have their own lengths and results" {
    exits 0 lockbench --locks=pthread-rw-writers --roles=rare:threads=1:think=5ms,busy:mode=read --threads=3 \
        --cs=1us --reps=1 --duration=200ms --output=a.csv
    says 'rare ops/s.*busy ops/s'
    cells a.csv '.[0] | .role1_ops_per_s < 1000 and .role2_ops_per_s > .role1_ops_per_s and .role3_ops_per_s == null and
        ((.role1_ops_per_s + .role2_ops_per_s) / .ops_per_s - 1 | fabs) < 1e-4'
}

@test "a stalling holder bounds the throughput" {
    lockbench --locks=futex-mutex --threads=2 --cs=0 --stall=1ms --stall-every=1 --reps=1 --duration=50ms --output=a.csv
    cells a.csv '.[0].ops_per_s <= 1100'
}

@test "a waiter that breaks in while the holder stalls is a violation" {
    exits 1 lockbench --locks="$UNRULY:fault=impatient" --threads=2 --cs=0 --stall=5ms --stall-every=1 --reps=1 --duration=100ms
    says 'violation'
}

@test "steal says when a window holds too few loops for its rate" {
    lockbench --workload=steal --locks=packed-cas --threads=1 --chunk=1 --think=5us --reps=1 --duration=10ms --output=a.csv
    cells a.csv '.[0].notes | test("few-ops")'
}

@test "pinned threads run on the CPUs that they were given" {
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    lockbench --workload=reduce --locks=per-thread --threads=4 --think=0 --placement="$cpu" --reps=1 --duration=200ms --output=a.csv
    cells a.csv '.[0] | .cpus == 1 and .placement == "cpus:'"$cpu"'" and .cpu_ns_per_op * .ops < 1.1 * .elapsed_ns'
}

@test "a dry run shows the placement on another machine" {
    HWLOC_SYNTHETIC='package:2 core:2 pu:2' exits 0 lockbench --dry-run --threads=1x --placement=compact,scatter,cores
    says 'compact: threads stay on CPUs 0 1 2 3 4 5 6 7$'
    says 'scatter: threads stay on CPUs 0 4 2 6 1 5 3 7$'
    says 'cores: threads stay on CPUs 0 2 4 6, and round again'
    HWLOC_SYNTHETIC='core:2 pu:2' refuses 'another machine' --placement=cores
}
