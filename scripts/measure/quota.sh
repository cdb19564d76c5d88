#!/bin/bash
# quota.sh [PASSES]: how closely --quota acts as a container's limit does. The kernel gives threads
# that are always busy exactly their quota, and stops them for the rest of each 100 ms. (10 s a pass)
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
passes=${1:-3}
busy=(--cs=10us --quota="0.1,0.5,0.9" --duration=200ms --reps="$passes")

# cpu_seconds FLAGS...: the CPU time of one trial and all else that lockbench does, as the shell sees it
cpu_seconds() {
    local TIMEFORMAT='%U + %S'
    { time "$lockbench" --locks=ttas --threads=4x --cs=10us --quota=0.5 --reps=1 --output=- "$@" &>/dev/null; } 2>&1
}

target "CPU used in 4 s more of windows, over the quota" \
    "(($(cpu_seconds --duration=2100ms)) - ($(cpu_seconds --duration=100ms))) / 4 / 0.5" '' '. >= 0.95 and . <= 1.05'

cells --locks=ttas,atomic-flag --threads=1,1x,4x "${busy[@]}" >"$work/spinning"
target "CPU used by spinning threads, most off the quota" \
    "$(jq 'map(100 * (.cpus_used / .quota - 1) | fabs) | max' "$work/spinning")" % '. <= 2'
target "throughput of one thread, most off the quota's share" \
    "$(jq 'map(select(.threads == 1) | 100 * (.ops_per_s * (.cs_ns + .think_ns) / 1e9 / .quota - 1) | fabs) | max' \
        "$work/spinning")" % '. <= 10'

cells --locks=ticket --threads=1x "${busy[@]}" >"$work/fair"
target "a fair lock's longest wait, most off the length of a stop" \
    "$(jq 'map(.wait_max_ns / 1e6 - 100 * (1 - .quota / .threads) | fabs) | max' "$work/fair")" ms '. <= 4'
finish
