#!/usr/bin/env bats
# Programs must stay correct with another lock in place of their mutexes.
load helpers
load ../fixtures/program/build

setup_file() {
    build known.c known -O1
    build mutexes.c mutexes -O1
    build conditions.c conditions -O1
    build_early
    build routes-library.c libroutes.so -O1 -shared -fPIC -Wl,-z,now
    build routes-library.c plugin.so -O1 -shared -fPIC
    build routes.c routes -O1 "$PROGRAMS/libroutes.so"
    export PLUGIN=$PROGRAMS/plugin.so
    build_as_library early.c early-locks -DWITHOUT_ALLOCATOR
    cc -shared -fPIC -O1 -I"$ROOT/locks" "$FIXTURES/odd-lock.c" -o "$PROGRAMS/odd.so"
}

# stays_correct PROGRAM ARGUMENTS...: with a futex lock, a queue lock whose nodes wander and that
# has no try_acquire, a lock that uses pthread itself, and a plug-in
stays_correct() {
    for lock in futex-mutex clh condvar-semaphore "$PROGRAMS/odd.so:does=allocates"; do
        exits 0 lockbench swap --once --locks="$lock" -- "$PROGRAMS/$1" "${@:2}" || return
        [[ -z $stderr ]] || { echo "$lock: $stderr" && return 1; }
    done
}

# swapped LOCK PROGRAM ARGUMENTS...: one timed run, whose cell for that lock goes to `counts`
swapped() {
    exits 0 lockbench swap --reps=1 --locks="it=$1" --output=s.csv --force -- "$PROGRAMS/$2" "${@:3}"
}

counts() {
    cells s.csv "map(select(.lock == \"it\"))[0] | $1"
}

@test "the scenarios hold without lockbench" {
    for program in mutexes conditions early own-malloc routes; do "$PROGRAMS/$program"; done
}

@test "every built-in lock keeps threads apart and serves a condition variable" {
    only_unsanitized
    locks=$(lockbench list --names | grep -vxF -e none -e "$(lockbench list --names --locks=combining)")
    in_ci || locks=$(awk 'NR % 8 == 1' <<<"$locks")
    [[ -n $locks ]]
    for lock in $locks; do
        exits 0 lockbench swap --once --locks="$lock" -- "$PROGRAMS/mutexes" exclusion tries try-by-holder fork-with-waiter
        [[ -z $stderr ]]
        exits 0 lockbench swap --once --locks="$lock" -- "$PROGRAMS/conditions" clocks cancel-in-lock c11
    done
}

@test "the acquisitions that count as swapped are exactly those that the lock itself saw" {
    cc -shared -fPIC -I"$ROOT/locks" "$FIXTURES/tally-lock.c" -o tally.so
    for program in 'known quit' 'known fork-and-exec' 'known in-a-file' 'mutexes tries c11 fork-alone' early-locks; do
        read -ra words <<<"$program"
        : >tally
        exits 0 lockbench swap --reps=1 --locks=it=./tally.so --output=s.csv --force -- \
            env TALLY=tally "$PROGRAMS/${words[0]}" "${words[@]:1}"
        counts ".swapped > 100 and .swapped == $(wc -c <tally)"
    done
}

@test "a process that did not load the lock has swapped nothing" {
    build_as_library hidden-environment.c hidden-environment
    exits 3 lockbench swap --locks=ttas -- "$PROGRAMS/hidden-environment"
    says 'ttas: unsupported: nothing was swapped'
    exits 0 lockbench swap --once --locks=ttas -- "$PROGRAMS/hidden-environment"
    warns 'nothing was swapped: .* 1000 of ordinary mutexes in a process that did not load the lock'
}

@test "a mutex that an earlier run left in a file gets an instance of its own" {
    for _ in 1 2; do swapped clh known in-a-file; done
    counts '.swapped == 1000'
}

@test "trylock and timed locks work, also with a lock that has neither" {
    stays_correct mutexes exclusion tries opposite-orders c11
}

@test "special mutexes and read locks are passed through, and are counted by kind" {
    swapped futex-mutex mutexes exclusion static-kinds robust priority process-shared read-twice
    counts '.swapped == 301 and .passed_through == 409'
    grep -q '"2 of reader-writer locks, 3 of recursive mutexes, 1 of error-checking mutexes, 2 of robust mutexes, 1 of priority mutexes, 400 of process-shared mutexes"' s.csv
}

@test "a mutex may be copied, overwritten while locked, or unmapped by its last user" {
    stays_correct mutexes reused-address unmapped
}

@test "threads come and go, and lock while they end" {
    stays_correct mutexes thread-churn
    swapped anderson mutexes thread-churn
    counts '.swapped == 160'
}

@test "a child of fork unlocks what its parent held, and goes on swapping if that is safe" {
    stays_correct mutexes fork-alone fork-with-waiter
    swapped pthread-pi mutexes exclusion fork-alone
    counts '.swapped == 321 and .passed_through == 0'
}

@test "condition variables keep their wake-ups, clocks, cancellation and early destruction" {
    stays_correct conditions
}

@test "a lock that sleeps in sem_wait does not become a cancellation point" {
    swapped posix-semaphore conditions ping-pong cancel-in-lock
}

@test "old versions of the symbols work" {
    build conditions.c old-versions -O1 -DOLD_VERSIONS
    stays_correct old-versions ping-pong destroy
}

@test "every route to the C library's functions leads to the same lock, and is counted" {
    exits 3 lockbench swap --reps=1 --locks=it=futex-mutex --output=s.csv -- "$PROGRAMS/routes" deep-binding look-ups early-library
    counts '.status == "ok" and .swapped == 36 and .passed_through == 0'
}

@test "a program that opens a second C library keeps its own locks, or is stopped before it does" {
    build routes.c importer -O1 -DIMPORTS_DLMOPEN "$PROGRAMS/libroutes.so"
    exits 0 lockbench swap --once --locks=ttas -- "$PROGRAMS/importer" second-libc
    warns 'nothing was swapped: .* second C library with dlmopen'
    exits 2 lockbench swap --once --locks=ttas -- "$PROGRAMS/routes" second-libc
    warns 'was stopped: the program was about to load a second C library'
    [[ -z $output ]]
}

@test "a program that locks a swapped mutex with code of its own is stopped" {
    exits 2 lockbench swap --once --locks=ttas -- "$PROGRAMS/routes" own-code
    warns 'was stopped: the program also locks a mutex without'
}

@test "sanitized programs run as they do natively" {
    only_unsanitized
    builds=('gcc -fsanitize=address' 'gcc -fsanitize=thread')
    if in_ci; then
        builds+=('gcc -fsanitize=address -static-libasan' 'clang -fsanitize='{address,thread,memory})
    fi
    judged=0
    for compiler in "${builds[@]}"; do
        read -ra words <<<"$compiler"
        # Some kernels and compilers have no working runtime for a sanitizer.
        "${words[@]}" -D_GNU_SOURCE -pthread "$FIXTURES/conditions.c" -o sanitized || continue
        ./sanitized ping-pong || continue
        exits 0 lockbench swap --once --locks=mcs-park -- env ASAN_OPTIONS=detect_leaks=1 ./sanitized ping-pong
        [[ -z $stderr ]]
        exits 0 lockbench profile --output=p.csv --force -- ./sanitized ping-pong
        grep -q '^"play (.*,mutex,200,' p.csv
        judged=$((judged + 1))
    done
    ((judged > 0)) || skip "no sanitizer works here"
}

@test "the C++ library's mutexes and conditions work, also with a C++ plug-in" {
    only_unsanitized
    build standard.cpp standard -std=c++17
    stays_correct standard
    swapped "$ROOT/locks/examples/shared-mutex.cpp" standard
    counts '.swapped >= 503 and .passed_through == 0'
}

@test "libraries may lock in constructors, in fork handlers and in malloc" {
    stays_correct own-malloc
    stays_correct early-locks
    for lock in clh "$PROGRAMS/odd.so:does=allocates" $(lockbench list --names | grep -x 'nsync\|abseil'); do
        exits 0 lockbench swap --once --locks="$lock" -- "$PROGRAMS/early"
    done
}

@test "memory is bounded when an address is reused, and with two million mutexes" {
    exits 0 lockbench swap --once --locks=mcs -- "$PROGRAMS/known" one-address 1000000
    ((output > 0 && output < 20))
    exits 0 lockbench swap --once --locks=futex-mutex -- "$PROGRAMS/known" many-mutexes 2097152
    ((output > 0 && output < 200))
}

@test "unlocking from another thread works where it can, and is unsupported elsewhere" {
    exits 0 lockbench swap --reps=1 --locks=futex-mutex,mcs,pthread-pi --output=s.csv -- "$PROGRAMS/known" foreign-unlock
    cells s.csv 'map(select(.status == "unsupported" and (.notes | contains("another thread locked"))).lock) == ["mcs", "pthread-pi"]'
    exits 2 lockbench swap --once --locks=mcs -- "$PROGRAMS/known" foreign-unlock
    warns 'mcs: unsupported, so the program was stopped'
}

@test "pigz writes the same bytes, and sysbench runs" {
    command -v pigz && command -v sysbench || skip "needs pigz and sysbench"
    seq 300000 >input
    pigz -p4 -b32 -c input >expected
    lockbench profile --output=p.csv -- pigz -p4 -b32 -c input 2>/dev/null | cmp - expected
    for lock in futex-mutex mcs-park pthread-adaptive; do
        lockbench swap --once --locks="$lock" -- pigz -p4 -b32 -c input | cmp - expected
    done
    exits 0 lockbench swap --reps=1 --locks=it=spin-then-park --output=s.csv -- \
        sysbench mutex --threads=2 --mutex-num=1 --mutex-locks=5000 --mutex-loops=10 run
    counts '.swapped >= 10000'
}
