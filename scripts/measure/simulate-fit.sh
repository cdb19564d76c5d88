#!/bin/bash
# Usage: simulate-fit.sh DATA MACHINE_FILE [FACTOR...]
#
# Fits the costs in a machine file to the published points that are marked for
# fitting, and rewrites the file. It never sees the others. For each FACTOR in turn (default: 1.3
# and 1.1), it multiplies or divides each cost by it for as long as that lowers the error.
# shellcheck source=scripts/measure/simulate-published.bash
source "$(dirname "$0")/simulate-published.bash"
(($# >= 2)) || { sed -n 2p "$0" >&2 && exit 2; }
file=$2
factors=("${@:3}")
((${#factors[@]})) || factors=(1.3 1.1)

# The keys between the file's comments "Fitted" and "Assumed".
mapfile -t costs < <(sed -n '/^# Fitted/,/^# Assumed/s/^\([a-z_]*\) = .*/\1/p' "$file")
name=$(sed -n 's/^name = //p' "$file")

# A few thread counts stand for all: one thread, and some on each side of every step in the shape.
read_published "$1" | jq --arg name "$name" '
    map(select(.machine == $name and .fitted)) | (map(.threads) | max) as $most
    | map(select(.threads | IN(4, 8, ($most * (0.25, 0.45, 0.65, 1) / 2 | floor) * 2)
                            or (. == 1 and $most <= 16)))' >"$work/points"

# The power of 1.5 weighs large misses more than small ones, without letting a few decide.
error_of() {
    predict "$1" "$work/points" | jq 'map(.predicted / .published | log | fabs | pow(.; 1.5)) | add / length'
}

# scaled COST FACTOR: prints the machine file with that cost multiplied
scaled() {
    awk -v key="$1" -v factor="$2" '
        $1 == key {
            value = $3 * factor
            setting = sprintf(value < 20 ? "%s = %.1fns" : "%s = %.0fns", key, value)
            $0 = sprintf("%-32s %s", setting, substr($0, index($0, "#")))
        }
        { print }' "$file"
}

best=$(error_of "$file")
echo "$name: error $best"
for factor in "${factors[@]}"; do
    for cost in "${costs[@]}"; do
        for step in "$factor" "$(jq -n "1 / $factor")"; do
            improved=false
            while scaled "$cost" "$step" >"$work/tried.machine"; do
                error=$(error_of "$work/tried.machine")
                jq -en "$error < 0.99 * $best" >/dev/null || break
                best=$error improved=true
                cp "$work/tried.machine" "$file"
                echo "$(grep -o "^$cost = [^ ]*" "$file"): error $best"
            done
            if $improved; then break; fi
        done
    done
done
