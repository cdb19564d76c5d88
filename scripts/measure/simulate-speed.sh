#!/bin/bash
# Times two simulated sweeps of the six default locks at three section lengths: one at every thread
# count up to 64, and one that goes on to three threads for each CPU.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

# sweep_takes MACHINE THREADS CELLS
sweep_takes() {
    local took
    took=$(seconds "$lockbench" simulate --machine="$1" --threads="$2" --output="$work/sweep.csv" --force)
    "$lockbench" report "$work/sweep.csv" --format=json >"$work/cells"
    target "$1, threads $2: cells with a score" \
        "$(jq '.cells | map(select(.status == "ok")) | length' "$work/cells")" '' ". == $3"
    target "$1, threads $2: the whole sweep" "$took" s '. < 60'
}

sweep_takes two-socket-88 1-256:x2 162
sweep_takes chiplet-64 1-64 1152
finish
