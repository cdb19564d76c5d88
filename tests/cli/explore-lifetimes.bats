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
