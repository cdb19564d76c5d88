#!/bin/bash
# mutex.sh [PART]
# Measures lockbench-mutex against the rest of the catalogue. Without a part it runs them all, in
# about four minutes. swap.sh measures it inside real programs.
#   cells [THREADS...]  its throughput as a share of each cell's best lock, at 1, 2 and 8 threads
#   uncontended         one thread's cost, against the fastest of the other locks that sleep
#   starvation          the longest wait of a thread beside one that locks again at once
#   cpu                 CPU time against pthread-mutex, behind a stalled holder and beside neighbours
#   waits               its wait percentiles beside pthread-mutex's, for which there is no target
#   simulated           its throughput at 88 simulated threads
# REPS sets the passes of each final comparison (default 9).
# shellcheck disable=SC2317 # the parts are called by name
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
reps=${REPS:-9}
ours='lockbench-mutex'

# fastest COUNT: the names of that many of the cells on standard input, with commas between them
fastest() {
    jq -r "map(select(.status == \"ok\")) | sort_by(-.ops_per_s)[:$1] | map(.lock) | join(\",\")"
}

# best_of LOCKS FLAGS...: all run once, and the six fastest three more times
best_of() {
    local finalists
    finalists=$(cells --locks="$1" "${@:2}" --reps=1 --duration=10ms | fastest 6)
    cells --locks="$finalists" "${@:2}" --reps=3 --duration=20ms | fastest 1
}

# paired_ratio COLUMN RIVAL: ours over the rival's in the last sweep, as the median over its passes
paired_ratio() {
    awk -F, -v column="$1" -v ours="$ours" -v rival="$2" -v passes="$reps" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        $at["status"] == "ok" { value[$at["lock"], $at["rep"]] = $at[column] }
        END {
            for (rep = 1; rep <= passes; rep++) {
                if (!(value[ours, rep] > 0 && value[rival, rep] > 0)) {
                    print "pass " rep " of " ours " or " rival " has no " column >"/dev/stderr"
                    exit 2
                }
                print value[ours, rep] / value[rival, rep]
            }
        }' "$work/sweep.csv" >"$work/ratios" || return
    median <"$work/ratios"
}

# The lock that wins a noisy race was also lucky in it, so the comparison uses new trials.
part_cells() {
    local counts=("$@") rivals threads cs think flags best share
    (($#)) || counts=(1 2 8)
    rivals=$("$lockbench" list --names --locks=all | grep -vx "$ours" | paste -sd,)
    printf '%7s %7s %6s  %-22s %s\n' threads section think 'best other lock' "share of its throughput"
    for threads in "${counts[@]}"; do
        for cs in 0 200ns 2us 20us; do
            for think in 0 2us; do
                flags=(--threads="$threads" --cs="$cs" --think="$think")
                best=$(best_of "$rivals" "${flags[@]}")
                cells --locks="$best,$ours" "${flags[@]}" --reps="$reps" >/dev/null
                share=$(paired_ratio ops_per_s "$best")
                printf '%7s %7s %6s  %-22s %.3f\n' "$threads" "$cs" "$think" "$best" "$share"
                echo "$share" >>"$work/shares"
            done
        done
    done
    # Where ours is the best lock, its share is 1, so that a win cannot hide a loss.
    target "geometric mean of the shares, each at most 1" \
        "$(jq -s 'map([., 1] | min | log) | add / length | exp' "$work/shares")" '' '. >= 0.95'
    target "the worst cell" "$(jq -s min "$work/shares")" '' '. >= 0.85'
}

part_uncontended() {
    local flags=(--threads=1 --cs=0 --think=0) sleepers best share
    sleepers=$("$lockbench" list | awk -v ours="$ours" '/^Bytes/ { exit } / sleeps .*FIFO/ && $1 != ours { print $1 }' | paste -sd,)
    best=$(best_of "$sleepers" "${flags[@]}")
    cells --locks="$ours,$best,pthread-mutex" "${flags[@]}" --reps="$reps" |
        jq -r '.[] | "\(.lock): \(1e10 / .ops_per_s | round / 10) ns to lock and unlock"'
    share=$(paired_ratio ops_per_s "$best")
    target "uncontended throughput over that of $best" "$share" '' '. >= 1'
}

# A wait is bounded if it stays far below the window, which a starved thread's fills.
part_starvation() {
    cells --locks="$ours,parking-lot,pthread-mutex" --duration=500ms --cs=100us --reps=5 \
        --roles=greedy:threads=1:think=0,polite:threads=1:cs=100ns:think=100us >"$work/cells"
    jq -r '.[] | "\(.lock): the polite thread has \(.role2_ops_per_s | round) turns a second, and its longest wait is"
        + " \(.role2_wait_max_ns / 1e4 | round / 100) ms"' "$work/cells"
    target "the polite thread's longest wait, in windows of 500 ms" \
        "$(jq "map(select(.lock == \"$ours\"))[0].role2_wait_max_ns / 1e6" "$work/cells")" ms '. <= 25'
}

# cpu_cost WHAT FLAGS...
cpu_cost() {
    local cost speed
    cells --locks="$ours,pthread-mutex" "${@:2}" --reps="$reps" >/dev/null
    cost=$(paired_ratio cpu_ns_per_op pthread-mutex)
    speed=$(paired_ratio ops_per_s pthread-mutex)
    target "CPU over pthread-mutex's: $1" "$cost" × '. <= 1.5'
    printf '  for %.2f times its throughput\n' "$speed"
}

part_cpu() {
    local threads cs
    for threads in 2 8; do
        for cs in 200ns 20us; do
            cpu_cost "stalls, $threads threads, $cs" --threads="$threads" --cs="$cs" --think=2us --stall=2ms --stall-every=100 --duration=100ms
            cpu_cost "neighbours, $threads threads, $cs" --threads="$threads" --cs="$cs" --think=2us --neighbours=1x --duration=100ms
        done
    done
}

# waits_under WHAT FLAGS...
waits_under() {
    cells --locks="$ours,pthread-mutex" "${@:2}" --reps=5 | jq -r --arg what "$1" '.[] |
        "\($what), \(.lock): p50, p99, p99.9 and longest wait in µs: "
        + ([.wait_p50_ns, .wait_p99_ns, .wait_p999_ns, .wait_max_ns] | map(. / 100 | round / 10) | join("  "))'
}

part_waits() {
    waits_under "2 threads, saturated" --threads=2 --cs=2us --think=0 --duration=100ms
    waits_under "8 threads, saturated" --threads=8 --cs=2us --think=0 --duration=100ms
    waits_under "8 threads, 30% load" --threads=8 --cs=2us --think=2us --rate=30% --duration=100ms
}

# A lock has collapsed if more threads leave it under half of its best throughput.
part_simulated() {
    cells simulate --machine=two-socket-88 --locks="$ours,mcs,ttas,futex-mutex" --threads=1,2,8,44,88 \
        --cs=200ns --think=2us --lengths=exponential --reps=3 --seed=1 --duration=20ms >"$work/cells"
    echo "Simulated on two-socket-88, in M ops/s at 1, 2, 8, 44 and 88 threads:"
    jq -r 'group_by(.lock)[] | "  \(.[0].lock): \(sort_by(.threads) | map(.ops_per_s / 1e4 | round / 100) | join("  "))"' "$work/cells"
    target "simulated: throughput at 88 threads over its best" "$(jq "map(select(.lock == \"$ours\")) |
        max_by(.threads).ops_per_s / (map(.ops_per_s) | max)" "$work/cells")" '' '. >= 0.5'
}

case ${1:-all} in
all) for part in cells uncontended starvation cpu waits simulated; do "part_$part"; done ;;
cells | uncontended | starvation | cpu | waits | simulated) "part_$1" "${@:2}" ;;
*) echo "usage: $0 [cells [THREADS...] | uncontended | starvation | cpu | waits | simulated]" >&2 && exit 2 ;;
esac
finish
