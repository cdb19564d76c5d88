#!/bin/bash
# mutex.sh [PART [tuning | reporting]]
# Measures lockbench-mutex. Without a part it runs them all, in about six minutes.
#   cells        its throughput as a share of each cell's best sleeping lock
#   programs     real programs under `swap`, against pthread-mutex and against the best of its rivals
#   uncontended  one thread's throughput over futex-mutex's
#   conditions   its throughput over pthread-mutex's in those of choose's conditions that run flat out
#   quota        the same under a quota of half the CPUs
#   light        its p99.9 wait over pthread-mutex's at light loads
#   greedy       the longest wait of a thread beside one that locks again at once
#   simulated    its throughput over the better of futex-mutex and spinbit, at 2 to 256 threads
#   proof        the time of an exhaustive search, and of --weakest
# The cells and the programs each have two halves. The constants were tuned on one, and the default is
# the other. The remaining parts are requirements, which were watched while tuning.
# REPS sets the passes of each final comparison (default 9), and RUNS those of a program (default 12).
# shellcheck disable=SC2317 # the parts are called by name
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=scripts/measure/programs.bash
source "$(dirname "$0")/programs.bash"
reps=${REPS:-9} half=${2:-reporting}
ours='lockbench-mutex'
short=(--cs=100ns --think=200ns) long=(--cs=5us --think=2us)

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

# paired_ratio COLUMN RIVAL: ours over the rival's in the last sweep, as the median over its passes.
# It leaves the ratio of each pass in $work/ratios.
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

# The halves are the two colours of a chessboard. The lock that wins a noisy race was also lucky in
# it, so the comparison uses new trials.
part_cells() {
    local counts=(1 2 8) sections=(0 200ns 2us 20us) thinks=(0 2us) halves=(tuning reporting)
    local rivals i j k flags best share
    rivals=$("$lockbench" list | awk -v ours="$ours" '/^Bytes/ { exit } /sleeps .*FIFO/ && $1 != ours { print $1 }' | paste -sd,)
    printf '%7s %7s %6s  %-22s %s\n' threads section think 'best sleeping lock' "share of its throughput"
    for i in "${!counts[@]}"; do
        for j in "${!sections[@]}"; do
            for k in "${!thinks[@]}"; do
                [[ ${halves[(i + j + k) % 2]} == "$half" ]] || continue
                flags=(--threads="${counts[i]}" --cs="${sections[j]}" --think="${thinks[k]}")
                best=$(best_of "$rivals" "${flags[@]}")
                cells --locks="$best,$ours" "${flags[@]}" --reps="$reps" --duration=50ms >/dev/null
                share=$(paired_ratio ops_per_s "$best")
                printf '%7s %7s %6s  %-22s %.3f\n' "${counts[i]}" "${sections[j]}" "${thinks[k]}" "$best" "$share"
                echo "$share" >>"$work/shares"
            done
        done
    done
    # Where ours is the best lock, its share is 1, so that a win cannot hide a loss.
    target "geometric mean of the shares, each at most 1" \
        "$(jq -s 'map([., 1] | min | log) | add / length | exp' "$work/shares")" '' '. >= 0.95'
    target "the worst cell" "$(jq -s min "$work/shares")" '' '. >= 0.8'
}

# speed_up LOCK [low | high]: its estimate in the last swap, or an end of its interval
speed_up() {
    jq -e --arg lock "$1" --arg field "${2:-estimate}" '.swaps[0].locks[] | select(.lock == $lock).speed_up[$field]' "$work/swap.json"
}

# pthread-mutex is swapped in as well, so that both sides bear the cost of swapping.
part_programs() {
    local programs=(cache_bench kccachetest pigz) rivals=(pthread-mutex parking-lot spin-then-park) program lock best
    if [[ $half == tuning ]]; then programs=(sysbench memcached); fi
    for program in "${programs[@]}"; do
        choose "$program"
        "$lockbench" swap --locks="$ours$(printf ,%s "${rivals[@]}")" --reps="${RUNS:-12}" --output="$work/swap.csv" --force \
            -- "${command[@]}" </dev/null >/dev/null 2>"$work/messages" || (($? != 2)) || { cat "$work/messages" >&2 && return 2; }
        "$lockbench" report "$work/swap.csv" --format=json >"$work/swap.json"
        for lock in "$ours" "${rivals[@]}"; do
            printf '%s: %s has %.2f times the speed of native, from %.2f to %.2f\n' \
                "$program" "$lock" "$(speed_up "$lock")" "$(speed_up "$lock" low)" "$(speed_up "$lock" high)"
        done
        best=$(for lock in "${rivals[@]}"; do speed_up "$lock"; done | jq -s max)
        target "$program: the top of its interval over pthread-mutex" "$(speed_up "$ours" high) / $(speed_up pthread-mutex)" × '. >= 1'
        target "$program: over the best rival" "$(speed_up "$ours") / $best" × '. >= 0.8'
    done
}

part_uncontended() {
    cells --locks="$ours,futex-mutex,pthread-mutex" --threads=1 --cs=0 --think=0 --reps="$reps" --duration=20ms |
        jq -r '.[] | "\(.lock): \(1e10 / .ops_per_s | round / 10) ns to lock and unlock"'
    target "uncontended throughput over futex-mutex's" "$(paired_ratio ops_per_s futex-mutex)" × '. >= 0.95'
}

# not_slower WHAT FLAGS...: it is slower beyond the noise if it loses all passes but one
not_slower() {
    local ratio
    cells --locks="$ours,pthread-mutex" "${@:2}" --reps="$reps" >/dev/null
    ratio=$(paired_ratio ops_per_s pthread-mutex)
    target "$(printf '%s: %.2f times; its second best pass' "$1" "$ratio")" "$(jq -s 'sort[-2]' "$work/ratios")" × '. >= 1'
}

# at_both_lengths WHAT FLAGS...
at_both_lengths() {
    not_slower "$1, 100 ns" "${@:2}" "${short[@]}"
    not_slower "$1, 5 us" "${@:2}" "${long[@]}"
}

part_conditions() {
    at_both_lengths alone --threads=1 --duration=20ms
    at_both_lengths "within the CPUs" --threads=1x --duration=50ms
    at_both_lengths oversubscribed --threads=4x --duration=100ms
    at_both_lengths "beside neighbours" --threads=2x --neighbours=1x --duration=100ms
    not_slower "stalling holder, 100 ns" --threads=1x --stall=300us --stall-every=334 "${short[@]}" --duration=50ms
    not_slower "stalling holder, 5 us" --threads=1x --stall=300us --stall-every=15 "${long[@]}" --duration=50ms
}

part_quota() {
    local flags=(--quota="$(jq -n "$(nproc) / 2")" --duration=200ms)
    at_both_lengths "quota, within the CPUs" --threads=1x "${flags[@]}"
    at_both_lengths "quota, oversubscribed" --threads=4x "${flags[@]}"
}

# tail_wait WHAT FLAGS...
tail_wait() {
    local ratio
    cells --locks="$ours,pthread-mutex" "${@:2}" --reps="$reps" --duration=200ms >/dev/null
    ratio=$(paired_ratio wait_p999_ns pthread-mutex)
    target "p99.9 wait over pthread-mutex's: $1" "$ratio" × '. <= 1.5'
}

# The first two are choose's light bursty load.
part_light() {
    tail_wait "bursts, 100 ns" --threads=2x "${short[@]}" --rate=10% --burst=333
    tail_wait "bursts, 5 us" --threads=2x "${long[@]}" --rate=10% --burst=14
    tail_wait "30% load, 2 us" --threads=4x --cs=2us --think=2us --rate=30%
}

# A wait is bounded if it stays far below the window, which a starved thread's fills.
part_greedy() {
    local cs
    for cs in 1us 100us 1ms; do
        cells --locks="$ours,pthread-mutex" --duration=250ms --cs="$cs" --reps=5 \
            --roles=greedy:threads=1:think=0,polite:threads=1:cs=100ns:think=100us >"$work/cells"
        jq 'map({(.lock): (.wait_max_ns / 1e4 | round / 100)}) | add' "$work/cells" >"$work/longest"
        target "longest wait, sections of $cs; pthread-mutex has $(jq '."pthread-mutex"' "$work/longest")" \
            "$(jq ".\"$ours\"" "$work/longest")" ms '. <= 10'
    done
}

# simulated SECTION THINK
simulated() {
    cells simulate --machine=two-socket-88 --locks="$ours,futex-mutex,spinbit" --threads=2-256:x2 --cs="$1" --think="$2" \
        --lengths=exponential --reps=3 --seed=1 --duration=30ms |
        jq --arg ours "$ours" 'group_by(.threads) | map(map({(.lock): .ops_per_s}) | add
            | .[$ours] / ([."futex-mutex", .spinbit] | max))' >"$work/ratios"
    jq -r '"at 2, 4 and so on to 256 threads: \(map(. * 100 | round / 100) | join("  "))"' "$work/ratios"
    target "simulated, section $1 and think $2: the worst" "$(jq min "$work/ratios")" × '. >= 0.85'
}

part_simulated() {
    simulated 100ns 200ns
    simulated 200ns 2us
    simulated 2us 10us
}

part_proof() {
    local mode start code
    for mode in --exhaustive --weakest; do
        start=$SECONDS code=0
        "$lockbench" explore --locks="$ours" "$mode" || code=$?
        target "explore $mode took $((SECONDS - start)) s: exit code" "$code" '' '. == 0'
    done
}

parts=(cells programs uncontended conditions quota light greedy simulated proof)
if (($#)); then
    [[ " ${parts[*]} " == *" $1 "* && $half =~ ^(tuning|reporting)$ ]] ||
        { echo "usage: $0 [PART [tuning | reporting]], where the parts are ${parts[*]}" >&2 && exit 2; }
    parts=("$1")
fi
for part in "${parts[@]}"; do "part_$part"; done
finish
