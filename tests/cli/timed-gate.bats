#!/usr/bin/env bats
# The gates that must pass, which takes evidence that other load can spoil.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
SLOWED=$ROOT/scripts/measure/slowed.c
GROSS=(--threads=1 --threshold=50% --duration=25ms --long=50ms)

@test "the same code passes, and a speed-up is an improvement" {
    exits 0 lockbench gate ticket ticket "${GROSS[@]}"
    says 'Verdict: passed'
    exits 0 lockbench gate "$SLOWED:waste=200000" "$SLOWED" "${GROSS[@]}"
    says '1 improved'
}

@test "the gate says what it did not cover, and shows the tail beside a gated wait" {
    exits 0 lockbench gate ticket ticket "${GROSS[@]}" --metric=wait_p50_ns --output=a.csv --all
    says 'p99.9 wait .* then .*longest wait .* then '
    [[ $(tr '\n' ' ' <<<"$output") == *'Not covered: any contention at all'*'more threads than CPUs'*'more than 50 ms'* ]]
    lockbench report a.csv --format=junit | grep -q 'name="ticket:hint=pause against ticket:hint=pause, median wait, '
}
