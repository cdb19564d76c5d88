#!/bin/bash
# Usage: simulate-host.sh [FOLDER [PART...]]
#
# Measures this host into a machine file, and compares what `simulate` predicts from it with real
# trials. The parts are within, crowded, neighbours, quota and readers. FOLDER keeps the machine file
# and the real trials, and those that are already there are used again. With MEASURE_ONLY set, it
# stops once it has them.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
folder=${1:-$work/kept}
parts=("${@:2}")
((${#parts[@]})) || parts=(within crowded neighbours quota readers)
mkdir -p "$folder"

twelve=ticket,ttas,mcs,atomic-flag,backoff,ticket:hint=yield,futex-mutex,pthread-adaptive
twelve+=,spin-then-park,mcs-park,parking-lot,futex-semaphore
declare -A flags=(
    [within]="--locks=$twelve --threads=1,2 --cs=0,100ns,1us --think=200ns,2us --lines=1,8 --placement=cores"
    [crowded]="--locks=$twelve --threads=2x,4x,8x --cs=100ns,5us --think=1us"
    [neighbours]="--locks=$twelve --threads=1x,2x --neighbours=$(nproc) --cs=100ns,5us --think=1us"
    [quota]="--locks=$twelve --threads=1x,4x --quota=0.5 --cs=100ns,5us --think=1us"
    [readers]='--locks=pthread-rw-readers,pthread-rw-writers,rw-spin,phase-fair --threads=1x,4x
        --reads=0,50%,90%,100% --cs=100ns,5us --think=1us')
declare -A durations=([within]=10ms [crowded]=150ms [neighbours]=150ms [quota]=200ms [readers]=50ms)

[[ -s $folder/host.machine ]] || "$lockbench" measure-machine --output="$folder/host.machine" 2>"$work/messages"
grep -o '^[a-z_]* = [0-9.]*ns' "$folder/host.machine" | paste -sd ' '
for part in "${parts[@]}"; do
    read -r -d '' -a sweep <<<"--placement=unpinned ${flags[$part]}" || true
    [[ $part != within ]] || sweep=("${sweep[@]:1}")
    if [[ ! -s $folder/$part.json ]]; then
        cells "${sweep[@]}" --reps=3 --duration="${durations[$part]}" >"$work/measured"
        mv "$work/measured" "$folder/$part.json"
    fi
    [[ -z ${MEASURE_ONLY:-} ]] || continue
    cells simulate --machine="$folder/host.machine" "${sweep[@]}" --reps=1 >"$work/simulated"
    jq -cs --arg part "$part" 'def setting: [$part, .threads, .cs_ns, .think_ns, .lines, .read_share];
        INDEX(.[1][]; [.lock, setting] | tojson) as $simulated
        | .[0][] | {$part, lock, setting: setting, measured: .ops_per_s,
                    simulated: $simulated[[.lock, setting] | tojson].ops_per_s}' \
        "$folder/$part.json" "$work/simulated"
done >"$work/points"
[[ -z ${MEASURE_ONLY:-} ]] || exit 0
cp "$work/points" "$folder/points"

# A lock that did next to nothing counts as having done 10 operations a second.
# shellcheck disable=SC2016 # The variables are jq's.
DEFINITIONS='
    def quantile(share): sort | .[length * share | ceil - 1];
    def error: ([.simulated, 10] | max) / ([.measured, 10] | max) | [., 1 / .] | max;
    def scheduled: map(select(.part | IN("crowded", "neighbours", "quota")));
    def pairs: [group_by(.setting)[] | . as $group | .[] as $fast | $group[]
                | select($fast.measured >= 2 * .measured) | $fast.simulated > .simulated];
    def right_share: pairs | 100 * (map(select(.)) | length) / ([length, 1] | max);'
echo 'Error of throughput, as a factor'
jq -rs "$DEFINITIONS"'group_by(.part)[] | max_by(error) as $worst
    | [$worst.part, length, (map(error) | quantile(0.5), quantile(0.9), max), right_share,
       "\($worst.lock), \($worst.setting[1]) threads, section \($worst.setting[2]) ns"] | @tsv' "$work/points" |
    awk -F'\t' '{ printf "  %-10s %3d cells, median %.2f, 90%% %.2f, faster named in %.0f%%, worst %.1f (%s)\n",
        $1, $2, $3, $4, $6, $5, $7 }'
figure() {
    jq -s "$DEFINITIONS scheduled | $1" "$work/points"
}
if (($(figure length) > 0)); then
    target 'median error with a scheduler' "$(figure 'map(error) | quantile(0.5)')" x '. <= 1.5'
    target 'the faster of two locks that are 2 times apart is named' "$(figure right_share)" % '. >= 90'
fi
finish
