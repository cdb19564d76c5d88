#!/usr/bin/env bats
# What lockbench profile finds from outside: in glibc's own locks, in static programs and with --pid.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load ../fixtures/program/build
load ../fixtures/profile/profile

setup_file() {
    build ../profile/ways.c ways -O2
    build ../profile/ways.c static -O0 -static
}

teardown() {
    if [[ ${running:-} ]]; then kill "$running" 2>/dev/null || true; fi
}

# in_way PROGRAM ARGUMENTS...: profiles it into p.csv and p.json
in_way() {
    exits 0 lockbench profile --output=p.csv --force -- "$PROGRAMS/$1" "${@:2}" || return
    lockbench report p.csv --format=json >p.json
}

# holds FILTER: it is true of p.json
holds() {
    jq -e "$1" p.json >/dev/null || { lockbench report p.csv && return 1; }
}

# is_first WAY KIND: the first site's stack has the way's function, and all sites together have about the program's own time
is_first() {
    holds ".verdict == \"locks\" and (.sites[0] | (tostring | contains(\"wait_at_$1 \")) and .kind == \"$2\")"
    holds "[.sites[].wait_ns] | add | . > 0.3 * $output and . < 1.4 * $output"
}

@test "a lock inside glibc has a sampled site, in a report that opens with an account that adds up" {
    in_way ways stdio 300
    is_first stdio futex
    holds '.sites[0].sampled == "yes" and (.account | (add - .samples - 2 * .total_ns | fabs) < 1e3 and .lock_wait_ns > 0)'
    [[ $stderr == *"Where the threads' time went"*'Lock sites'* ]]
    tells 'sampled from outside'
}

@test "a static program's waits have their sites and kinds" {
    ways=(condition)
    if in_ci; then ways+=(mutex rwlock semaphore barrier futex); fi
    for way in "${ways[@]}"; do
        in_way static "$way" 400
        is_first "$way" "$way"
    done
}

@test "a wait that the library times is not sampled too" {
    in_ci || skip "only in CI"
    for way in mutex condition semaphore barrier futex; do
        in_way ways "$way" 400
        is_first "$way" "$way"
        holds '[.sites[] | select(.sampled == "yes") | .wait_ns] | (add // 0) < 1e8'
    done
}

@test "an idle pool waits for work, and a reader of a pipe for I/O" {
    builds=(static)
    if in_ci; then builds+=(ways); fi
    for program in "${builds[@]}"; do
        all_clear in_way "$program" idle-pool 400
        holds '.account.idle_ns > 0.5 * .account.total_ns'
        all_clear in_way "$program" io 400
        holds '.account.io_ns > 0.5 * .account.total_ns'
    done
}

@test "a lock that polls or is a file's gets no all-clear, and a busy pool no blame" {
    in_way ways polling 300
    holds '.verdict == "unknown" and (.remarks | any(contains("wait_at_polling")))'
    in_ci || return 0
    in_way ways file 300
    holds '.verdict == "unknown" and .account.unexplained_ns > 0.2 * .account.total_ns'
    in_way static busy-pool 400
    holds '.sites[0].kind != "condition"'
}

@test "--pid finds the site in a running process, which goes on untouched" {
    "$PROGRAMS/ways" semaphore 60000 4 password 3>&- &
    running=$!
    eventually grep -q 'Threads:.5' "/proc/$running/status"
    exits 0 lockbench profile --pid=$running --duration=400ms --output=p.csv
    lockbench report p.csv --format=json >p.json
    holds '.verdict == "locks" and (.sites[0] | .kind == "semaphore" and .function == "wait_at_semaphore"
        and .elapsed_ns >= 4e8 and (.command | contains("password") | not))'
    [[ $(grep -cE '^(State:.S|TracerPid:.0|SigPnd:.0+|ShdPnd:.0+)( |$)' "/proc/$running/status") == 4 ]]
}

@test "--pid counts the time in the kernel from the first look on" {
    dd if=/dev/zero of=/dev/null bs=1M 3>&- &
    running=$!
    sleep 0.5
    exits 0 lockbench profile --pid=$running --duration=400ms --output=p.csv
    read -r kernel_ns cpu_ns < <(fields p.csv kernel_time_ns cpu_time_ns)
    ((kernel_ns > cpu_ns / 2 && kernel_ns < 3 * cpu_ns / 2))
}

@test "--pid ends with the process, and says what is wrong with a request" {
    sleep 0.3 &
    exits 0 lockbench profile --pid=$! --duration=10min --output=p.csv
    warns 'ended after'
    wait $!
    refuses "there is no process $!" profile --pid=$! --duration=1s
    refuses '--pid needs --duration' profile --pid=$$
    refuses '--duration does nothing without --pid' profile --duration=1s -- true
    refuses 'either --pid or a command' profile --pid=$$ --duration=1s -- true
    refuses '--client does not apply' profile --pid=$$ --duration=1s --client=true
    refuses '--pid=0' profile --pid=0 --duration=1s
}

@test "a server is sampled only while its client runs" {
    in_ci || skip "only in CI"
    exits 0 lockbench profile --output=p.csv --ready='test -e ready' --client='sleep 0.3' -- \
        sh -c "'$PROGRAMS/static' mutex 150; touch ready; exec sleep 60"
    lockbench report p.csv --format=json >p.json
    holds '.verdict == "not-locks" and .sites == [] and .account.io_ns > 0.9 * .account.total_ns'
    [[ $(fields p.csv client) == *'sleep [arguments '* ]]
}

@test "thousands of idle threads are sampled often enough for an account" {
    in_ci || skip "only in CI"
    in_way static idle-pool 3000 2000
    holds '.account.idle_ns > 0.5 * .account.total_ns and .account.total_ns > 2000 * 1e9'
}

@test "the bottleneck is first in Python, OpenMP and malloc" {
    in_ci || skip "only in CI"
    only_unsanitized
    REAL='python openmp malloc' "$ROOT/scripts/measure/waits.sh" real
}

@test "a Go program is named, and pointed to its own profile" {
    echo '__attribute__((section(".go.buildinfo"), used)) static char mark[16] = "Go";' >mark.c
    build ../profile/ways.c go -O1 -static mark.c
    in_way go futex 200
    holds '.verdict == "unknown" and (.remarks | any(contains("SetMutexProfileFraction")))'
}
