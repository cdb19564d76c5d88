#!/bin/bash
# Usage: simulate-accuracy.sh DATA [FOLDER]
#
# Predicts the published points in the folder DATA, and reports the error on those that no cost was
# fitted to, from 8 threads up or with more threads than CPUs. It takes about eight minutes. FOLDER
# keeps the predictions, a file for each machine, and receives the plot; files already there are used
# again.
# shellcheck source=scripts/measure/simulate-published.bash
source "$(dirname "$0")/simulate-published.bash"
(($# >= 1)) || { sed -n 2p "$0" >&2 && exit 2; }
folder=${2:-$work/predictions}
mkdir -p "$folder"

read_published "$1" | jq 'map(select(.threads == 1 or .threads >= 4))' >"$work/published"
for machine in $(jq -r 'map(.machine) | unique[]' "$work/published"); do
    [[ -s $folder/$machine.json ]] && continue
    jq --arg name "$machine" 'map(select(.machine == $name))' "$work/published" >"$work/points"
    predict "$(machine_of "$1" "$machine")" "$work/points" >"$work/predicted"
    mv "$work/predicted" "$folder/$machine.json"
done

# The ideal rate is that of a lock that costs nothing. With no section and no think time there is
# none, and that counts as the time of one thread's operation in the same test. Counters exclude
# nobody, so for them the section runs in parallel too.
jq -s 'add | INDEX(.[] | select(.threads == 1 and .cs == 0); [.machine, .test] | tojson) as $alone
    | map(select(.threads >= 8 or .crowded)
        | .ideal = if .cs + .think == 0 then $alone[[.machine, .test] | tojson].published
                   else [(.cs + .think) / .threads, if .kind | IN("lock", "sleeping") then .cs else 0 end] | max end)
    ' "$folder"/*.json >"$work/all"

# An error is the larger of predicted / published and its inverse. Two tests are compared where
# they ran on one machine at one setting and thread count.
# shellcheck disable=SC2016 # The variables are jq's.
DEFINITIONS='
    def quantile(share): sort | .[length * share | ceil - 1];
    def errors(model): map(model / .published | [., 1 / .] | max);
    def held_out: select((.fitted or .crowded) | not);
    def of_kind(kind): held_out | select(.kind == kind);
    def first_set: held_out | select((.from_matrix or .machine == "graviton1-16" or .kind == "readers"
                                      or .test == "jvm_objectmonitor") | not);
    def pairs: [group_by([.machine, .cs, .think, .threads])[] | . as $group | .[] as $fast | $group[]
                | select(.published >= 1.5 * $fast.published) | [$fast, .]];
    def right_share(model): (map(select((.[0] | model) < (.[1] | model))) | length) / length;'

# errors_of WHAT FILTER: prints a line on the points that the jq FILTER selects
errors_of() {
    jq -r --arg what "$1" "$DEFINITIONS"'map('"$2"') | select(length > 0)
        | [$what, length, (errors(.predicted), errors(.ideal) | quantile(0.5), quantile(0.9)),
           (errors(.predicted) | max)] | @tsv' "$work/all" |
        awk -F'\t' '{ printf "%-56s %6d %8.2f %6.2f %6.2f %10.2f %6.2f\n", $1, $2, $3, $4, $7, $5, $6 }'
}

# errors_by LABEL FILTER: a line for each value of the jq expression LABEL
errors_by() {
    local label
    jq -r "$DEFINITIONS map($2 | $1) | unique[]" "$work/all" | while read -r label; do
        errors_of "  $label" "$2 | select(($1) == \"$label\")"
    done
}

printf '%-56s %6s %8s %6s %6s %10s %6s\n' '' '' 'model' '' '' 'ideal rate' '' \
    'Error, as a factor' points median 90% worst median 90%
SETTING='"\(.test), section \(.cs) ns, think \(.think) ns"'
errors_of 'Held out: spin locks' 'of_kind("lock")'
errors_by .machine 'of_kind("lock")'
errors_by .test 'of_kind("lock")'
errors_of 'Held out: fetch-add' 'of_kind("counter")'
errors_of 'Held out: compare-and-swap loops' 'of_kind("cas")'
errors_of 'Held out: sleeping locks' 'of_kind("sleeping")'
errors_by .machine 'of_kind("sleeping")'
errors_by "$SETTING" 'of_kind("sleeping")'
errors_of 'Held out: reader-writer locks' 'of_kind("readers")'
errors_by .machine 'of_kind("readers")'
errors_by .test 'of_kind("readers")'
errors_of 'Held out: machines made from latencies' 'held_out | select(.from_matrix)'
errors_of 'Held out: more threads than CPUs' 'select(.crowded)'
errors_by .machine 'select(.crowded)'
errors_of 'Held out: all within the CPUs' 'held_out'
errors_of 'Fitted, so no test of the model: all' 'select(.fitted)'
errors_by .test 'select(.fitted)'

figure() {
    jq "$DEFINITIONS $1" "$work/all"
}

# A pair counts if both are locks and at least one of them was held out.
PAIRS='map(select(.kind == "lock" or .kind == "sleeping")) | pairs | map(select(any(.fitted | not)))'
echo
echo "Pairs of locks that differ by 1.5x or more: $(figure "$PAIRS | length")"
target 'the faster of two locks is named rightly' "100 * $(figure "$PAIRS | right_share(.predicted)")" % '. >= 90'

# error_target WHAT FILTER QUANTILE MOST
error_target() {
    target "$1" "$(figure "map($2) | errors(.predicted) | quantile($3) * 100 | round / 100")" x ". <= $4"
}
error_target 'spinning and Graviton2, median' first_set 0.5 1.13
error_target 'spinning and Graviton2, 90th percentile' first_set 0.9 1.35
for kind in sleeping readers; do
    target "$kind: held-out points" "$(figure "map(of_kind(\"$kind\")) | length")" '' '. >= 200'
    error_target "$kind: median" "of_kind(\"$kind\")" 0.5 1.3
    error_target "$kind: 90th percentile" "of_kind(\"$kind\")" 0.9 2
done
error_target 'more threads than CPUs, median' 'select(.crowded)' 0.5 2
error_target "Graviton2's ticket lock at 18 threads" \
    'select([.machine, .test, .threads] == ["graviton2-16", "ticket_spin", 18])' 1 3

if (($# >= 2)) && [[ -s $folder/one-socket-48.json && -s $folder/two-socket-88.json && -s $folder/chiplet-64.json ]]; then
    jq -r '.[] | [.machine, .test, .cs, .think, .threads, 1e3 / .published, 1e3 / .predicted] | @tsv' \
        "$folder"/*.json | sort -k5,5n >"$work/curves"
    gnuplot -c "$root/scripts/measure/simulate-plot.gp" "$work/curves" >"$folder/simulated-against-published.svg"
fi
finish
