#!/bin/bash
# Usage: simulate-gate.sh [GATE_FLAGS...]
#
# Gates five locks against a regression and a harmless rewrite of each, and prints the verdict with
# the worst ratio of NEW to BASE. The default is --machine=two-socket-88. With --threads=1,2 instead,
# it shows what real trials on two CPUs make of the same changes.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
(($#)) || set -- --machine=two-socket-88
declare -A counts=([REGRESSED]=0 [REWRITTEN]=0) expected=([REGRESSED]=1 [REWRITTEN]=0)

for change in REGRESSED REWRITTEN; do
    for name in array flag queue ticket mutex; do
        source=$root/tests/fixtures/simulate/$name.c
        code=0
        "$lockbench" gate "$source" "$source" --base-cflags= --cflags="-D$change" "$@" \
            --format=json --output="$work/gate.csv" --force >"$work/verdict" 2>"$work/messages" || code=$?
        ((code != 2)) || { cat "$work/messages" >&2 && exit 2; }
        ((code != expected[$change])) || counts[$change]=$((counts[$change] + 1))
        jq -r --arg what "$name $change" --arg code "$code" '.cells | min_by(.ratio)
            | "\($what): exit \($code), worst ratio \(.ratio * 100 | round / 100) at \(.threads) threads"' \
            "$work/verdict"
    done
done
if [[ $* == *--machine* ]]; then
    target 'regressions caught' "${counts[REGRESSED]}" 'of 5' '. == 5'
    target 'harmless rewrites passed' "${counts[REWRITTEN]}" 'of 5' '. == 5'
fi
finish
