#!/usr/bin/env bats
# `choose`: its race, its decision and its conditions.
# shellcheck disable=SC2016 # `edited` takes awk expressions
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
SLOWED=$ROOT/scripts/measure/slowed.c
# Short windows make it quick, and a budget that is never reached keeps a busy machine from ending it.
NARROW=(--cs=100 --threads=1 --duration=2ms --budget=10min)

# undisturbed FILE: the rows without their notes of load, which the tests beside this one may cause
undisturbed() {
    edited notes '$at["status"] == "ok" ? "" : v' "$1"
}

# with_rates FILE RATE: the rows as if pthread-mutex had done 1 M operations a second, and the others RATE
with_rates() {
    undisturbed "$1" | edited ops_per_s 'v == "" ? v : NR + ($at["lock"] == "pthread-mutex" ? 1e6 : '"$2"')' -
}

@test "choose passes over the broken locks, keeps pthread-mutex unless a lock beats it, and report agrees" {
    cp "$ROOT/locks/examples/template.c" mine.c
    sed 's/memory_order_release/memory_order_relaxed/' mine.c >weak.c
    exits 1 lockbench choose --locks=mine=mine.c,weak=weak.c,counter-barrier "${NARROW[@]}" --neighbours=0 \
        --goal=throughput --format=json --output=a.csv
    [[ $(lockbench report a.csv --format=json) == "$output" ]]
    with_rates a.csv 0.5e6 >b.csv
    lockbench report b.csv --format=json | jq -e '.verdict == "keep" and .choice == "pthread-mutex" and
        .tied == ["pthread-mutex"] and (.finalists | map(.lock) == ["pthread-mutex", "mine"]) and
        (.passed_over | map(.lock) == ["counter-barrier", "weak"] and (.[1].reason | test("failed check")))'
    exits 0 lockbench report b.csv
    [[ ${lines[0]} == 'Choice: keep pthread-mutex' ]]

    with_rates a.csv 2e6 >c.csv
    exits 0 lockbench report c.csv
    says '^Choice: mine$'
    says 'Against pthread-mutex it gains most in: throughput'
    says 'It passed (part of )?check and explore\.'
    says 'weak is passed over: it failed check'
    says 'stalling holder, 100 ns +[░▒▓█ ]+[0-9]'
    lockbench report c.csv --format=html | grep -q '<h2>Choice: mine'
    exits 0 lockbench plot c.csv
    grep -q 'mine (choice)' c-plots/heat-map.svg
    exits 0 lockbench replay a.csv --locks=mine.c --dry-run
}

@test "the heats drop clear losers, and the finals do not count the heats' trials" {
    exits 1 lockbench choose --locks="$SLOWED:waste=200000/200001/200002/200003,$UNRULY:fault=crash,pthread-mutex" \
        "${NARROW[@]}" --neighbours=0 --goal=throughput --output=a.csv
    undisturbed a.csv | lockbench report - --format=json |
        jq -e '.choice == "pthread-mutex" and (.left_in_heats | length == 4 and all(.passes <= 4)) and
        .passed_over[0].status == "crashed" and .finalists[0].verified != null and
        .finalists[0].passes == (.cells | map(select(.stage == "final")) | .[0].trials)'
}

@test "with more threads than CPUs, a fair spin lock is never chosen, and a lock on a model did not pass explore" {
    run lockbench choose --locks="ticket,modelled=$ROOT/locks/library/pthread-adaptive.c" --threads=$((4 * $(nproc))) --cs=1us \
        --neighbours=0 --stall=0 --duration=20ms --goal=throughput --budget=10min --output=a.csv
    ((status == 0 || status == 3))
    undisturbed a.csv | lockbench report - --format=json |
        jq -e '.choice != null and .choice != "ticket" and (.finalists | map({(.lock): .}) | add |
        .ticket.worst_shortfall > 3 and (.ticket.worst_condition | test("oversubscribed")) and
        .modelled.verified == "check")'
}

@test "beside other load, choose says first that it cannot tell" {
    local busy=()
    for _ in $(seq $((2 * $(nproc)))); do
        timeout 60 sh -c 'while :; do :; done' 3>&- &
        busy+=($!)
    done
    run --separate-stderr lockbench choose --locks=pthread-mutex --threads=2x --cs=1us --neighbours=0 --stall=0 \
        --duration=30ms --budget=10min
    kill "${busy[@]}"
    ((status == 3))
    [[ ${lines[0]} == 'No choice: the run was too disturbed to tell' ]]
}

@test "the budget ends a verification that would take far longer" {
    sed 's/waste = context.*/& lb_sleep_ns(2000000000);/' "$SLOWED" >sleepy.c
    exits 3 timeout 60 "$LOCKBENCH" choose --locks=./sleepy.c --cs=100 --threads=1 --budget=3s --format=json
    jq -e '.verdict == "too-short" and (.passed_over[0].reason | test("budget ended"))' <<<"$output"
}

@test "a built-in lock is verified anew only when its parameters are not the default ones" {
    env -C "$ROOT" sha256sum --check --quiet locks/verified.sha256 || skip "a lock has changed since 'make verified'"
    lockbench choose --locks=spinbit,pthread-adaptive,other=spinbit:period=7 "${NARROW[@]}" --neighbours=0 --stall=0 \
        --format=json >a.json || (($? == 3))
    jq -e '.finalists | map({(.lock): .verified}) | add | (.spinbit | test("^check and explore in .* CI$")) and
        (.["pthread-adaptive"] | test("^check in .* CI$")) and (.other | test("check and explore$"))' a.json
}

@test "a budget that is too small gives no choice, never a guess" {
    exits 3 lockbench choose --budget=1s --format=json
    jq -e '.choice == null and .tied == []' <<<"$output"
}

@test "choose plans six conditions for each section, and the user's settings narrow them" {
    needs_two_cpus
    exits 0 lockbench choose --dry-run --locks=ttas
    says '^Plan: 24 cells'
    exits 0 lockbench choose --dry-run --locks=pthread-mutex --cs=3us --threads=4x --reads=50%
    [[ $(tr -s ' \n' ' ' <<<"$output") == *'conditions: oversubscribed, 3 µs; beside neighbours, 3 µs; stalling holder, 3 µs; light bursty load, 3 µs -'* ]]
    refuses 'is no lock' choose --locks=none
    refuses 'cannot go with the conditions' choose --roles=a,b
    refuses 'needs a unit' choose --budget=60
}

@test "a condition that the user's settings rule out is not run under its name" {
    exits 0 lockbench choose --dry-run --locks=pthread-mutex --cs=3us --threads=1 --neighbours=0 --stall=0
    says '^Plan: 2 cells'
    exits 0 lockbench choose --dry-run --locks=pthread-mutex --cs=3us --neighbours=0 --stall=0
    [[ $(tr -s ' \n' ' ' <<<"$output") == *'oversubscribed, 3 µs; light bursty load, 3 µs -'* ]]
}

@test "the conditions count only the CPUs of the placement" {
    export HWLOC_SYNTHETIC='package:1 core:4 pu:2'
    exits 0 lockbench choose --dry-run --locks=pthread-mutex --placement=cores
    says 'threads: 1, 4, 8, 16$'
}
