#!/usr/bin/env bats
# --quota as a setting, and the processes that it stops.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
LONG=(--locks=ttas --threads=1 --cs=100 --quota=0.02 --reps=1 --duration=5min)

@test "a quota is swept in whole periods, and is recorded, replayed and plotted" {
    exits 0 lockbench --locks=ttas --threads=1 "${QUICK[@]}" --quota=none,500m --output=a.csv
    [[ $(fields a.csv quota window_ns wait_window_ns | sort) == $'0 10000000 10000000\n0.5 100000000 100000000' ]]
    says '0\.5 CPUs'
    exits 0 lockbench replay a.csv --dry-run
    says 'quota: none, 0\.5 CPUs'
    exits 0 lockbench plot a.csv --quota=0.5 --pictures=throughput
    grep -q 'quota 0.5 CPUs' a-plots/throughput.svg
    exits 0 lockbench gate ttas mcs --quota=2 --dry-run
    says 'window: 100 ms'
    exits 0 lockbench choose --locks=ttas --cs=1us --quota=0.5,1 --dry-run
    says 'quota 1 CPU'
    refuses 'outside the limits, 0.01 CPUs' --quota=0.001
    refuses 'not a number of CPUs' --quota=half
}

# Sets $trial to the process that the quota has stopped, and $waker to the one that continues it.
finds_stopped_trial() {
    trial=$(pgrep -r T -f -- "--output=$PWD/") && waker=$(pgrep -P "$trial")
}

is_stopped() {
    grep -q '^State:\sT' "/proc/$1/status"
}

has_left_group() {
    (($(ps -o pgid= -p "$trial") == trial))
}

nothing_is_left() {
    ! pgrep -f -- "--output=$PWD/" >/dev/null
}

@test "a trial that its quota has stopped ends with lockbench, however that ends" {
    for signal in INT KILL; do
        "$LOCKBENCH" "${LONG[@]}" --output="$PWD/a.csv" --force 3>&- &
        eventually finds_stopped_trial
        kill -"$signal" $!
        wait $! || true
        eventually nothing_is_left
    done
}

# A stopped process in the job's own group would have the kernel hang up the job when its shell exits.
@test "Ctrl-Z keeps a trial with a quota stopped, and it goes on afterwards" {
    set -m
    "$LOCKBENCH" "${LONG[@]}" --output="$PWD/a.csv" 3>&- &
    set +m
    eventually finds_stopped_trial
    eventually has_left_group
    kill -TSTP -- -$!
    eventually is_stopped "$waker"
    eventually is_stopped "$trial"
    switches=$(grep ^voluntary "/proc/$trial/status")
    kill -CONT -- -$!
    has_run() { [[ $(grep ^voluntary "/proc/$trial/status") != "$switches" ]]; }
    eventually has_run
    kill -TERM $!
    wait $! || true
    nothing_is_left
}

@test "a trial that nothing continues is an error, and no fault of the lock" {
    in_ci || skip "takes 10 s"
    "$LOCKBENCH" "${LONG[@]}" --output="$PWD/a.csv" 2>messages 3>&- &
    eventually finds_stopped_trial
    kill -KILL "$waker"
    wait $! || code=$?
    ((code == 2))
    grep -q 'was never continued' messages
    nothing_is_left
}
