#!/usr/bin/env bats
# swap with reader-writer locks, and with the locks of one site.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load ../fixtures/program/build

setup_file() {
    build rwlocks.c rwlocks -O1
    build sites.c sites -O1
    "$LOCKBENCH" profile --output="$PROGRAMS/p.csv" -- "$PROGRAMS/sites" 2>/dev/null
}

# counts FILTER ARGUMENTS...: the filter is true of the cell `it` after one run
counts() {
    exits 0 lockbench swap --reps=1 --output=s.csv --force "${@:2}"
    cells s.csv "map(select(.lock == \"it\"))[0] | $1"
}

@test "reader-writer locks keep glibc's behaviour, and a thread may read twice past a waiting writer" {
    "$PROGRAMS/rwlocks"
    locks=(pthread-rw-writers phase-fair bravo)
    if in_ci; then locks+=(rw-spin pthread-rw-readers "$ROOT/locks/examples/shared-mutex.cpp"); fi
    for lock in "${locks[@]}"; do
        exits 0 lockbench swap --once --locks="$lock" -- "$PROGRAMS/rwlocks"
        [[ -z $stderr ]]
    done
}

@test "reader-writer locks are swapped only for a contender with a shared mode" {
    counts '.swapped == 405 and .passed_through == 1' --locks=it=rw-spin,ttas -- "$PROGRAMS/rwlocks" exclusion read-twice process-shared
    says 'ttas: unsupported: nothing was swapped'
    grep -q 'need a contender with a shared mode' s.csv
}

@test "a site's locks are swapped from its first call on, wherever they are taken, and no others" {
    counts '.swapped == 230 and .passed_elsewhere == 5008' --locks=it=ttas --profile="$PROGRAMS/p.csv" --site=chosen -- "$PROGRAMS/sites" in-turn
    says 'Only the locks that chosen'
    says 'it .* too few runs'
    counts '.swapped == 300 and .passed_through == 2' --locks=it=rw-spin --profile="$PROGRAMS/p.csv" --site=reader -- "$PROGRAMS/sites" only-read
}

@test "a lock changes hands safely while other sites hold it, wait for it or sleep on a condition" {
    for choice in chosen:futex-mutex chosen:mcs-park reader:pthread-rw-writers writer:bravo; do
        exits 0 lockbench swap --once --locks="${choice#*:}" --profile="$PROGRAMS/p.csv" --site="${choice%:*}" -- "$PROGRAMS/sites" crowded sleeper
        [[ -z $stderr ]]
    done
}

@test "a site that cannot be swapped, is never reached or is of another build is refused" {
    swap=(swap --locks=ttas --profile="$PROGRAMS/p.csv")
    refuses 'there is none' swap --locks=ttas --site=1 -- touch ran
    refuses "no site has 'nowhere'" "${swap[@]}" --site=nowhere -- touch ran
    refuses 'need a contender with a shared mode' "${swap[@]}" --site=reader -- touch ran
    refuses 'took no lock that chosen' "${swap[@]}" --site=chosen -- "$PROGRAMS/sites" only-read
    sed 's/,mutex,/,spinlock,/' "$PROGRAMS/p.csv" >spin.csv
    refuses 'its kind is spinlock' swap --locks=ttas --profile=spin.csv --site=chosen -- touch ran
    cp "$PROGRAMS/sites" program
    lockbench profile --output=old.csv -- ./program in-turn 2>/dev/null
    cp "$PROGRAMS/rwlocks" program
    refuses 'has changed since it was profiled' swap --locks=ttas --profile=old.csv --site=chosen -- touch ran
    [[ ! -e ran ]]
}

@test "a barrier and a combining lock are refused, with the reason" {
    echo '#include <lockbench.h>
        static void execute(void *lock, void *self, void (*section)(void *), void *argument) { section(argument); }
        LOCKBENCH_LOCK(.name = "combiner", .execute = execute);' >combiner.c
    echo '#include <lockbench.h>
        static void pass(void *barrier, void *self) {}
        LOCKBENCH_BARRIER(.name = "fence", .wait = pass);' >fence.c
    refuses 'combiner cannot be swapped in: it is a combining lock' swap --locks=ttas,./combiner.c -- touch ran
    refuses 'fence cannot be swapped in: it is a barrier' swap --once --locks=./fence.c -- touch ran
    [[ ! -e ran ]]
}
