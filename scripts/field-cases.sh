#!/bin/bash
# Runs the shapes in which real locks have failed their users, each with a lock that suffers and
# one that does not, and says from the measurements whether the failure shows on this machine.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/measure/common.bash"

# verdict CASE REPRODUCED(true|false) DETAIL
verdict() {
    printf '%-20s %-20s %s\n' "$1" "$([[ $2 == true ]] && echo reproduced || echo 'not on this machine')" "$3"
}

# contrast CASE FIGURE UNIT FACTOR BAD GOOD FLAGS...
# FIGURE is a jq expression for a cell's cost. BAD and GOOD are a label, or a value of a setting.
contrast() {
    local name=$1 figure=$2 unit=$3 factor=$4 bad good
    cells "${@:7}" --reps=5 >"$work/cells"
    bad=$(jq "map(select(.lock == \"$5\" or .layout == \"$5\"))[0] | $figure // nan" "$work/cells")
    good=$(jq "map(select(.lock == \"$6\" or .layout == \"$6\"))[0] | $figure // nan" "$work/cells")
    verdict "$name" "$(jq -n "$bad != null and $good != null and $bad > $factor * $good")" \
        "$(printf '%s: %s %.1f, %s %.1f' "$unit" "$5" "${bad/null/nan}" "$6" "${good/null/nan}")"
}

# finding CASE PATTERN BAD GOOD FLAGS...: explore must find it in BAD and nothing in GOOD
finding() {
    local found=false clean=false
    "$lockbench" explore --locks="$3" "${@:5}" >"$work/output" || true
    if grep -q "FAILED.*$2" "$work/output"; then found=true; fi
    if "$lockbench" explore --locks="$4" "${@:5}" >/dev/null; then clean=true; fi
    verdict "$1" "$(jq -n "$found and $clean")" "simulated: ${3##*/} fails: $found, $4 passes: $clean"
}

ns_per_op='1e9 / ([.ops_per_s, 1] | max)'
contrast starvation '1e3 / ([.role2_ops_per_s, 5] | max)' 'ms per turn of the polite thread' 5 futex-mutex parking-lot \
    --locks=futex-mutex,parking-lot --duration=200ms --cs=100us \
    --roles=greedy:threads=1:think=0,polite:threads=1:cs=100ns:think=100us
contrast 'writer starvation' '.role1_wait_max_ns / 1e6' 'longest wait of the writer in ms' 5 pthread-rw-readers pthread-rw-writers \
    --locks=pthread-rw-readers,pthread-rw-writers --duration=200ms --threads=4x --cs=20us --think=100ns \
    --roles=writer:threads=1:think=100us,readers:mode=read
contrast convoy "$ns_per_op" 'ns per operation' 5 mcs-park.spin-0 futex-mutex \
    --locks=mcs-park:spin=0,futex-mutex --threads=4x --cs=100ns
contrast oversubscription "$ns_per_op" 'ns per operation' 10 ticket pthread-mutex \
    --locks=ticket,pthread-mutex --threads=2x --cs=100ns
contrast 'stalled holder' .cpu_ns_per_op 'CPU ns per operation' 2 ttas futex-mutex \
    --locks=ttas,futex-mutex --threads=1x --cs=100ns --stall=2ms --stall-every=500
contrast layout "$ns_per_op" 'ns per operation' 1.1 same apart \
    --locks=ttas --threads=1x --cs=100ns --think=0 --layout=same,apart
contrast 'barrier collapse' "$ns_per_op" 'ns per round' 10 central-spin central-sleep \
    --locks=central-spin,central-sleep --threads=2x --think=1us
gate central-spin central-spin:layout=same --machine=two-socket-88 --threads=80 --think=1us >"$work/verdict"
verdict 'false sharing' "$(jq '.verdict == "regressed" and any(.. | .false_sharing?; . != null)' "$work/verdict")" \
    "$(printf 'simulated: layout=same has %.2f of the rounds per second' "$(jq '.cells[0].ratio' "$work/verdict")")"
# gain_by_combining CASE PUBLISHED FLAGS...: the better combining lock against std::mutex
gain_by_combining() {
    local gain
    gain=$(cells simulate --machine=two-socket-88 --threads=56 --placement=scatter --think=500ns --reps=5 \
        --locks=combining,"$mutex" "${@:3}" |
        jq 'group_by(.interface) | map(map(.ops_per_s) | max) | .[1] / .[0]')
    verdict "$1" "$(jq -n "$gain > 1.5")" \
        "$(printf 'simulated: %.1f times as fast as %s; folly published %s' "$gain" "$mutex" "$2")"
}
mutex=$("$lockbench" list --names | grep -x std-mutex || echo pthread-mutex)
gain_by_combining 'combining, 1 line' 3.9 --cs=50ns --lines=1
gain_by_combining 'combining, 5 lines' 6.1 --cs=0 --lines=5
"$root/tests/broken/make.sh" "$work" >/dev/null
finding 'lost wake-up' 'lost wake-up' "$work/wake-one-forgets.c" futex-semaphore --threads=3
finding livelock livelock counter-barrier atomic-flag --threads=64
