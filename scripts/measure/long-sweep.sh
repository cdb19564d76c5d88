#!/bin/bash
# long-sweep.sh [FOLDER]: time, estimate and memory of the sweep over 1 to 64 threads, stepped and
# whole. Needs GNU time. With FOLDER, the two result files are kept there.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
folder=${1:-$work}

# sweep THREADS NAME LIMIT_IN_SECONDS
sweep() {
    command time -o "$work/usage" -f '%e %M' "$lockbench" --threads="$1" --output="$folder/$2.csv" \
        --force --locks=counter-barrier,atomic_flag,ticket,futex-semaphore,pthread-mutex,cas-only \
        >/dev/null 2>"$work/messages" || { tail "$work/messages" >&2 && exit 2; }
    local wall kilobytes estimate
    read -r wall kilobytes <"$work/usage"
    estimate=$(sed -nE 's/.*trials: about (([0-9]+) min )?([0-9.]+) s.*/0\2 * 60 + \3/p' "$work/messages" |
        sed -E 's/^0([0-9])/\1/')
    target "--threads=$1" "$wall" s ". <= $3"
    target "--threads=$1, against its estimate" "100 * ($wall / ($estimate) - 1)" % 'fabs <= 25'
    target "--threads=$1, peak memory" "$kilobytes / 1000" MB '. < 100'
}
sweep 1-64:x2 stepped 150
sweep 1-64 whole 300
finish
