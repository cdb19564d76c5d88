#!/usr/bin/env bats
# Barriers: their workload, their verification, and the choice among them.
# shellcheck disable=SC2016 # `edited` takes awk expressions
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

TEMPLATE=$ROOT/locks/examples/barrier.c
SIMULATE=(simulate --machine=two-socket-88 --reps=1 --force --output=a.csv)
ALL_PARTS=' ok +rounds, wake-ups, late thread, signals'

has_barrier() {
    lockbench list --workload=barrier --names | grep -qx "$1"
}

@test "every barrier runs in a sweep, which counts rounds and has no fairness" {
    local barriers=central-sleep,combining-tree:hint=yield:fan_in=2,pthread-barrier
    if in_ci; then barriers=all; fi
    exits 0 lockbench --workload=barrier --locks="$barriers" --threads=1,3 --think=20us --imbalance=50% \
        --reps=1 --duration=5ms --output=a.csv
    says ' rounds/s '
    cells a.csv 'length >= 6 and all(.status == "ok" and .workload == "barrier" and .jain == null)'
    exits 0 lockbench replay a.csv --dry-run
    refuses 'a barrier has no fairness index' gate central-spin central-sleep --metric=jain
}

@test "a simulated round lasts as long as its longest work, and its wait leaves that work out" {
    only_unsanitized
    exits 0 lockbench "${SIMULATE[@]}" --locks="$TEMPLATE" --threads=4 --think=100us --imbalance=0,50%
    cells a.csv 'sort_by(.imbalance) | (map(1e9 / .ops_per_s / 1000 | round) | (.[0] | . >= 100 and . <= 104) and
        (.[1] | . >= 148 and . <= 154)) and all(.wait_max_ns > 50 and .wait_max_ns < 3000)'
}

@test "a barrier that opens early is a violation, on real threads and on simulated ones" {
    only_unsanitized
    sed 's/return;/return; } if (round % 2) { return;/' "$TEMPLATE" >early.c
    exits 1 lockbench "${SIMULATE[@]}" --locks=early.c --threads=3 --think=1us
    [[ $(fields a.csv status) == violation ]]
    echo '#include <lockbench.h>
        static void pass(void *barrier, void *self) {}
        LOCKBENCH_BARRIER(.name = "open", .wait = pass);' >open.c
    exits 1 lockbench --locks=open.c --threads=3 --think=1us --reps=1 --duration=100ms --output=b.csv
    warns 'violation.*a thread left a round before all had entered it'
}

@test "the simulated gate finds false sharing in a central barrier" {
    only_unsanitized
    in_ci || skip "runs in CI"
    exits 1 lockbench gate central-spin central-spin:layout=same --machine=two-socket-88 --threads=80 --think=1us \
        --output=a.csv
    says 'layout-same: the read of lock\+4 at central.h'
}

@test "OpenMP's barrier runs on its own team, and is unsupported where that is too small" {
    only_unsanitized
    has_barrier openmp-barrier || skip "needs OpenMP"
    trial=(--locks=openmp-barrier --threads=3 --think=1us --reps=1 --duration=5ms --force --output=a.csv)
    exits 0 lockbench "${trial[@]}"
    [[ $(fields a.csv status) == ok ]]
    OMP_THREAD_LIMIT=2 run lockbench "${trial[@]}"
    [[ $(fields a.csv status) == unsupported ]]
}

@test "every barrier passes check, and ours and the plug-ins pass ThreadSanitizer" {
    only_unsanitized
    lockbench list --workload=barrier --names | selected central-sleep >names
    while read -r name; do
        strict=
        if in_ci && [[ -e $ROOT/locks/barrier/$name.c ]]; then strict=--strict; fi
        echo "$name --locks=$name $strict"
    done <names | sed 's/ $//' >lines
    if in_ci; then
        echo "template --locks=$TEMPLATE" >>lines
        if has_barrier std-barrier; then echo "cpp --locks=$ROOT/locks/library/std-barrier.cpp --cflags=-std=c++20"; fi >>lines
    fi
    check_each <lines
    while read -r name arguments; do
        ended "$name" 0 "$ALL_PARTS"
        if [[ $arguments == *--strict || $name == template ]] && sanitizer_works cc; then
            ended "$name" 0 ' ok .*ThreadSanitizer$'
        fi
    done <lines
}

# A limit on spinning multiplies the executions, so scripts/measure/explore.sh searches those defaults.
@test "our barriers pass explore, and an exhaustive search of 3 threads over 2 rounds" {
    only_unsanitized
    local ours=combining-tree:fan_in=2
    if in_ci; then
        exits 0 lockbench explore --locks=barrier,pthread-barrier --threads=13
        ours+=,$(basename -s .c "$ROOT"/locks/barrier/*.c | paste -sd,)
    fi
    exits 0 lockbench explore --locks="$ours" --exhaustive --budget=20min
    (($(grep -cE '^  3 threads x 2 +ok +complete' <<<"$output") == $(tr , '\n' <<<"$ours" | wc -l)))
}

@test "an exhaustive search finds a barrier's weak order" {
    only_unsanitized
    sed 's/memory_order_acq_rel/memory_order_release/' "$TEMPLATE" >weak.c
    exits 1 lockbench explore --locks=weak.c --exhaustive
    says 'FAILED +data race'
    says 'That read does not acquire'
}

@test "choose has conditions for barriers, and keeps pthread-barrier unless another beats it" {
    exits 0 lockbench choose --workload=barrier --dry-run
    with_wrapped_lines_joined <<<"$output" | tr -s ' \n' ' ' >plan
    grep -q 'oversubscribed, 2 µs; beside neighbours, 2 µs; uneven work, 2 µs;.* uneven work, 100 µs' plan
    refuses '--cs does not apply to the barrier workload' choose --workload=barrier --cs=1us
    run lockbench choose --locks=central-sleep --threads=2 --think=1us --neighbours=0 --imbalance=0 --duration=2ms \
        --goal=throughput --budget=10min --output=a.csv
    for outcome in '0.5e6 keep pthread-barrier' '2e6 central-sleep'; do
        edited notes '""' a.csv |
            edited ops_per_s 'NR + ($at["lock"] == "pthread-barrier" ? 1e6 : '"${outcome%% *}"')' - >b.csv
        exits 0 lockbench report b.csv
        [[ ${lines[0]} == "Choice: ${outcome#* }" ]]
    done
    says 'Against pthread-barrier it gains most in: throughput .* rounds/s'
}
