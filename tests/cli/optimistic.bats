#!/usr/bin/env bats
# Optimistic reads, and readers with a line each, in every command that takes a lock.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PESSIMISTIC=$ROOT/tests/fixtures/optimistic/pessimistic.c
FALLBACK=$ROOT/tests/fixtures/optimistic/fallback.cpp
SIMULATE=(simulate --machine=two-socket-88 --placement=scatter --reps=1 --force --output=rows.csv)

@test "a read counts once however often it is retried, and retries are counted only where there are reads" {
    exits 0 lockbench --locks="seqlock,$PESSIMISTIC" --threads=2 --reads=0,50% --lines=3 "${QUICK[@]}" --output=real.csv
    cells real.csv 'all(.status == "ok" and .interface == "optimistic") and
        (map(select(.read_share == 0)) | length == 2 and all(.retries_per_op == null))'
    exits 0 lockbench "${SIMULATE[@]}" --locks="$PESSIMISTIC" --threads=1 --reads=100% --cs=10us
    # The wait is the attempt in vain, without the one that counts.
    cells rows.csv '.[0] | (.retries_per_op - 1 | fabs) < 0.02 and .wait_p50_ns > 10000 and .wait_p50_ns < 10100'
}

@test "a torn read is a violation, measured or simulated" {
    torn=(--locks="$PESSIMISTIC" --cflags=-DUNPROTECTED --threads=2)
    exits 1 lockbench "${SIMULATE[@]}" "${torn[@]}" --reads=50% --cs=100
    grep -q 'violation.*torn read' rows.csv
    # The reader sleeps in the middle of each read, so the writer need not run at the same time.
    exits 1 lockbench "${torn[@]}" --roles=writer:threads=1,reader:mode=read --stall=1ms --stall-every=1 \
        --cs=100 --reps=1 --duration=100ms --output=real.csv
    grep -q 'violation.*torn read' real.csv
}

@test "simulated readers of a seqlock or of a line each move no cache line, and those of one counter do" {
    exits 0 lockbench "${SIMULATE[@]}" --locks=seqlock,sharded-rw,rw-spin --threads=8 --reads=100% --cs=100
    cells rows.csv 'map({(.lock): .}) | add | .seqlock.retries_per_op == 0 and
        .seqlock.transfers_per_op < 0.01 and ."sharded-rw".transfers_per_op < 0.01 and ."rw-spin".transfers_per_op > 1'
}

@test "half of the interface is refused" {
    refuses 'only one of .read_begin and .read_retry' --locks="$PESSIMISTIC" --cflags=-DRETRY=NULL
}

@test "explore shows the stale load behind a torn read, which sequential consistency does not have" {
    only_unsanitized
    grep -vF 'fence(memory_order_release)' "$ROOT/locks/rw/seqlock.c" >weak.c
    exits 1 lockbench explore --locks=./weak.c --exhaustive --threads=2 --turns=1
    says '2 threads x 1, reads +FAILED +torn read'
    says 'loads data\[[01]\]'
    says 'STALE'
    in_ci || return 0
    exits 0 lockbench explore --locks=./weak.c --exhaustive --threads=2 --turns=1 --memory=sc
    exits 0 lockbench explore --locks=seqlock --exhaustive --threads=3
    says '3 threads x 1, reads +ok +complete'
}

@test "readers may lock, at once or after some attempts" {
    only_unsanitized
    in_ci || skip "runs when \$CI is set"
    exits 0 lockbench explore --locks="$PESSIMISTIC" --schedules=1000 --threads=2
    exits 0 lockbench check --locks="$PESSIMISTIC,$FALLBACK"
    says 'fallback +ok .*optimistic reads.*long read'
    for command in explore check; do
        exits 1 lockbench $command --locks="$FALLBACK" --cflags=-DBROKEN
        says 'FAILED .*torn read'
    done
    exits 0 lockbench explore --locks="$FALLBACK"
}
