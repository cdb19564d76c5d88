#!/bin/bash
# verifiers.sh [PART [RUNS [PATTERN]]]: measures `check` in RUNS runs (default 20). PATTERN picks
# locks by name, so that a long measurement can be made in pieces. PART is one of these, or `all`:
#   broken    every broken lock that is meant for `check` must be caught, with the right finding
#   one-cpu   a race between a test and a set must be caught on one CPU
#   correct   no built-in lock may be accused, and every test must be able to judge it
#   time      how long a built-in lock takes; only this part needs an idle machine
# JOBS=N in the environment runs that many checks at a time, apart from those that are timed.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
part=${1:-all} runs=${2:-20} pattern=${3:-.}

# repeated COMMAND...: runs it RUNS times, and prints all that it said
repeated() {
    seq "$runs" | xargs -P"${JOBS:-1}" -I@run "$@" 2>&1 || true
}

# count PATTERN: the lines of standard input that match
count() {
    grep -Ec -- "$1" || true
}

built_in_locks() {
    for workload in mutex barrier condition; do "$lockbench" list --names --workload=$workload; done |
        sort -u | grep -vx none | grep -E -- "$pattern"
}

measure_broken() {
    local name finding caught
    awk -v pattern="$pattern" '$1 ~ pattern && $2 == "check"' "$work/cases" >"$work/chosen"
    target "broken locks" "$(wc -l <"$work/chosen")" '' '. > 0'
    while read -r name _ finding; do
        caught=$(repeated "$lockbench" check --locks="$work/$name.c" | count "FAILED.*($finding)")
        target "$name: caught" "$caught" "of $runs" ". == $runs"
    done <"$work/chosen"
}

measure_one_cpu() {
    local cpu caught
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    caught=$(repeated taskset -c "$cpu" "$lockbench" check --locks="$work/check-then-set.c" |
        count 'FAILED.*broken exclusion')
    target "check-then-set: caught on one CPU" "$caught" "of $runs" ". == $runs"
}

measure_correct() {
    local locks
    locks=$(built_in_locks)
    repeated "$lockbench" check --locks="$(paste -sd, <<<"$locks")" >"$work/correct"
    target "correct locks: passes" "$(count ' ok  ' <"$work/correct")" '' ". == $runs * $(wc -l <<<"$locks")"
    target "correct locks: accusations" "$(count FAILED <"$work/correct")" '' '. == 0'
    target "correct locks: tests that gave up" "$(count 'not checked' <"$work/correct")" '' '. == 0'
    grep -E 'FAILED|not checked' "$work/correct" || true
}

measure_time() {
    local lock
    for lock in $(built_in_locks); do
        target "$lock: median time" \
            "$(for _ in $(seq "$runs"); do seconds "$lockbench" check --locks="$lock"; done | median)" s '. <= 3'
    done
}

"$root/tests/broken/make.sh" "$work" >"$work/cases"
case $part in
broken) measure_broken ;;
one-cpu) measure_one_cpu ;;
correct) measure_correct ;;
time) measure_time ;;
all) measure_broken && measure_one_cpu && measure_correct && measure_time ;;
*) echo "usage: $0 [broken|one-cpu|correct|time|all [RUNS [PATTERN]]]" >&2 && exit 2 ;;
esac
finish
