#!/usr/bin/env bats
# How swap and profile start a program: its environment, its descendants and its signals.
# shellcheck disable=SC2016,SC2154 # inner shells expand these; bats sets $stderr
load helpers
load ../fixtures/program/build

ONCE=(swap --once --locks=futex-mutex --)
PROFILE=(profile --output=p.csv --force --)

setup_file() {
    build process.c process -O2
    build process.c static -O1 -static
}

# started ARGUMENTS...: lockbench runs `process signals` as a job, whose id goes to $job
started() {
    rm -f out
    set -m
    "$LOCKBENCH" "$@" "$PROGRAMS/process" signals >out 2>/dev/null 3>&- &
    set +m
    job=$!
    eventually grep -qs ready out
}

has_lines() {
    (($(wc -l <out) == $1))
}

is_stopped() {
    [[ $(ps -o state= -p "$1") == T ]]
}

@test "programs that a command starts are swapped, by whichever function it starts them" {
    exits 0 lockbench swap --locks=it=ttas --reps=1 --output=s.csv -- "$PROGRAMS/process" start "$PROGRAMS/process fork-first"
    says 'Every acquisition was swapped'
    cells s.csv 'map(select(.lock == "it"))[0].swapped == 11 * 201'
}

@test "a daemon's later children get no library and no complaint, even from a static daemon" {
    for program in process static; do
        rm -f go 'done' log
        LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 lockbench "${ONCE[@]}" "$PROGRAMS/$program" daemon \
            'echo "$LD_PRELOAD ${LOCKBENCH_SHARED_MEMORY:-unset} $(grep -c memfd /proc/self/maps)" >>log' 2>errors 3>&-
        : >errors
        touch go
        eventually test -e 'done'
        [[ $(sort log | uniq -c | xargs) == '11 libm.so.6 unset 0' && ! -s errors ]]
    done
}

@test "the library's path stays lockbench's while a descendant lives, and holds none of its streams" {
    path=$(lockbench "${PROFILE[@]}" sh -c 'echo "$LD_PRELOAD"; exec "$0" daemon true >/dev/null' "$PROGRAMS/process" 2>/dev/null 3>&-)
    [[ $(readlink "$path") == /memfd:lockbench* ]]
    touch go
    eventually test ! -e "$path"
}

@test "a file that has taken the place of the shared memory is not touched" {
    head -c 100000 /dev/zero >stranger
    exits 0 lockbench "${ONCE[@]}" "$PROGRAMS/static" stranger "$PROGRAMS/process once"
    cmp stranger <(head -c 100000 /dev/zero)
}

@test "a program that cannot be followed is named, with the true cause" {
    for mode in ONCE PROFILE; do
        declare -n command=$mode
        exits 0 lockbench "${command[@]}" env -i "$PROGRAMS/process" once
        warns 'locks of process cannot be seen, because the command cleared the environment'
        exits 0 lockbench "${command[@]}" env LD_PRELOAD=libm.so.6 "$PROGRAMS/process" once
        warns 'locks of process cannot be seen, because the command overwrote or unset LD_PRELOAD'
        [[ $stderr != *static* ]]
        PATH=$PROGRAMS:$PATH exits 0 lockbench "${command[@]}" sh -c 'static once'
        warns 'locks of static cannot be seen, because it is statically linked'
    done
}

@test "not every acquisition was swapped if one program could not be followed" {
    exits 0 lockbench swap --locks=ttas --reps=1 --output=s.csv -- sh -c '"$0" fork-first; env -i "$0" once' "$PROGRAMS/process"
    [[ ${output//$'\n'/ } == *'201 acquisitions were swapped, but the locks of process cannot be seen'* ]]
    [[ $output != *'Every acquisition'* ]]
}

@test "a program that is started as another user gets no complaint from the loader" {
    ((EUID == 0)) || skip "needs root"
    exits 0 lockbench "${ONCE[@]}" setpriv --reuid=65534 --regid=65534 --clear-groups printenv PATH
    warns 'printenv cannot be seen, because it was started as another user'
    [[ $stderr != *ld.so* ]]
}

@test "every signal that can be caught reaches the program once, with its value" {
    started "${ONCE[@]}"
    expected=ready count=1
    for signal in HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM CONT URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS RTMIN RTMAX; do
        kill -s "$signal" "$job"
        expected+=$'\n'"$(kill -l "$signal") 0"
        eventually has_lines $((++count))
    done
    env kill -s RTMIN --queue 7 "$job"
    eventually has_lines $((++count))
    kill -s TERM "$job"
    wait "$job"
    diff out - <<<"$expected"$'\n'"$(kill -l RTMIN) 7"$'\n15 0'
}

@test "a signal to the whole group, such as Ctrl-C, arrives once, and Ctrl-Z stops the job" {
    started "${PROFILE[@]}"
    kill -s INT -- "-$job"
    eventually has_lines 2
    kill -s TSTP -- "-$job"
    eventually is_stopped "$job"
    eventually has_lines 3
    kill -s CONT -- "-$job"
    eventually has_lines 4
    kill -s TERM "$job"
    wait -f "$job"
    [[ $(xargs <out) == "ready 2 0 $(kill -l TSTP) 0 $(kill -l CONT) 0 15 0" && -s p.csv ]]
}

@test "a program does not outlive a lockbench that is killed" {
    started "${ONCE[@]}"
    program=$(pgrep -P "$(pgrep -P "$job" -x lb-keeper)")
    kill -s KILL "$job"
    eventually test ! -e "/proc/$program"
}

@test "the program ignores and blocks the signals that it would without lockbench" {
    inherit=(env --default-signal '--ignore-signal=INT,TERM,PIPE,XFSZ,CHLD,CONT' '--block-signal=USR1,RTMIN')
    show=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
    for setting in "${inherit[*]}" 'env --default-signal'; do
        read -ra prefix <<<"$setting"
        expected=$("${prefix[@]}" "${show[@]}")
        exits 0 "${prefix[@]}" "$LOCKBENCH" "${ONCE[@]}" "${show[@]}"
        [[ $output == "$expected" ]]
        exits 2 "${prefix[@]}" "$LOCKBENCH" swap --locks=ttas -- cp /proc/self/status status
        [[ $(grep -E '^Sig(Blk|Ign)' status) == "$expected" ]]
        rm -f status
    done
}

@test "a script may clear up with kill 0, and may start a session" {
    exits 0 setsid -w "$LOCKBENCH" swap --locks=ttas --reps=2 --output=s.csv -- sh -c 'trap "kill 0" EXIT; sleep 60 & "$0" fork-first' "$PROGRAMS/process"
    warns 'the untouched program was killed by signal 15'
    cells s.csv 'map(.swapped) == [null, 201]'
    exits 2 setsid -w "$LOCKBENCH" swap --locks=ttas -- sh -c 'kill -9 0'
    warns 'killed by signal 9'
    exits 143 setsid -w "$LOCKBENCH" "${ONCE[@]}" sh -c 'kill 0'
    warns 'sh was killed by signal 15'
    exits 0 lockbench swap --locks=ttas --reps=1 --output=s.csv --force -- setsid "$PROGRAMS/process" fork-first
}

@test "a sandboxed program runs, and a lock that its filter kills is not said to be absent" {
    exits 0 lockbench "${ONCE[@]}" "$PROGRAMS/process" sandbox
    [[ -z $stderr ]]
    ulimit -c 0
    exits 159 lockbench swap --once --locks=mcs -- "$PROGRAMS/process" sandbox
    warns 'seccomp filter forbids a system call'
}

@test "thousands of threads share a lock, even one that has memory for fewer" {
    only_unsanitized
    cc -shared -fPIC -O1 -I"$ROOT/locks" "$FIXTURES/seated-lock.c" -o seated.so
    exits 0 lockbench swap --once --locks=./seated.so -- "$PROGRAMS/process" crowd
    [[ -z $stderr ]]
    in_ci || return 0
    exits 0 lockbench swap --locks=futex-mutex --reps=1 --output=s.csv -- "$PROGRAMS/process" crowd
    cells s.csv 'map(.swapped) == [8400, null]'
}
