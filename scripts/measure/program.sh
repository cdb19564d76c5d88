#!/bin/bash
# program.sh [PART [PROGRAM...]]
# Measures `profile` and `swap` on Debian's sysbench, rocksdb-tools, kyotocabinet-utils, pigz and
# memcached. Without arguments it runs every part on every program, in about three minutes.
#   correct    each runs under profile, and under swap with a futex, a queue and a library lock
#   overhead   how much profile slows each
#   holds      counts and hold times of a program whose behaviour is known
# REPS sets the runs of each side (default 12). swap.sh has the rest of `swap`.
# shellcheck disable=SC2317 # the parts are called by name
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
# shellcheck source=scripts/measure/programs.bash
source "$(dirname "$0")/programs.bash"
reps=${REPS:-12}

# The programs check their own results, apart from pigz, whose output is compared.
correct() {
    local failures=0 lock
    "${command[@]}" >"$work/expected" 2>/dev/null
    for lock in profile futex-mutex mcs-park nsync; do
        if [[ $lock == profile ]]; then
            profile >"$work/output" 2>"$work/messages" || ((++failures))
        else
            "$lockbench" swap --once --locks="$lock" -- "${command[@]}" >"$work/output" 2>"$work/messages" || ((++failures))
        fi
        if grep -q '^lockbench: ' "$work/messages"; then ((++failures)); fi
        if [[ $1 == pigz ]]; then cmp "$work/expected" "$work/output" || ((++failures)); fi
    done
    target "$1: failures under profile and three locks" "$failures" '' '. == 0'
}

# The profile has the program's own time, without the report that lockbench makes afterwards.
overhead() {
    local pair plain whole
    for ((pair = 0; pair < reps; pair++)); do
        if ((pair % 2)); then plain=$(seconds "${command[@]}"); fi
        whole=$(seconds profile)
        if ((pair % 2 == 0)); then plain=$(seconds "${command[@]}"); fi
        "$lockbench" report "$work/profile.csv" --format=json |
            jq -c ".sites[0].elapsed_ns / 1e9 | [100 * (. / $plain - 1), 1000 * ($whole - .)]"
    done >"$work/pairs"
    jq '.[0]' "$work/pairs" | median | tee -a "$work/overheads" >"$work/overhead"
    target "$1: slowed by profile" "$(<"$work/overhead")" % '. <= 10'
    # The median of n pairs lies between these ranks about 19 times in 20.
    jq -rs --arg name "$1" 'map(.[0] | round) | sort | ([length / 2 - (length | sqrt), 0] | max | floor) as $rank
        | "\($name): the median is between \(.[$rank])% and \(.[-1 - $rank])%"' "$work/pairs"
    printf '%s: lockbench takes %.0f ms before and after\n' "$1" "$(jq '.[1]' "$work/pairs" | median)"
}

holds() {
    local length real
    cc -O2 -g -D_GNU_SOURCE -pthread "$root/tests/fixtures/program/known.c" -o "$work/known"
    for length in 1000 10000 100000 1000000; do
        command=("$work/known" holds "$length")
        real=$(profile 2>/dev/null)
        "$lockbench" report "$work/profile.csv" --format=json | jq '.sites[0]' >"$work/site"
        target "holds of $real ns: error of the median" "100 * ($(jq .hold_p50_ns "$work/site") / $real - 1)" % 'fabs <= 10'
        target "holds of $real ns: acquisitions miscounted" "$(jq .acquisitions "$work/site") - 20000000 / $length" '' '. == 0'
    done
}

# run_part PART [PROGRAM...]
run_part() {
    local part=$1 programs=("${@:2}") program
    case $part in
    holds) "$part" && return ;;
    correct | overhead) (($# > 1)) || programs=("${all_programs[@]}") ;;
    *) echo "$0: there is no part '$part'" >&2 && exit 2 ;;
    esac
    for program in "${programs[@]}"; do
        choose "$program"
        "$part" "$program"
    done
    if [[ $part == overhead ]] && (($# == 1)); then
        target "the median program is slowed by" "$(median <"$work/overheads")" % '. <= 5'
    fi
}

if (($#)); then
    run_part "$@"
else
    for each in correct holds overhead; do run_part "$each"; done
fi
finish
