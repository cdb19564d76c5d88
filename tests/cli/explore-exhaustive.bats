#!/usr/bin/env bats
# `explore --exhaustive` and `explore --program`.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/explore/helpers.bash
source "$ROOT/tests/fixtures/explore/helpers.bash"

# program_fails_if_broken KIND FINDING
program_fails_if_broken() {
    exits 1 lockbench explore --program="$FIXTURES/programs.c" --cflags="-D$1 -DBROKEN"
    says "FAILED .*($2)"
    exits 0 lockbench explore --program="$FIXTURES/programs.c" --cflags="-D$1" --exhaustive
    says 'every schedule +ok +complete'
    [[ $output != *'this is not shown'* ]]
}

@test "a complete search says what it covered" {
    exits 0 lockbench explore --locks=ticket --exhaustive
    says '2 threads x 2 +ok +complete'
    says '3 threads x 1, any way +ok +complete'
    says 'every schedule and every read that C11 allows'
    says 'Left to a run without --exhaustive: the FIFO claim'
}

@test "a search runs a flag lock once for each order of its acquisitions" {
    exits 0 lockbench explore --locks="$FIXTURES/styles.c" --exhaustive --threads=3 --turns=2 --cflags=-DPLAIN_FLAG
    says '3 threads x 2 +ok +complete: 90 executions' # 6! / (2! 2! 2!)
}

@test "a search finds a hang from weak ordering, and its command repeats it" {
    flags=(--locks="$FIXTURES/sleeper.c" --cflags=-DSTORE_ORDER=memory_order_release --exhaustive --threads=2)
    exits 1 lockbench explore "${flags[@]}"
    says 'FAILED +deadlock or lost wake-up'
    repeats
    exits 0 lockbench explore "${flags[@]}" --memory=sc --turns=1
    says 'every schedule under sequential consistency'
}

@test "waiters that spin with exchanges on a lock that is never released have a deadlock" {
    sed 's/lb_futex_wait(.*//; s/atomic_fetch_...(.*//; s/atomic_store_explicit(.*//' "$FIXTURES/sleeper.c" >kept.c
    exits 1 lockbench explore --locks=kept.c --exhaustive
    says '2 threads x 2 +FAILED +deadlock'
    exits 1 lockbench explore --locks=kept.c
    says 'short schedule 1 +FAILED +deadlock'
}

@test "a search that the budget ends is never called complete" {
    exits 3 lockbench explore --locks=mcs --exhaustive --threads=8 --turns=3 --budget=500ms
    says '8 threads x 3 +INCOMPLETE +the budget ended'
    [[ $output != *complete:* ]]
}

@test "a search that draws random numbers is never called complete" {
    sed 's/lb_futex_wait(.*/long random(void); if (random() % 2) lb_yield(); &/' "$FIXTURES/sleeper.c" >lucky.c
    exits 3 lockbench explore --locks=lucky.c --exhaustive --threads=2 --turns=1
    says 'INCOMPLETE .*other random numbers were not searched'
}

@test "a failed round is no progress for a dead local, or for a store of what was there" {
    exits 0 lockbench explore --program="$FIXTURES/loops.c" --exhaustive --cflags=-DDEAD_LOCAL
    says 'complete: 6 executions'
    exits 0 lockbench explore --program="$FIXTURES/loops.c" --exhaustive --cflags=-DSAME_STORE
    says 'complete: 6 executions'
}

@test "a loop that counts has its exits tried, unless its count matters or has no end" {
    flags=(--program="$FIXTURES/loops.c" --exhaustive)
    exits 0 lockbench explore "${flags[@]}" --cflags='-DLIMIT=spins<50000 -DFATAL=-1'
    says 'ok +complete'
    exits 1 lockbench explore "${flags[@]}" --cflags='-DLIMIT=spins<50000 -DFATAL=50000'
    says 'every schedule +FAILED .*spins != FATAL'
    says "repeats that round, up to its loop's last"
    exits 1 lockbench explore "${flags[@]}" --cflags='-DLIMIT=spins<50000 -DFATAL=23 -DTHREADS=2'
    says 'FAILED .*spins != FATAL'
    exits 0 lockbench explore "${flags[@]}" --cflags=-DFEW_TRIES
    exits 3 lockbench explore "${flags[@]}" --cflags='-DLIMIT=1 -DFATAL=-1' --budget=300ms
}

@test "a search is complete for code that compares times, but not for code that stores them" {
    only_unsanitized
    flags=(--locks="$FIXTURES/timed.c" --exhaustive --threads=2 --turns=1)
    exits 0 lockbench explore "${flags[@]}"
    says '2 threads x 1 +ok +complete'
    says 'It reads the clock at timed.c:[0-9]+'
    exits 0 lockbench explore "${flags[@]}" --cflags=-DKEEPS_THE_TIME
    says '2 threads x 1 +ok +for one clock'
    [[ $output != *complete:* ]]
}

@test "a search that cannot finish leaves its share of the budget to the others" {
    only_unsanitized
    in_ci || skip "runs in CI"
    exits 3 lockbench explore --locks=cas-only --exhaustive --threads=16,2 --turns=2 --budget=6s
    says '16 threads x 2 +INCOMPLETE +the budget ended'
    says '2 threads x 2 +ok +complete'
}

@test "a search follows a loop with timeouts, and what comes before a limit" {
    flags=(--locks="$FIXTURES/timed.c" --exhaustive --threads=2 --turns=1)
    exits 1 lockbench explore "${flags[@]}" --cflags=-DAFTER_A_NAP
    says '2 threads x 1 +FAILED +broken exclusion'
    exits 1 lockbench explore "${flags[@]}" --cflags=-DNEVER_RELEASED
    says '2 threads x 1 +FAILED +deadlock'
    exits 1 lockbench explore --locks="$FIXTURES/timed.c" --exhaustive --cflags=-DBEFORE_THE_LIMIT
    says '2 threads x 2 +FAILED +broken exclusion'
}

@test "a program's failed assertion is found" {
    program_fails_if_broken SEQLOCK 'the assertion .one == other. fails'
}

@test "a program's lost signal is found" {
    program_fails_if_broken CONDITION 'lost wake-up'
}

@test "a program's data race is found" {
    program_fails_if_broken BARRIER 'data race on message'
}

@test "a program's use after free is found" {
    program_fails_if_broken REFERENCES 'use after free'
}

@test "a program on C++'s threads is explored" {
    only_unsanitized
    exits 1 lockbench explore --program="$FIXTURES/threads.cpp" --cflags=-DBROKEN
    says 'FAILED +(data race|the assertion)'
    in_ci || return 0
    exits 0 lockbench explore --program="$FIXTURES/threads.cpp" --exhaustive
}

@test "a program that does not compile, or has no main, is bad input" {
    echo 'int main(void) { return missing; }' >bad.c
    refuses 'does not compile: .*missing' explore --program=bad.c
    echo 'int other(void) { return 0; }' >none.c
    refuses 'no main function' explore --program=none.c
}
