#!/bin/bash
# choose.sh catalogue [RUNS] | copies [RUNS] [FLAG...] | machine [NAME]: how quick and how repeatable `choose` is.
# `catalogue` races every lock (10 runs, 20 minutes), and `copies` one lock under four labels (20
# runs, 20 minutes). `machine` races every lock on a simulated machine (2 minutes).
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

# choose FLAGS...: prints the decision as JSON, with the seconds that it took
choose() {
    local took
    took=$(seconds "$lockbench" choose "$@" --format=json --output="$work/choose.csv" --force)
    jq -c ".seconds = $took" "$work/output"
}

# A full sweep would give every lock as many passes in every condition as the choice had.
catalogue() {
    local runs=${1:-10} locks
    locks=$("$lockbench" list --names | grep -cvx none)
    for ((i = 0; i < runs; i++)); do choose; done >"$work/runs"
    jq -r '"\(.verdict): \(.choice) of \(.tied | join(" ")): \(.trials) trials, \(.seconds | round) s"' "$work/runs"
    target "the longest run" "$(jq -s 'map(.seconds) | max' "$work/runs")" s '. <= 120'
    target "finalists that there was no time to simulate" \
        "$(jq -s '[.[].not_simulated[] | select(.reason | test("budget"))] | length' "$work/runs")" '' '. == 0'
    target "the most trials, as a share of a full sweep's" "$(jq -s "map(.trials /
        ($locks * (.finalists[0] | .passes * (.shortfalls | length)))) | max" "$work/runs")" '' '. <= 0.2'
    target "the fewest other runs whose tie holds a run's choice" "$(jq -s '. as $runs |
        map(.choice as $choice | [$runs[].tied | select(index($choice))] | length - 1) | min' "$work/runs")" \
        "of $((runs - 1))" ". >= ($runs - 1) * 8 / 9"
    target "the largest tie, as a share of the catalogue" \
        "$(jq -s "map(.tied | length) | max / $locks" "$work/runs")" '' '. <= 0.25'
}

copies() {
    local runs=${1:-20} locks=(futex-mutex parking-lot pthread-mutex spin-then-park)
    for ((i = 0; i < runs; i++)); do
        choose --locks="$(seq -s, -f "copy%g=${locks[i % ${#locks[@]}]}" 4)" "${@:2}"
    done >"$work/runs"
    target "runs that made a choice" "$(jq -s 'map(select(.choice)) | length' "$work/runs")" \
        "of $runs" ". == $runs"
    target "runs that separated the copies" \
        "$(jq -s 'map(select(.choice and (.tied | length < 4))) | length' "$work/runs")" "of $runs" ". <= $runs / 20"
}

machine() {
    choose --machine="${1:-two-socket-88}" >"$work/run"
    jq -r '"\(.verdict): \(.choice) of \(.tied | join(" ")); not simulated: \([.not_simulated[].lock] | join(" "))"' "$work/run"
    target "the time" "$(jq .seconds "$work/run")" s '. <= 120'
}

case ${1:-} in
machine) machine "${@:2}" ;;
catalogue) catalogue "${@:2}" ;;
copies) copies "${@:2}" ;;
*) echo "usage: $0 catalogue [RUNS] | copies [RUNS] [FLAG...] | machine [NAME]" >&2 && exit 2 ;;
esac
finish
