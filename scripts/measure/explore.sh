#!/bin/bash
# explore.sh [PART [SEEDS [PATTERN]]]: measures `explore` with seeds 1 to SEEDS (default 20). PATTERN
# picks locks by name, so that a long measurement can be made in pieces. PART is one of these, or `all`:
#   broken      each broken lock that is meant for `explore`, or has a weak order, must be caught with
#               every seed, and with the right finding
#   correct     no lock whose source is ours may be accused or take over 5 s, with one seed
#   kit         each header lock of Concurrency Kit must get a verdict
#   exhaustive  each built-in whose source is ours must be searched in full within 30 s, with its default
#               parameters, and `futex-mutex` with 4 threads within 20 s
#   structures  a seqlock, a Michael-Scott queue and a Treiber stack must each take at most 3 s
#   faults      each broken lock that is meant for `explore`, or has a weak order, is also searched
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

# search WHAT SECONDS FLAGS...: a search "for one clock" is not complete
search() {
    explore --exhaustive "${@:3}"
    target "$1: exit code of the search" "$code" '' '. == 0'
    target "$1: searches for one clock" "$(grep -c 'for one clock:' "$work/output" || true)" '' '. == 0'
    target "$1: time of the search" "$took" s ". <= $2"
}

# mutex.sh has the mutex of lockbench-mutex.h, and a search of its condition variable does not end.
measure_exhaustive() {
    local lock
    for lock in $(locks_in barrier spin queue blocking rw combining | grep -vx -e counter-barrier -e lockbench-mutex) \
        $(printf '%s\n' queue-condition sequence-condition | chosen); do
        search "$lock" 30 --locks="$lock"
    done
    if [[ futex-mutex =~ $pattern ]]; then search "futex-mutex, 4 threads" 20 --locks=futex-mutex --threads=4; fi
}

measure_structures() {
    local size kind writers readers
    for size in SEQLOCK:{2:1,2:2,3:3} QUEUE:{2:1,2:2,3:2} STACK:{2:1,2:2,3:3}; do
        IFS=: read -r kind writers readers <<<"$size"
        search "$kind, $writers + $readers threads" 3 --program="$root/tests/fixtures/explore/structures.c" \
            --cflags="-D$kind -DWRITERS=$writers -DREADERS=$readers"
    done
}

# Some faults need what a search leaves to the sampled schedules, so this lists what each search said.
measure_faults() {
    local name
    for name in $("$root/tests/broken/make.sh" "$work" | awk '$2 == "explore" || /data race/ { print $1 }' | chosen); do
        explore --locks="$work/$name.c" --exhaustive --budget=10s
        printf '%-40s %s %s\n' "$name" "$code" "$(grep -m1 FAILED "$work/output" | cut -c1-90)"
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
exhaustive) measure_exhaustive ;;
structures) measure_structures ;;
faults) measure_faults ;;
rival) measure_rival ;;
all) measure_broken && measure_correct && measure_kit && measure_exhaustive && measure_structures && measure_faults && measure_rival ;;
*) echo "usage: $0 [broken|correct|kit|exhaustive|structures|faults|rival|all [SEEDS [PATTERN]]]" >&2 && exit 2 ;;
esac
finish
