#!/bin/bash
# How often a ranking sets apart one lock that is entered under several labels: with a few passes, and
# with one pass whose noise comes from neighbouring thread counts.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

# first_passes N: the sweep's rows of the first N passes
first_passes() {
    awk -F, -v passes="$1" 'NR == 1 { while ($++column != "rep"); } NR == 1 || $column <= passes' \
        "$work/sweep.csv"
}

# separations COPIES NAME: adds true or false to two files, for each ranking and each answer of its input
separations() {
    "$lockbench" report - --format=json 2>/dev/null >"$work/report"
    jq '.rankings[] | any(.locks[]; .best_rank > 1)' "$work/report" >>"$work/$1-$2.rankings"
    jq ".answer.advice[] | (.tied + .undecided | length) < $1" "$work/report" >>"$work/$1-$2.answers"
}

# share_separated COPIES NAME rankings|answers
share_separated() {
    local file=$work/$1-$2.$3
    target "$1 copies, $2: separated, of $(wc -l <"$file") $3" \
        "$(jq -s '100 * (map(select(.)) | length) / length' "$file")" % '. <= 5'
}

for copies in 2 6; do
    for lock in pthread-mutex ttas futex-mutex; do
        cells --locks="$(seq -s, -f "copy%g=$lock" "$copies")" --threads=1,1x \
            --cs=100ns-2us:+100ns --duration=5ms --reps=6 >/dev/null
        for passes in 2 3 6; do first_passes "$passes" | separations "$copies" "$passes passes"; done
    done
    for lock in atomic-flag parking-lot futex-semaphore; do
        cells --locks="$(seq -s, -f "copy%g=$lock" "$copies")" --threads=2x-6x \
            --cs=100ns-2us:+200ns --duration=10ms --reps=1 >/dev/null
        separations "$copies" neighbours <"$work/sweep.csv"
    done
    for name in '2 passes' '3 passes' '6 passes' neighbours; do share_separated "$copies" "$name" rankings; done
    share_separated "$copies" neighbours answers
done
finish
