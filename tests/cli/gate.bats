#!/usr/bin/env bats
# `gate`, `compare` and `replay`.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
SLOWED=$ROOT/scripts/measure/slowed.c
# Only gross differences, and windows of several time slices, so that no noise can change a verdict.
GROSS=(--threads=1 --threshold=50% --duration=25ms --long=50ms)

@test "a slowdown regresses, in adjacent pairs in both orders, and the file gives the verdict again" {
    # NEW manages only a few operations in a window, so it loses every pair, in the replay too.
    exits 1 lockbench gate "$SLOWED" "$SLOWED:waste=5000000" --threads=1 --duration=20ms --long=0 --seed=1 --output=a.csv
    says 'Verdict: regressed'
    verdict=$output
    [[ $(fields a.csv rep | uniq -c | awk '$1 != 2') == '' ]]
    [[ $(fields a.csv gate_side | sed -n '1~2p' | sort -u | wc -l) == 2 ]]
    exits 1 lockbench gate --from=a.csv
    says 'Verdict: regressed'
    [[ ${verdict%$'\n\nResults: '*} == "$output" ]]
    lockbench report a.csv --format=json | jq -e '.verdict == "regressed" and .cells[0].ratio_high < 1'
    [[ $(lockbench report a.csv --format=junit | xmllint --xpath 'count(//failure)' -) == 1 ]]
    lockbench report a.csv --format=markdown | grep -q '| regressed |'
    exits 0 lockbench plot a.csv
    [[ -s a-plots/ratios.svg ]]
    exits 1 lockbench replay a.csv --locks="$SLOWED" --output=b.csv
    says 'Verdict: regressed'
    [[ $(fields a.csv rep gate_side) == "$(fields b.csv rep gate_side)" ]]
}

@test "waits and CPU regress upwards" {
    for metric in wait_p50_ns cpu_ns_per_op; do
        exits 1 lockbench gate "$SLOWED" "$SLOWED:waste=20000" "${GROSS[@]}" --metric=$metric
    done
}

@test "a NEW that fails regresses; a BASE that fails is no pass" {
    exits 1 lockbench gate ticket "$UNRULY:fault=crash" --threads=1
    says 'NEW crashed'
    exits 3 lockbench gate "$UNRULY:fault=crash" ticket --threads=1
    says 'BASE crashed'
}

@test "taking the lock away is no improvement" {
    exits 3 lockbench gate "$SLOWED:waste=20000" none "${GROSS[@]}"
    says 'NEW is no lock'
}

@test "too few operations, pairs or seconds never pass" {
    exits 3 lockbench gate ticket ticket "${GROSS[@]}" --cs=1ms
    says 'too few operations'
    exits 3 lockbench gate ticket ticket "${GROSS[@]}" --reps=3
    exits 3 lockbench gate ticket ticket --threads=1 --cs=1,2,3 --budget=1ms
    says '2 planned cells never ran'
}

@test "gate refuses what it cannot judge" {
    refuses 'each side of a gate is one' gate spin ticket
    refuses 'not a metric' gate ticket mcs --metric=ops
    refuses 'usage' gate ticket
    refuses 'plug-ins given as source' gate ticket mcs --cflags=-O3
    refuses 'only the result file of one gate' gate --from="$SAMPLE"
}

@test "compare finds a halving, and warns of drift and of another machine" {
    edited ops_per_s 'v / 4' | edited kernel '"Linux 99"' - >new.csv
    exits 1 lockbench compare "$SAMPLE" new.csv
    says 'lockbench gate'
    warns 'a different machine or build; kernel'
    edited ops_per_s '1000000 + NR' | edited ops 5000 - | edited notes '""' - >steady.csv
    exits 0 lockbench compare steady.csv steady.csv
    edited ops_per_s 'v * 0.98' steady.csv >drifted.csv
    exits 0 lockbench compare steady.csv drifted.csv --threshold=10%
}

@test "compare never passes silently over a missing cell, no common cell or too few passes" {
    edited ops_per_s '1000000 + NR' | edited ops 5000 - | edited notes '""' - >base.csv
    grep -v ticket base.csv >missing.csv
    exits 3 lockbench compare base.csv missing.csv
    says 'missing from NEW'
    edited think_ns 7 base.csv >other.csv
    refuses 'no cell in common' compare base.csv other.csv
    edited rep v base.csv | awk -F, 'NR == 1 || $12 == 1' >once.csv
    exits 3 lockbench compare base.csv once.csv
    says 'too few repetitions'
}

@test "compare takes a run that lacks a setting to have had its neutral value, and no other" {
    edited ops_per_s '1000000 + NR' | edited ops 5000 - | edited notes '""' - >new.csv
    sed '1s/,lines,/,unknown,/' new.csv >old.csv
    exits 1 cmp -s old.csv new.csv
    exits 0 lockbench compare old.csv new.csv
    exits 0 lockbench compare new.csv old.csv
    edited lines 8 new.csv >other.csv
    refuses 'no cell in common' compare old.csv other.csv
}

@test "replay runs the same trials in the same order, and says what differs" {
    lockbench --locks=fast=ttas:hint=yield,mcs --threads=1,2 --cs=50 --lines=1,3 --reps=2 --duration=1ms --output=a.csv
    edited kernel '"Linux 0.01"' a.csv >sent.csv
    exits 0 lockbench replay sent.csv --output=b.csv
    warns 'kernel: Linux 0.01, then Linux'
    settings=(lock contender threads cs_ns lines window_ns rep seed plan_hash)
    [[ $(fields a.csv "${settings[@]}") == "$(fields b.csv "${settings[@]}")" ]]
}

@test "replay loads a plug-in only when the user names it" {
    { cat "$UNRULY" && echo '__attribute__((constructor)) static void mark(void) { (void)!symlink(".", "loaded"); }'; } >mine.c
    lockbench --locks=./mine.c --threads=1 "${QUICK[@]}" --output=a.csv
    rm loaded
    refuses 'add --locks=./mine.c' replay a.csv
    [[ ! -L loaded ]]
    echo '/* changed */' >>mine.c
    exits 0 lockbench replay a.csv --locks=mine.c
    warns 'not the source that was measured'
}

@test "the long trial catches a lock that hangs or slows down only after many acquisitions" {
    exits 1 lockbench gate "$UNRULY" "$UNRULY:fault=wrap" --threads=1 --cs=0 --think=0 --duration=1ms
    says 'in the long trials of 300 ms, NEW stalled'
    exits 1 lockbench gate "$UNRULY" "$UNRULY:fault=tire" --threads=1 --cs=0 --duration=1ms --long=100ms --budget=5min
    says 'regressed +in the long trials of 100 ms'
}

@test "a gate on rare arrivals has time for a verdict, and short trials unless it times waits" {
    flags=(gate posix-semaphore futex-semaphore --workload=handoff --rate=1k --burst=8 --threads=2 --dry-run)
    lockbench "${flags[@]}" --metric=cpu_ns_per_op 2>&1 | tr -s ' \n' ' ' | grep 'window: 160 ms.*at most 30 s'
    lockbench "${flags[@]}" --metric=wait_p99_ns 2>&1 | tr -s ' \n' ' ' | grep 'window: 1 s.*at most 9[67] s'
}
