#!/usr/bin/env bats
# lockbench-mutex.h as a user gets it: installed, and without the rest of lockbench.
load helpers
load ../fixtures/program/build
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"
MUTEX=$ROOT/tests/fixtures/mutex
STRICT=(-O2 -pthread -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror)

setup_file() {
    [[ -n ${SANITIZE:-} ]] || cc -O1 -I"$ROOT/locks" "$MUTEX/waits.c" -o "$BATS_FILE_TMPDIR/waits"
}

waits() {
    only_unsanitized
    "$BATS_FILE_TMPDIR/waits" "$1"
}

needs_program() {
    only_unsanitized
    command -v "$1" >/dev/null || skip "needs $1"
}

@test "the installed header works alone, in strict C and in C++ with the standard guards" {
    only_unsanitized
    install_into prefix
    mkdir alone
    cp prefix/include/lockbench-mutex.h alone
    # A second file that includes the header and uses none of it must compile and link too.
    echo '#include <lockbench-mutex.h>' >unused.c
    cc -std=c11 -Ialone "${STRICT[@]}" -U_REENTRANT -fsyntax-only unused.c
    compilers=('cc -std=c99' 'c++ -x c++ -std=c++17')
    if in_ci; then compilers+=('cc -std=gnu17' 'c++ -x c++ -std=c++11' 'c++ -x c++ -std=c++20'); fi
    for compiler in "${compilers[@]}"; do
        $compiler -Ialone "${STRICT[@]}" "$MUTEX/alone.c" unused.c -o program
        ./program
    done
}

@test "a waiter that is stopped at any step holds a running thread up for 1 ms at most" {
    waits stopped
}

@test "a stall after a long hold leaves the mutex unused for no longer than the stall" {
    waits stalled
}

@test "a crowd passes without a pause, also if no timeout ever ends" {
    waits crowd
}

@test "beside greedy threads nobody waits for 10 ms" {
    waits greedy
}

@test "under a shifted or frozen clock nothing hangs, and timeouts keep their length" {
    waits clock
}

@test "ThreadSanitizer reports an inverted order and a stranger's unlock, and accuses no right use" {
    compilers=(cc)
    if in_ci; then compilers+=(clang); fi
    for compiler in "${compilers[@]}"; do
        needs_sanitizer "$compiler"
        start=(setarch -R)
        setarch -R true 2>/dev/null || start=(env)
        for name in misuse alone; do
            $compiler -fsanitize=thread -pthread -I"$ROOT/locks" "$MUTEX/$name.c" -o $name
            TSAN_OPTIONS=atexit_sleep_ms=0 exits 0 "${start[@]}" ./$name
        done
        TSAN_OPTIONS=halt_on_error=1 exits 66 "${start[@]}" ./misuse order
        warns lock-order-inversion
        TSAN_OPTIONS=halt_on_error=1 exits 66 "${start[@]}" ./misuse stranger
        warns 'by a wrong thread'
    done
}

@test "clang's analysis accepts right use, and warns of each mistake" {
    needs_program clang
    for language in c c++; do
        flags=(-x "$language" -I"$ROOT/locks" -Wthread-safety -fsyntax-only "$MUTEX/guarded.c")
        clang "${STRICT[@]}" "${flags[@]}"
        exits 0 clang -DMISTAKES "${flags[@]}"
        warns "writing variable 'items' requires holding"
        warns "calling function 'lb_cond_wait' requires holding"
        warns "mutex 'mutex' is still held"
    done
}

@test "the header works with musl" {
    needs_program musl-gcc
    musl-gcc -std=gnu11 -I"$ROOT/locks" "${STRICT[@]}" -static "$MUTEX/alone.c" -o program
    ./program
}

@test "on 32 bits it works with either size of time_t, and strict C with the larger is refused" {
    needs_program i686-linux-gnu-gcc
    needs_program qemu-i386
    flags=(-I"$ROOT/locks" -D_FILE_OFFSET_BITS=64)
    for bits in 32 64; do
        i686-linux-gnu-gcc "${flags[@]}" -D_TIME_BITS=$bits "${STRICT[@]}" -static "$MUTEX/alone.c" -o program
        qemu-i386 ./program
    done
    exits 1 i686-linux-gnu-gcc -std=c11 "${flags[@]}" -D_TIME_BITS=64 -fsyntax-only "$MUTEX/misuse.c"
    warns needs_POSIX_C_SOURCE
}

@test "every schedule passes, with tries and timeouts, and in CI with 3 threads" {
    only_unsanitized
    size=(--threads=2 --turns=1)
    if in_ci; then size=(--threads=3); fi
    exits 0 lockbench explore --locks=lockbench-mutex --exhaustive "${size[@]}" --budget=20min
    (($(grep -cE 'threads x 1(, any way|, timed|, freed)? +ok +complete' <<<"$output") == 4))
}

# Every path through the mutex multiplies the executions, so the search has one that only spins.
@test "the condition variable passes the default schedules, and every schedule of 3 threads on a plainer mutex" {
    only_unsanitized
    in_ci || skip "runs in CI"
    exits 0 lockbench explore --locks=lockbench-condition
    sed -e '/queue = __atomic_load_n/i while (!lb_mutex_take_(mutex)) continue; return true;' \
        "$ROOT/locks/lockbench-mutex.h" "$ROOT/locks/condition/lockbench-condition.c" >spinning.c
    exits 0 lockbench explore --locks=./spinning.c --exhaustive --threads=3 --budget=20min
    (($(grep -cE '3 threads x 1, (signal|stolen|to all|queue|timeout) +ok +complete' <<<"$output") == 5))
}
