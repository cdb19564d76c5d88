#!/bin/bash
# export.sh: the time of an uncontended operation, for built-in locks and for their exports.
# Thread-local variables are reached as in an executable; a shared object pays more for them.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"

for lock in futex-mutex lockbench-mutex spinbit parking-lot ticket mcs; do
    "$lockbench" export "$lock" --prefix=it --output="$work/it.h" --force >/dev/null
    "$root/tests/fixtures/export/wrap.sh" "$work/it.h" "$root"/locks/*/"$lock.c" >"$work/wrapped.c"
    cells --locks="$lock,exported=$work/wrapped.c" --cflags=-ftls-model=initial-exec \
        --workload=mutex --threads=1 --cs=0 --think=0 --reps=5 --duration=50ms |
        jq -r 'map("\(.lock) \(1e10 / .ops_per_s | round / 10) ns") | join(", ")'
done
