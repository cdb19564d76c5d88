#!/usr/bin/env bats
# The part of `check` that runs under ThreadSanitizer, and --strict.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

FLAG="--locks=$FIXTURES/flag.c"
WEAK=-DORDER=__ATOMIC_RELAXED
ON_DATA='FAILED +ThreadSanitizer: data race on the protected data'

# The cases whose handling depends on the compiler.
judges_styles() {
    selected 'volatile|racy-volatile|weak-cpp' <<EOF | check_each
volatile $FLAG --strict --cflags=-DPOLLS_VOLATILE
weak-volatile $FLAG --cflags='-DPOLLS_VOLATILE $WEAK'
racy-volatile $FLAG --cflags='-DPOLLS_VOLATILE -DCOUNTS_RACILY'
weak-hint $FLAG --cflags='-DHINTS_IN_ASSEMBLY $WEAK'
clock --locks=$FIXTURES/clock-semaphore.c
cpp --locks=$FIXTURES/flag.cpp --strict --cflags=-std=c++20
weak-cpp --locks=$FIXTURES/flag.cpp --cflags=-DORDER=relaxed
EOF
    ended volatile 0 'remark: .*through volatile accesses'
    ended racy-volatile 1 "FAILED +ThreadSanitizer: data race on the lock's own state"
    ended weak-cpp 1 "$ON_DATA"
    [[ -n ${CI:-} ]] || return 0
    ended weak-volatile 1 "$ON_DATA"
    ended weak-hint 1 "$ON_DATA"
    ended clock 0 'ThreadSanitizer$|not checked by ThreadSanitizer: it calls sem_clockwait'
    ended cpp 0 ' ok .*ThreadSanitizer$'
}

@test "with gcc, volatile polls, spin hints, newer calls and C++ get the right verdict" {
    needs_sanitizer gcc
    CC=gcc CXX=g++ judges_styles
}

@test "with clang, volatile polls, spin hints, newer calls and C++ get the right verdict" {
    needs_sanitizer clang
    [[ -n ${CI:-} ]] || skip "runs when \$CI is set"
    CC=clang CXX=clang++ judges_styles
}

@test "a plain futex wait is judged, and what ThreadSanitizer cannot see is not" {
    needs_sanitizer cc
    mkdir 'tmp/a,b'
    export TMPDIR=$PWD/tmp/a,b
    selected 'weak-futex|fence' <<EOF | check_each
futex $FLAG --strict --cflags=-DWAITS_BY_SYSCALL
weak-futex $FLAG --cflags='-DWAITS_BY_SYSCALL $WEAK'
kernel $FLAG --cflags=-DKERNEL_RELEASES
fence $FLAG --cflags='-DFENCES $WEAK'
lookalike $FLAG --strict --cflags=-DCALLS_LOOKALIKE
EOF
    ended weak-futex 1 "$ON_DATA"
    ended fence 0 'not checked by ThreadSanitizer: it uses a standalone fence'
    [[ -n ${CI:-} ]] || return 0
    ended futex 0 ' ok .*ThreadSanitizer$'
    ended kernel 0 'not checked by ThreadSanitizer: the kernel takes part in its hand-over'
    ended lookalike 3 'not checked by ThreadSanitizer: it calls memfrob'
}

@test "--strict exits 3 for a library, without a compiler, and for a test that gave up" {
    only_unsanitized
    library flag "$FIXTURES/flag.c"
    library unusual "$FIXTURES/unusual.c"
    check_each <<EOF
library --locks=./flag.so --strict
limited --locks=./unusual.so:kind=refuses-many --strict
also-broken --locks=./flag.so,$UNRULY:fault=crash --strict
EOF
    ended library 3 'not checked by ThreadSanitizer: there is no source'
    ended limited 3 'not checked for many waiters'
    ended also-broken 1 '1 lock passed, 1 failed'
    CC=./missing exits 3 lockbench check --locks=ttas --strict
    says 'not checked by ThreadSanitizer: .*needs a compiler'
}
