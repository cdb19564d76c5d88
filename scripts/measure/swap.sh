#!/bin/bash
# swap.sh [PART [PROGRAM...]]
# Measures `swap`. Without arguments it runs every part on every program, in about 25 minutes.
#   cost     what it costs to swap in pthread-mutex, which is the lock that native has
#   locks    one swap of several locks, which gives the best lock's speed-up, lockbench-mutex against
#            the best, and how well a replay predicts the order
#   series   whether the winners of repeated swaps of sysbench agree, and how wide their intervals are
#   noise    how often native is called different from itself
# REPS sets the runs of each side in `locks` (default 12), BUDGET the time for each swap of `cost` and
# `series` (default 60s), and SERIES (default 10) and COMPARISONS (default 20) the repeats. `series` adds
# its winners to the file that WINNERS names, and judges all that are in it. MUTEX_LOCKS makes
# the runs of sysbench shorter or longer (default 500000).
# shellcheck disable=SC2317 # the parts are called by name
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=scripts/measure/programs.bash
source "$(dirname "$0")/programs.bash"
reps=${REPS:-12} budget=${BUDGET:-60s}
rivals='lockbench-mutex,parking-lot,spin-then-park,atomic-flag,pthread-mutex,backoff,nsync'

# swap FLAGS...: prints the ranking as JSON
swap() {
    rm -f "$work/swap.csv"
    "$lockbench" swap "$@" --output="$work/swap.csv" -- "${command[@]}" </dev/null >/dev/null 2>"$work/messages" ||
        (($? != 2)) || { cat "$work/messages" >&2 && return 2; }
    "$lockbench" report "$work/swap.csv" --format=json | jq '.swaps[0]'
}

# speed_up LOCK [low | high]: its estimate in the last ranking, or an end of its interval
speed_up() {
    jq -e --arg lock "$1" --arg field "${2:-estimate}" '.locks[] | select(.lock == $lock).speed_up[$field]' "$work/ranking"
}

# Counts the pairs of locks that a replay of the worst site puts in the same order as swap did.
predict() {
    profile >/dev/null 2>&1
    cells --profile="$work/profile.csv" --locks="$rivals" --threads=4 --reps=5 |
        jq 'map({(.lock): .ops_per_s}) | add' >"$work/replayed"
    jq -r --arg name "$1" --slurpfile replayed "$work/replayed" '
        [.locks[1:][] | {lock, measured: (.speed_up.estimate // 0), replayed: $replayed[0][.lock]}] as $locks
        | def agreement(factor): [$locks[] as $a | $locks[] | select($a.measured > factor * .measured) | $a.replayed > .replayed]
            | "\(map(select(.)) | length) of \(length)";
        ($locks | max_by(.replayed)) as $pick
        | "\($name): the replay has \(agreement(1)) pairs in the same order, and \(agreement(1.1)) that are over 10% apart."
          + " It picks \($pick.lock), which has \(100 * $pick.measured / $locks[0].measured | round)%"
          + " of the speed of \($locks[0].lock)"' "$work/ranking"
}

locks() {
    local best top ours
    swap --locks="$rivals" --reps="$reps" >"$work/ranking"
    "$lockbench" report "$work/swap.csv"
    best=$(jq -r '.locks[1].lock' "$work/ranking")
    top=$(speed_up "$best")
    ours=$(speed_up lockbench-mutex)
    target "$1: lockbench-mutex over the best, $best" "$ours / $top" × '. >= 0.95'
    target "$1: lockbench-mutex over native, top of its interval" "$(speed_up lockbench-mutex high)" × '. >= 1'
    if [[ $1 == sysbench || $1 == cache_bench ]]; then target "$1: speed-up with $best" "$top" × '. >= 1.5'; fi
    if [[ $1 != pigz ]]; then predict "$1"; fi
}

# A few percent take many pairs to see, so there are as many as fit the budget.
cost() {
    local pairs
    pairs=$(jq -n "[${budget%s} / 2 / $(seconds "${command[@]}") | floor, 1000] | min")
    swap --locks=pthread-mutex --reps="$pairs" >"$work/ranking"
    target "$1: cost of swapping in pthread-mutex" "100 * (1 / $(speed_up pthread-mutex) - 1)" % '. <= 3'
    jq -r '.locks[1] | "  from \(100 / .speed_up.high - 100 | round)% to \(100 / .speed_up.low - 100 | round)%, in \(.runs) pairs"' "$work/ranking"
}

# A series without a winner counts against both targets.
series() {
    local winners=${WINNERS:-$work/winners} middle i
    choose sysbench
    for ((i = 0; i < ${SERIES:-10}; i++)); do
        swap --locks=lockbench-mutex,parking-lot,spin-then-park,atomic-flag --budget="$budget" |
            jq -c '.best as $best | (.locks[] | select(.lock == $best) | {lock, runs} + .speed_up) // {why_no_best}' | tee -a "$winners"
    done
    middle=$(jq '.estimate // 1' "$winners" | median)
    target "winners whose interval holds the median, $middle" \
        "$(jq -s "100 * (map(select(.lock and .low <= $middle and $middle <= .high)) | length) / length" "$winners")" % '. >= 90'
    target "the farthest end of an interval from its estimate" \
        "$(jq -s 'map(if .lock then 100 * (.high / .estimate - 1, 1 - .low / .estimate) else 100 end) | max' "$winners")" % '. <= 15'
}

noise() {
    local comparisons=${COMPARISONS:-20} i
    command=(sysbench mutex --threads=4 --mutex-num=1 --mutex-locks=50000 --mutex-loops=100 run)
    for ((i = 0; i < comparisons; i++)); do
        swap --locks=native --budget=5s | jq '.locks[1].verdict | IN("faster", "slower", "erratic")'
    done >"$work/calls"
    target "native called different from itself, of $comparisons" \
        "$(jq -s 'map(select(.)) | length' "$work/calls")" runs ". <= $comparisons / 20"
}

# run_part PART [PROGRAM...]
run_part() {
    local part=$1 programs=("${@:2}") program
    case $part in
    series | noise) "$part" && return ;;
    cost | locks) (($# > 1)) || programs=("${all_programs[@]}") ;;
    *) echo "$0: there is no part '$part'" >&2 && exit 2 ;;
    esac
    for program in "${programs[@]}"; do
        choose "$program"
        "$part" "$program"
    done
}

if (($#)); then
    run_part "$@"
else
    for each in cost series noise locks; do run_part "$each"; done
fi
finish
