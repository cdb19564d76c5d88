#!/usr/bin/env bats
# --client and --ready: how swap and profile start, use and stop a server.
# shellcheck disable=SC2016,SC2154 # inner shells expand these; bats sets $stderr
load helpers
load ../fixtures/program/build

SERVER=$PROGRAMS/server
READY="--ready='$SERVER' ask socket"
CLIENT="--client='$SERVER' ask socket 20"
SWAP=(swap --locks=ttas --reps=1 --output=s.csv --force)
ONCE=(swap --once --locks=ttas)

setup_file() {
    build server.c server -O1
}

# Every process that a test starts has the test's own folder as its working directory.
nothing_is_left() {
    local left
    left=$(find /proc/[0-9]*/cwd -maxdepth 0 -lname "$BATS_TEST_TMPDIR" -printf '%h/comm\n' 2>/dev/null |
        xargs -r cat 2>/dev/null | grep -E '^(server|sleep|lb-.*)$' || true)
    [[ -z $left ]] || { echo "left: $left" && return 1; }
}

@test "only the client's interval counts, the score is the client's, and the server stops politely" {
    exits 0 lockbench "${SWAP[@]}" "$READY" "$CLIENT" --score='(\d+) answers' -- sh -c 'echo 5 answers; "$0" serve socket; :' "$SERVER"
    warns 'Starting the server'
    cells s.csv 'map([.swapped, .score]) == [[null, 20], [200, 20]] and all(.cpus_used > 0)'
    [[ ! -e socket ]]
    nothing_is_left
}

@test "a server may be slow to start, or a daemon, and the client keeps its streams and exit code" {
    for habit in slow daemon; do
        exits 5 lockbench "${ONCE[@]}" "$READY" --client="sh -c '\"$SERVER\" ask socket 3; sleep 60 & exit 5'" -- "$SERVER" serve socket "$habit"
        [[ $output == '3 answers' && ! -e socket ]]
        nothing_is_left
    done
}

@test "a server that dies or is never ready is an error, with its last output" {
    refuses 'server exited with code 3 before it was ready' "${SWAP[@]}" --ready='sleep 60' "$CLIENT" -- sh -c 'seq 5000; echo no such port >&2; exit 3'
    warns '^  no such port'
    refuses 'not ready within 200 ms .*false: exited with code 1' "${SWAP[@]}" --ready=false --ready-timeout=200ms "$CLIENT" -- "$SERVER" serve socket
    for mode in SWAP ONCE; do
        declare -n command=$mode
        refuses 'server exited with code 7 while the client ran' "${command[@]}" "$READY" --client="sh -c '\"$SERVER\" ask socket 1; sleep 60'" -- "$SERVER" serve socket dies
        warns '^  out of luck'
    done
    refuses 'cannot run no-server' "${SWAP[@]}" "$READY" "$CLIENT" -- no-server
    refuses '--ready: cannot run no-probe' "${SWAP[@]}" --ready=no-probe "$CLIENT" -- "$SERVER" serve socket
    refuses '--client: cannot run no-client' "${SWAP[@]}" "$READY" --client=no-client -- "$SERVER" serve socket
    refuses 'client failed with the untouched server' "${SWAP[@]}" "$READY" --client=false -- "$SERVER" serve socket
    refuses 'no call .* while the client ran' "${SWAP[@]}" "$READY" --client=true -- "$SERVER" serve socket
    nothing_is_left
}

@test "a server that dies with a contender fails that contender, and no argument is stored" {
    exits 1 lockbench "${SWAP[@]}" "$READY 0 hunter2" "$CLIENT hunter2" -- "$SERVER" serve socket dies-swapped hunter2
    says 'ttas: crashed: the server exited with code 7 while the client ran'
    cells s.csv 'all(.client | test("server .arguments"))'
    [[ $output$stderr$(<s.csv) != *hunter2* ]]
    exits 0 lockbench "${SWAP[@]}" --record-command "$READY" "$CLIENT hunter2" -- "$SERVER" serve socket
    cells s.csv 'all(.client | endswith("hunter2"))'
}

# interrupted SIGNAL CODE ARGUMENTS...: the signal goes to lockbench's group once `begun` exists
interrupted() {
    rm -f begun
    set -m
    env --default-signal=INT "$LOCKBENCH" "${@:3}" -- "$SERVER" serve socket >/dev/null 2>&1 3>&- &
    set +m
    local job=$! code=0
    eventually test -e begun -a -e socket
    kill -s "$1" -- "-$job"
    wait "$job" || code=$?
    ((code == $2)) || { echo "exit code $code" && return 1; }
    if [[ $1 == KILL ]]; then eventually nothing_is_left; else nothing_is_left; fi
    [[ ! -e socket ]]
}

@test "Ctrl-C, and even SIGKILL, stops the server politely and leaves nothing behind" {
    # A shell would lose a SIGINT that came just before its exec.
    waits='flock begun sleep 60'
    interrupted INT 130 "${SWAP[@]}" "$READY" --client="$waits"
    interrupted INT 130 "${ONCE[@]}" "$READY" --client="$waits"
    interrupted INT 130 "${ONCE[@]}" --ready="$waits" "$CLIENT"
    interrupted KILL 137 "${SWAP[@]}" "$READY" --client="$waits"
    in_ci || return 0
    interrupted INT 137 "${ONCE[@]}" "$READY" --client="sh -c 'trap \"\" INT; touch begun; sleep 60'"
}

@test "a server that ignores SIGTERM is killed, with a warning" {
    in_ci || skip "takes ten seconds"
    exits 0 lockbench "${ONCE[@]}" "$READY" "$CLIENT" -- "$SERVER" serve socket deaf
    warns 'did not stop at SIGTERM'
    nothing_is_left
}

@test "bad options for a server are refused before it starts" {
    refuses 'start a --client, and there is none' "${SWAP[@]}" --ready=true -- touch ran
    refuses 'applies to --ready' "${SWAP[@]}" --client=true --ready-timeout=1s -- touch ran
    refuses '--client needs a command' "${SWAP[@]}" --client=' ' -- touch ran
    refuses '--client: a quote is never closed$' "${SWAP[@]}" --client="ask 'hunter2" -- touch ran
    [[ ! -e ran ]]
}
