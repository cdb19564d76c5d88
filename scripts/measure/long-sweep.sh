#!/bin/bash
# long-sweep.sh [FOLDER]: time, estimate and memory of the sweep over 1 to 64 threads, and how well its
# brief windows agree with full ones. Needs GNU time. With FOLDER, its result file is kept there.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
folder=${1:-$work}
locks=--locks=counter-barrier,atomic-flag,ticket,futex-semaphore,pthread-mutex,cas-only

command time -o "$work/usage" -f '%e %M' "$lockbench" "$locks" --threads=1-64 --output="$folder/sweep-1-64.csv" \
    --force >"$work/answer" 2>"$work/messages" || { tail "$work/messages" >&2 && exit 2; }
cat "$work/answer"
read -r wall kilobytes <"$work/usage"
estimate=$(sed -nE 's/.*trials: about (([0-9]+) min )?([0-9.]+) s.*/0\2 * 60 + \3/p' "$work/messages" |
    sed -E 's/^0([0-9])/\1/')
target "--threads=1-64" "$wall" s '. <= 300'
target "against its estimate" "100 * ($wall / ($estimate) - 1)" % 'fabs <= 25'
target "peak memory" "$kilobytes / 1000" MB '. < 100'

# Two full windows of 3.5 rounds, three times, against the five nearest counts of the sweep.
"$lockbench" report "$folder/sweep-1-64.csv" --format=json | jq .cells >"$work/brief"
for threads in 16 48; do
    cells "$locks" --threads=$threads --duration=$((14 * threads / $(nproc)))ms --reps=3
done | jq -s --slurpfile brief "$work/brief" 'def median: sort | .[length / 2 | floor];
    add | map(. as $full | $brief[0] |
        map(select(.lock == $full.lock and .cs_ns == $full.cs_ns and (.threads - $full.threads | fabs) <= 2)) |
        ($full | {lock, cs_ns, threads, jain}) + {ratio: ((map(.ops_per_s) | median) / $full.ops_per_s),
            spread: ($full.ops_per_s_max / ([$full.ops_per_s_min, 1] | max)), brief_jain: (map(.jain) | median)})' \
    >"$work/pairs"
jq -r '.[] | [.lock, .cs_ns, .threads, .ratio, .spread, .brief_jain, .jain] | @tsv' "$work/pairs"
target "throughput over that of full windows, median" "$(jq '.[].ratio' "$work/pairs" | median)" '' '. - 1 | fabs <= 0.05'
target "fairness less that of full windows, median" \
    "$(jq '.[] | select(.jain and .brief_jain) | .brief_jain - .jain' "$work/pairs" | median)" '' 'fabs <= 0.05'
finish
