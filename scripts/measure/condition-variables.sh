#!/bin/bash
# condition-variables.sh [PART]: measures what is claimed of condition variables and of handoff's
# arrivals. PART is one of these, or `all`:
#   exhaustive  ours must be searched in full, with 3 threads over 2 rounds, within the default budget
#   polling     a gate on CPU time must fail a semaphore that polls between bursts; this needs an
#               idle machine
# `explore.sh broken 20 ^condition-` and `verifiers.sh broken 20 ^condition-` measure the seeded faults.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

measure_exhaustive() {
    local lock took
    for lock in sequence-condition queue-condition; do
        took=$(seconds "$lockbench" explore --locks=$lock --exhaustive --threads=3 --turns=2)
        target "$lock: complete searches" "$(grep -c 'ok  *complete:' "$work/output")" 'of 6' '. == 6'
        target "$lock: executions" "$(grep -Po 'complete: \K[0-9]+' "$work/output" | jq -s add)" '' '. > 0'
        target "$lock: time of the search" "$took" s '. <= 60'
    done
}

measure_polling() {
    gate posix-semaphore "$root/tests/fixtures/conditions/polling.c" --workload=handoff --threads=2 --rate=1k \
        --burst=8 --metric=cpu_ns_per_op >"$work/verdict"
    target "a polling semaphore: gates that fail it" "$(count "$work/verdict" regressed)" % '. == 100'
    target "a polling semaphore: time of the gate" "$(jq .seconds "$work/verdict")" s '. <= 30'
}

case ${1:-all} in
exhaustive) measure_exhaustive ;;
polling) measure_polling ;;
all) measure_exhaustive && measure_polling ;;
*) echo "usage: $0 [exhaustive|polling|all]" >&2 && exit 2 ;;
esac
finish
