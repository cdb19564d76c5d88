#!/usr/bin/env bats
# What `explore` finds about the life of memory and of threads, and which limits it does not blame.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/explore/helpers.bash
source "$ROOT/tests/fixtures/explore/helpers.bash"

# runs CODE CASE FLAG
runs() {
    exits "$1" lockbench explore --program="$FIXTURES/lifetimes.c" --cflags="-DCASE=$2" "$3"
}

# both_find CASE FINDING: the sampled schedules and the exhaustive search
both_find() {
    for flag in --schedules=500 --exhaustive; do
        runs 1 "$1" "$flag"
        says "FAILED +$2"
    done
}

@test "an access to a frame that may have returned is found" {
    both_find dead_frame "use after return: thread 0's store at lifetimes.c:[0-9]+ touches thread 1's stack"
    flags=(--locks="$FIXTURES/stack-nodes.c" --exhaustive --threads=2)
    exits 1 lockbench explore "${flags[@]}" --cflags=-DWRITES_LATE
    says 'FAILED +use after return'
    exits 0 lockbench explore "${flags[@]}"
}

@test "a read of heap memory that nothing has written is found" {
    both_find unset_atomic "uninitialised read: thread 0's load at lifetimes.c:[0-9]+"
    runs 1 unset_plain --exhaustive
    says "FAILED +uninitialised read: thread 0's plain read"
}

@test "an access that nothing orders after its block's allocation is a race" {
    both_find unordered_allocation "data race on .* thread 1's allocation at lifetimes.c"
}

@test "an overrun is found, and so is a use of any part of a large block that is freed" {
    runs 1 overrun --schedules=1
    says 'FAILED +heap overrun: .* the block of 24 bytes'
    runs 1 large_use_after_free --schedules=1
    says 'FAILED +use after free'
    both_find large_race_with_free 'use after free'
}

@test "a shared wake does not reach a private wait" {
    both_find shared_wake 'deadlock or lost wake-up'
}

@test "a lock that takes an interrupted wait for its turn fails" {
    for flag in --schedules=500 --exhaustive; do
        exits 1 lockbench explore --locks="$FIXTURES/stack-nodes.c" --cflags=-DIGNORES_EINTR "$flag"
        says 'is INTERRUPTED in a wait by a signal'
    done
}

@test "threads that are deadlocked at the exit fail the program" {
    both_find unjoined_deadlock 'deadlock: 2 threads were deadlocked at the exit'
}

@test "copies of unset bytes, a borrowed frame, an idle thread and an exit during a join all pass" {
    runs 0 harmless --schedules=200
    runs 0 harmless --exhaustive
    says 'every schedule +ok +complete'
    says 'remark: threads can still be waiting when it exits'
}

@test "a stale load is shown, however many loads come before and after it" {
    runs 1 early_stale_load --schedules=500
    says "STALE: it reads the initial value, and misses thread 1's store at lifetimes.c"
}

@test "an endless loop is a hang with its place, and a long one is only a limit" {
    both_find plain_spin deadlock
    says 'thread 0 spins on sum at lifetimes.c:[0-9]+'
    runs 3 long_loop --schedules=1
    says 'not explorable: one run takes over'
}
