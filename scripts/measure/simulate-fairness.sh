#!/bin/bash
# Usage: simulate-fairness.sh DATA
#
# Compares the fairness that `simulate` gives with the tables of folly's SmallLocksBenchmark, to
# which nothing is fitted. A published index follows from the mean and the standard deviation of the
# threads' counts. DATA is as for simulate-accuracy.sh.
# shellcheck source=scripts/measure/simulate-published.bash
source "$(dirname "$0")/simulate-published.bash"
(($# == 1)) || { sed -n 2p "$0" >&2 && exit 2; }

awk "$FOLLY_AWK"'
    /^------- / { lock = $2; sub(/^[a-z]+::/, "", lock); sub(/<.*/, "", lock); threads = $(NF - 1) }
    /^Sum/ { printf "{\"lock\": \"%s\", \"threads\": %d, \"published\": %f}\n",
                 lock, sharers(threads), 1 / (1 + ($6 / $4) ^ 2) }' "$1/folly/small-locks-results.txt" >"$work/published"

# The section is 100 rounds of work, and between two sections a thread reads the clock twice.
contenders=mutex=$locks/library_mutex.c,MicroSpinLock=$locks/small_spin_lock.c:kind=micro
contenders+=,PicoSpinLock=$locks/small_spin_lock.c:kind=pico,MicroLock=$locks/micro_lock.c
machine=$(machine_of "$1" broadwell-56)
for threads in $(jq -s 'map(.threads) | unique[]' "$work/published"); do
    cells simulate --machine="$machine" --locks="$contenders" --threads="$threads" --cs=80 --think=50 \
        --lines=0 --placement=unpinned --reps=1
done >"$work/cells"
jq -s --slurpfile published "$work/published" '
    INDEX($published[]; [.lock, .threads] | tojson) as $published
    | add | map({lock, threads, jain, starves: (.jain != null and (.jain < 0.7 or .thread_ops_min == 0)),
                 published: $published[[.lock, .threads] | tojson].published})' "$work/cells" >"$work/all"

echo "Jain's index, simulated/published; a dash is a window that was too short to tell"
jq -r 'def shown: if . then . * 100 | round / 100 else "-" end;
    group_by(.lock)[] | "  \(.[0].lock): " + (map("\(.threads): \(.jain | shown)/\(.published | shown)") | join(", "))' "$work/all"
fair='map(select(.published >= 0.7))'
echo "Of $(jq "$fair | length" "$work/all") fair cells, $(jq "$fair | map(select(.jain)) | length" "$work/all") got an index."
target 'fair cells that are called starving' "$(jq "$fair | map(select(.starves)) | length" "$work/all")" '' '. == 0'
finish
