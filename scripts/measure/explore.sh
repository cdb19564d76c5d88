#!/bin/bash
# explore.sh [PART [SEEDS [PATTERN]]]: measures `explore` with seeds 1 to SEEDS (default 20). PATTERN
# picks locks by name, so that a long measurement can be made in pieces. PART is one of these, or `all`:
#   broken      each broken lock that is meant for `explore`, or has a weak order, must be caught with
#               every seed, and with the right finding
#   correct     no lock whose source is ours may be accused or take over 5 s, with one seed
#   kit         each header lock of Concurrency Kit must get a verdict
#   exhaustive  each spin, queue and combining lock, and a few others, must be searched in full
#               within 10 s, and each of our barriers with 3 threads over 2 rounds
#   rival       the three searches for which GenMC's times are known
# A time is user and system CPU time, compilers included. `explore` does one thing at a time, so on
# an idle machine that is its wall time too.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
part=${1:-all} seeds=${2:-20} pattern=${3:-.}

# explore FLAGS...: sets $code and $took, and leaves what it printed in $work/output
explore() {
    local TIMEFORMAT='%U + %S'
    code=0
    { time "$lockbench" explore "$@" >"$work/output" 2>&1; } 2>"$work/time" || code=$?
    took=$(<"$work/time")
}

# locks_in FOLDER...: the names of the locks there whose source is ours
locks_in() {
    (cd "$root/locks" && grep -rL 'parts/posix.h' "$@") | xargs basename -s .c | sort | chosen
}

chosen() {
    grep -E -- "$pattern" || true
}

measure_broken() {
    local name finding seed caught
    "$root/tests/broken/make.sh" "$work" | awk -v pattern="$pattern" '$1 ~ pattern && ($2 == "explore" || /data race/)' >"$work/cases"
    while read -r name _ finding; do
        caught=0
        for seed in $(seq "$seeds"); do
            explore --locks="$work/$name.c" --seed="$seed"
            if grep -Eq "FAILED.*($finding)" "$work/output"; then caught=$((caught + 1)); fi
        done
        target "$name: caught" "$caught" "of $seeds" ". == $seeds"
    done <"$work/cases"
}

measure_correct() {
    local lock expected
    for lock in $(locks_in barrier spin queue blocking rw combining); do
        explore --locks="$lock"
        expected=0
        if [[ $lock == counter-barrier ]]; then expected=1; fi
        target "$lock: exit code" "$code" '' ". == $expected"
        target "$lock: time" "$took" s '. <= 5'
    done
}

judge_kit_lock() {
    explore "${@:2}"
    target "$1: exit code" "$code" '' '. <= 1'
    target "$1: time" "$took" s '. <= 5'
    grep -m1 FAILED "$work/output" || true
}

measure_kit() {
    local kind
    for kind in $(printf '%s\n' ck-ticket ck-mcs ck-clh | chosen); do
        judge_kit_lock "$kind" --locks="$root/locks/library/$kind.c"
    done
    for kind in $(printf '%s\n' FAS CAS DEC TICKET_BACKOFF ANDERSON HCLH RWLOCK PFLOCK TFLOCK BRLOCK BYTELOCK SWLOCK | chosen); do
        judge_kit_lock "$kind" --locks="$root/tests/fixtures/explore/concurrency-kit.c" --cflags="-D$kind"
    done
}

# The two locks that count their spins are also searched with lower limits.
measure_exhaustive() {
    local lock others=(futex-mutex seqlock sharded-rw backoff:max=8 fissile:patience=2)
    for lock in $(locks_in spin queue combining | grep -vx counter-barrier) $(printf '%s\n' "${others[@]}" | chosen); do
        explore --locks="$lock" --exhaustive --budget=12s
        target "$lock: exit code of the search" "$code" '' '. == 0'
        target "$lock: time of the search" "$took" s '. <= 10'
    done
}

measure_barriers() {
    local barrier
    for barrier in $(locks_in barrier); do
        explore --locks="$barrier" --exhaustive --threads=3 --turns=2
        target "$barrier, 3 x 2: exit code of the search" "$code" '' '. == 0'
    done
}

# search_like_genmc FILE THREADS TURNS SECONDS: only acquire and release, as in GenMC's harness
search_like_genmc() {
    sed -E 's/\.(try_acquire|acquire_until) = [a-z_]+/.\1 = NULL/g' "$root/locks/$1.c" >"$work/plain.c"
    explore --locks="$work/plain.c" --cflags="-w -I$root/locks" --exhaustive --threads="$2" --turns="$3"
    target "$1, $2 x $3: exit code" "$code" '' '. == 0'
    target "$1, $2 x $3: $(grep -Eo '[0-9,]+ executions' "$work/output")" "$took" s ". <= $4"
}

measure_rival() {
    search_like_genmc queue/mcs 3 1 0.1
    search_like_genmc queue/mcs 3 2 1.2
    search_like_genmc blocking/futex-mutex 3 1 3.6
}

case $part in
broken) measure_broken ;;
correct) measure_correct ;;
kit) measure_kit ;;
exhaustive) measure_exhaustive && measure_barriers ;;
rival) measure_rival ;;
all) measure_broken && measure_correct && measure_kit && measure_exhaustive && measure_barriers && measure_rival ;;
*) echo "usage: $0 [broken|correct|kit|exhaustive|rival|all [SEEDS [PATTERN]]]" >&2 && exit 2 ;;
esac
finish
