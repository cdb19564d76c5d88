#!/usr/bin/env bats
# Condition variables in a sweep, a gate, simulate, check and explore.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

PLAIN=$ROOT/tests/fixtures/conditions/plain.c
STANDARD=$ROOT/tests/fixtures/conditions/standard.cpp
MACHINE=--machine=one-socket-48

@test "every built-in runs both patterns, alone and with timeouts" {
    exits 0 lockbench --workload=condition --locks=all --threads=1,3 --reps=1 --duration=2ms --output=a.csv
    cells a.csv 'length >= 12 and all(.status == "ok") and (map(.pattern) | unique) == ["broadcast", "queue"]'
    exits 0 lockbench --locks=condition --pattern=queue,broadcast --threads=4 --producers=2 --timeout=20us --think=1ms \
        --reps=1 --duration=40ms --output=b.csv
    cells b.csv 'length == 6 and all(.status == "ok" and .workload == "condition") and any(.timeouts_per_op > 0)'
}

@test "a wait runs from the signal to the return, and a wake-up with nothing to do is in vain" {
    only_unsanitized
    exits 0 lockbench simulate $MACHINE --locks="$PLAIN:habit=prompt/late/wakes-all" --threads=5 --think=50us --reps=1 \
        --duration=20ms --output=a.csv
    cells a.csv 'INDEX(.pattern + " " + (.lock | ltrimstr("plain.habit-"))) |
        ."broadcast prompt".vain_wakeups_per_op == 0 and ."broadcast prompt".waits == ."broadcast prompt".ops and
        ."broadcast prompt".wait_p50_ns < 20e3 and ."broadcast late".wait_p50_ns > 300e3 and
        ."queue prompt".wait_max_ns < 20e3 and ."queue late".wait_max_ns > 300e3 and
        ."queue wakes-all".vain_wakeups_per_op > 1 + ."queue prompt".vain_wakeups_per_op'
    exits 0 lockbench plot a.csv
    [[ -s a-plots/vain-wakeups.svg ]]
}

@test "a signal that wakes nobody stalls a trial, and a wait that stays outside the lock is a violation" {
    only_unsanitized
    faults=(--locks="$PLAIN:habit=never-wakes/stays-outside" --pattern=broadcast --threads=5 --cs=20us --reps=1)
    exits 1 lockbench simulate $MACHINE "${faults[@]}" --output=a.csv
    cells a.csv 'map(.status) == ["stalled", "violation"]'
    in_ci || return 0
    exits 1 lockbench "${faults[@]}" --duration=200ms --output=b.csv
    cells b.csv '.[0].status == "stalled" and .[1].status != "ok"'
}

@test "a descriptor that lacks a call, a lock without any, and a missing timed wait are named" {
    sed 's/\.condition_signal = wake_one/.condition_signal = NULL/' "$PLAIN" >mute.c
    refuses 'no .condition_signal function' check --locks=./mute.c
    refuses 'ticket is .*condition variables' --workload=condition --locks=ticket
    exits 0 lockbench --locks="$PLAIN,queue-condition" --timeout=1ms --pattern=queue --threads=2 "${QUICK[@]}" --output=a.csv
    cells a.csv 'map(.status) == ["unsupported", "ok"]'
}

@test "a gate starts at two threads, since one has no wait to compare" {
    exits 0 lockbench gate queue-condition sequence-condition --metric=wait_p99_ns --dry-run
    says '^  - threads: 2(,|$)'
}

@test "a search says which wake-up went missing" {
    only_unsanitized
    exits 1 lockbench explore --exhaustive --locks="$PLAIN:habit=never-wakes"
    says '2 threads x 2, signal +FAILED +lost signal'
    says 'sleeps on condition\+0'
    in_ci || return 0
    "$ROOT/tests/broken/make.sh" . >/dev/null
    exits 1 lockbench explore --exhaustive --locks=./condition-stolen.c
    says '2 threads x 2, stolen +FAILED +lost or stolen signal'
    exits 1 lockbench explore --exhaustive --threads=3 --locks=./condition-timeout-ignores-signal.c
    says '3 threads x 1, timeout +FAILED +a signal that raced a timeout is lost'
}

@test "a wait that always returns at once is allowed, but a search of it is never complete" {
    only_unsanitized
    in_ci || skip "runs in CI"
    exits 0 lockbench explore --locks="$PLAIN:habit=never-waits" --schedules=1000 --threads=2
    exits 3 lockbench explore --locks="$PLAIN:habit=never-waits" --exhaustive
    says 'its waits keep returning with no signal'
}

@test "ours pass every schedule of 3 threads over 2 rounds, and the default schedules" {
    only_unsanitized
    in_ci || skip "runs in CI"
    exits 0 lockbench explore --locks=sequence-condition,queue-condition --exhaustive --threads=3 --turns=2 --budget=10min
    (($(grep -cE '3 threads x 2, (signal|stolen|to all|timeout) +ok +complete' <<<"$output") == 8))
    (($(grep -cE 'short schedules +ok' <<<"$output") == 2))
}

@test "ours pass check, and so does C++'s as a plug-in" {
    only_unsanitized
    in_ci || skip "runs in CI"
    for source in "$ROOT"/locks/condition/*.c "$STANDARD"; do
        echo "$(basename "$source") --locks=$source"
    done | check_each
    for file in *.out; do
        ended "${file%.out}" 0 ' ok .*condition signal, condition broadcast, .*wide broadcast'
    done
}
