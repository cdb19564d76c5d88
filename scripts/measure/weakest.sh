#!/bin/bash
# weakest.sh [PART [PATTERN]]: measures `explore --weakest`. PATTERN picks locks by name. PART is one
# of these, or `all`:
#   known    with every order made seq_cst, each of five locks must be patched back to our own source
#            within 30 s
#   repair   each broken lock whose orders are too weak must get a patch with which it passes
#   totals   both fences of a program that folds totals and then joins must go
# A time is user CPU time, compilers and the check of the patch included.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
part=${1:-all} pattern=${2:-.}
cd "$work"

# weakest FLAGS...: sets $code and $took, and leaves found.json, and perhaps found.patch
weakest() {
    local TIMEFORMAT=%U
    code=0
    rm -f found.patch
    { time "$lockbench" explore --weakest --format=json --patch=found.patch "$@" >found.json 2>messages; } 2>time.txt || code=$?
    took=$(<time.txt)
}

measure_known() {
    local lock name
    for lock in spin/ttas spin/ticket queue/mcs queue/clh blocking/futex-mutex; do
        name=${lock#*/}
        [[ $name =~ $pattern ]] || continue
        rm -rf locks && cp -r "$root/locks" locks
        sed -Ei 's/memory_order_[a-z_]+/memory_order_seq_cst/g' locks/parts/*.h "locks/$lock.c"
        weakest --locks="locks/$lock.c"
        target "$name: exit code" "$code" '' '. == 0'
        target "$name: time" "$took" s '. <= 30'
        patch -sp0 <found.patch
        target "$name: sites that differ from ours" "$(lines_unlike_ours)" '' '. == 0'
    done
}

lines_unlike_ours() {
    local file line statement count=0
    while read -r file line; do
        statement="$line,\${p;/;/q}"
        cmp -s <(sed -n "$statement" "$file") <(sed -n "$statement" "$root/$file") || count=$((count + 1))
    done < <(jq -r '.sites[] | "\(.file) \(.line)"' found.json)
    echo "$count"
}

measure_repair() {
    local name weak='relaxed|fence|passes-|release-acquires|only-releases|stale-sleepers'
    for name in $("$root/tests/broken/make.sh" . | cut -d' ' -f1 | grep -E "$weak" | grep -E -- "$pattern"); do
        weakest --locks="./$name.c"
        target "$name: exit code" "$code" '' '. == 1'
        target "$name: sites patched, in $took s" "$(jq .patched_sites found.json)" '' '. >= 1'
    done
}

measure_totals() {
    weakest --program="$root/tests/fixtures/weakest/programs.c" --cflags=-DTOTALS
    target "totals: fences that can go, in $took s" \
        "$(jq '[.sites[] | select(.weakest == "none" and (.load_buffering | not))] | length' found.json)" '' '. == 2'
}

case $part in
known | repair | totals) "measure_$part" ;;
all) measure_known && measure_repair && measure_totals ;;
*) echo "usage: $0 [known|repair|totals|all [PATTERN]]" >&2 && exit 2 ;;
esac
finish
