#!/bin/bash
# What the NUMA-aware locks gain over MCS on two sockets. Every figure is simulated, not measured.
# Lengths are random: with fixed ones MCS keeps its first order, in which a socket's threads may
# happen to follow each other.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

cells simulate --machine=two-socket-88 --locks=mcs,cna,cohort,fissile --threads=1,8,44,88 \
    --placement=scatter --cs=100ns --think=500ns --lengths=exponential --lines=4 --reps=3 --seed=1 \
    --duration=20ms >"$work/cells.json"

# gain LOCK THREADS
gain() {
    jq --arg lock "$1" --argjson threads "$2" 'map(select(.threads == $threads)) | INDEX(.lock) |
        .[$lock].ops_per_s / .mcs.ops_per_s' "$work/cells.json"
}

echo "Simulated on two-socket-88, with threads on both sockets:"
printf '%7s  %-8s %8s %8s %9s\n' threads lock 'M ops/s' '× mcs' fairness
jq -r 'sort_by(.threads)[] | "\(.threads) \(.lock) \(.ops_per_s / 1e6) \(.jain | if . then . * 100 | round / 100 else "-" end)"' "$work/cells.json" |
    while read -r threads lock rate fairness; do
        printf '%7d  %-8s %8.2f %7.2f %9s\n' "$threads" "$lock" "$rate" "$(gain "$lock" "$threads")" "$fairness"
    done
for lock in cna cohort; do
    target "simulated: $lock over mcs at 88 threads" "$(gain "$lock" 88)" × '. > 1'
done
finish
