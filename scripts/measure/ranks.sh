#!/bin/bash
# How often a ranking gives different ranks to one lock that is entered under several labels.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

# first_passes N: the sweep's rows of the first N passes
first_passes() {
    awk -F, -v passes="$1" 'NR == 1 { while ($++column != "rep"); } NR == 1 || $column <= passes' \
        "$work/sweep.csv"
}

# worst_ranks FILE COPIES: prints the worst rank that is certain in each ranking of the file
worst_ranks() {
    "$lockbench" report "$1" --all 2>/dev/null | grep -oP '^[ 0-9]* \K[0-9]+(?=(-[0-9]+\?)?  copy[0-9]+ )' |
        jq -s "range(0; length; $2) as \$first | .[\$first:\$first + $2] | max"
}

for copies in 2 6; do
    for lock in pthread-mutex ttas futex-mutex; do
        cells --locks="$(seq -s, -f "copy%g=$lock" "$copies")" --threads=1,1x \
            --cs=100ns-2us:+100ns --duration=5ms --reps=6 >/dev/null
        for passes in 2 3 6; do
            first_passes "$passes" >"$work/part.csv"
            worst_ranks "$work/part.csv" "$copies" >>"$work/$copies-$passes"
        done
    done
    for passes in 2 3 6; do
        ranks=$work/$copies-$passes
        target "$copies copies, $passes passes: separated, of $(wc -l <"$ranks") rankings" \
            "$(jq -s '100 * (map(select(. > 1)) | length) / length' "$ranks")" % '. <= 5'
    done
done
finish
