#!/bin/bash
# rivals.sh [PART]: our locks and barriers against Concurrency Kit's of the same design, by gate. A 1%
# threshold keeps the gate sampling until the ratio is precise. PART is `locks`, `barriers` or `all`.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
part=${1:-all}

# against THEIRS OURS FLAGS...
against() {
    "$lockbench" gate "$@" --threshold=1% --reps=120 --format=json --output="$work/gate.csv" --force \
        2>/dev/null >"$work/verdict" || (($? != 2))
    while read -r ratio cell; do
        target "$2 over $1, $cell" "$ratio" '' '. >= 0.95'
    done < <(jq -r '.cells[] | "\(.ratio) threads=\(.threads)\(if .cs_ns then " cs=\(.cs_ns)" else "" end) think=\(.think_ns)"' "$work/verdict")
}

measure_locks() {
    for lock in ticket mcs clh; do against "ck-$lock" "$lock" --threads=1,2 --cs=0,100ns --think=0,200ns; done
}

# The kit's central barrier has both words on one cache line.
measure_barriers() {
    local settings=(--threads=1x '--think=0,1us')
    against ck-central central-spin:layout=same "${settings[@]}"
    for barrier in combining-tree dissemination tournament; do against "ck-$barrier" "$barrier" "${settings[@]}"; done
}

case $part in
locks) measure_locks ;;
barriers) measure_barriers ;;
all) measure_locks && measure_barriers ;;
*) echo "usage: $0 [locks|barriers|all]" >&2 && exit 2 ;;
esac
finish
