#!/usr/bin/env bats
# `choose` on a simulated machine, and the simulation of a measured race's finalists.
# shellcheck disable=SC2016 # `edited` takes awk expressions
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
ROUND=$ROOT/tests/fixtures/simulate/round.machine

# measured_race OUTPUT: a small race on one CPU, so that two threads are more than it can run at once.
# Its figures are then edited so that ticket wins.
measured_race() {
    local cpu
    cpu=$(awk -F'[-,\t]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    taskset -c "$cpu" "$LOCKBENCH" choose --locks=ticket --threads=2 --cs=1us --neighbours=0 --stall=0 \
        --duration=4ms --budget=10min --goal=throughput --output=raw.csv >/dev/null 2>&1 || (($? == 3))
    edited notes '$at["status"] == "ok" ? "" : v' raw.csv |
        edited ops_per_s 'v == "" || $at["stage"] != "final" ? v : NR + ($at["lock"] == "ticket" ? 2e6 : 1e6)' - >"$1"
}

@test "choose --machine races on that machine, names what it cannot simulate, and report agrees" {
    cc -shared -fPIC -O2 -D_GNU_SOURCE -I"$ROOT/locks" "$ROOT/locks/examples/template.c" -o built.so
    { cat "$ROUND" && echo 'assumed = wake_up'; } >a.machine
    exits 0 lockbench choose --machine=a.machine --locks=ticket,built=./built.so --threads=2x --cs=20us --neighbours=0 \
        --stall=0 --goal=throughput --format=json --output=a.csv
    [[ $(lockbench report a.csv --format=json) == "$output" ]]
    jq -e '.verdict == "keep" and (.simulated_machine | test("^round")) and (.simulated | test("not measured")) and
        .not_simulated == [{lock: "built", reason: "there is no source, only a library"}] and
        (.finalists[1] | .lock == "ticket" and .outcome == "beaten" and (.worst_condition | test("oversubscribed"))) and
        (.cells | all(.simulated_machine != null) and (map(.varied_costs | values) | unique | length == 2))' <<<"$output"
    exits 0 lockbench report a.csv
    [[ ${lines[0]} == 'Choice: keep pthread-mutex (simulated on round'* ]]
    says 'Not simulated, and so not judged: built '
    edited ops_per_s '$at["lock"] == "ticket" && $at["varied_costs"] != "" ? 1e9 : v' a.csv >b.csv
    exits 0 lockbench report b.csv
    [[ ${lines[0]} == 'No choice: cannot tell (simulated on round'* ]]
    refuses 'run choose with its machine' replay a.csv
    exits 3 lockbench choose --machine=a.machine --locks=./built.so --output=c.csv
    says 'Every lock that was tried was passed over'
}

@test "a measured race simulates its finalists too, and ends with how to adopt its choice" {
    measured_race a.csv
    exits 0 lockbench report a.csv
    says '^Choice: ticket$'
    says '^Simulated, not measured: 2 threads on two-socket-88$'
    says 'shortfall in throughput: pthread-mutex [0-9.]+, ticket [0-9]'
    [[ ${lines[-1]} == *'export ticket'*' --prefix='* ]]
    lockbench report a.csv --format=json | jq -e '.simulated_machine == null and .adoption.way == "export" and
        (.large_machine.finalists | map(.collapses) == ["no", "no"])'
    exits 0 lockbench replay a.csv --dry-run
}

@test "without a compiler, a measured race still has its choice, and says what it left out" {
    CC=/missing/cc measured_race a.csv
    exits 0 lockbench report a.csv
    says '^Choice: ticket$'
    says 'Not simulated, which counts neither for nor against a lock: ticket'
    says 'needs a compiler'
    CC=/missing/cc exits 2 lockbench choose --machine="$ROUND" --locks=futex-mutex --output=b.csv
    warns 'needs a compiler'
}
