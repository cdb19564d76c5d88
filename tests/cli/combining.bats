#!/usr/bin/env bats
# Combining locks, in every command that takes a lock.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

CARELESS=$ROOT/tests/fixtures/combining/careless.c
EXAMPLE=$ROOT/locks/examples/combining.cpp
MANY_CORES=(--machine=two-socket-88 --force --output=rows.csv)

@test "a sweep runs combining locks beside others, with every setting, and on a thread of the lock's own" {
    library server "$ROOT/tests/fixtures/combining/server.c" -pthread
    exits 0 lockbench --locks=combining,./server.so,ttas --threads=2 "${QUICK[@]}" --output=plain.csv
    [[ $(fields plain.csv lock status interface | sort | paste -sd,) == \
        'cc-synch ok execute,flat-combining ok execute,server ok execute,ttas ok ' ]]
    cells plain.csv 'map(select(.lock == "server"))[0] | (.handoff_share // 0) * .ops < 1.5'
    exits 0 lockbench --locks=combining --threads=2 "${QUICK[@]}" --lock-count=3 --lines=4 --reads=30% \
        --lengths=uniform --stall=10us --rate=20k --output=varied.csv
    cells varied.csv 'map(.status) == ["ok", "ok"]'
}

@test "a section that is skipped or repeated is a violation, measured or simulated" {
    for engine in 'run --duration=100ms' 'simulate --machine=two-socket-88'; do
        read -ra command <<<"$engine"
        exits 1 lockbench "${command[@]}" --locks="$CARELESS:fault=none/skips/repeats" --threads=1 --cs=100 \
            --reps=1 --force --output=rows.csv
        [[ $(fields rows.csv status | sort | paste -sd,) == ok,violation,violation ]]
        grep -q 'skips.*execute returned before its section had run' rows.csv
        grep -q 'repeats.*a section ran twice' rows.csv
    done
}

@test "in a simulation the data stays with the thread that runs the sections, and each caller counts its own" {
    exits 0 lockbench simulate "${MANY_CORES[@]}" --locks=cc-synch,mcs --threads=8 --placement=scatter \
        --cs=100 --think=0 --lines=20 --reps=3
    says 'cc-synch needs another interface than a mutex'
    cells rows.csv 'map({(.lock): .}) | add |
        .mcs.transfers_per_op > 20 and ."cc-synch".transfers_per_op < 10 and
        .mcs.handoff_share > 0.99 and ."cc-synch".handoff_share < 0.05 and ."cc-synch".jain > 0.99'
}

@test "a wait leaves out the caller's own section, and includes those of others" {
    exits 0 lockbench simulate "${MANY_CORES[@]}" --locks=cc-synch:batch=1 --threads=1,4 --cs=10us --think=0 --reps=1
    cells rows.csv 'sort_by(.threads) | .[0].wait_max_ns < 100 and (.[1].wait_p50_ns | . > 29000 and . < 33000)'
}

@test "what cannot use a combining lock says why" {
    for workload in reduce refcount steal handoff; do
        refuses 'cc-synch .* combining lock.*has no acquire and release' --workload=$workload --locks=cc-synch
    done
    refuses 'cc-synch .*combining lock' swap --locks=cc-synch -- true
    refuses 'both .execute and .release' --locks="$CARELESS" --cflags=-DMORE=.release=flag_release
    in_ci || return 0
    refuses 'can have no tries' check --locks="$CARELESS" --cflags=-DMORE=.try_acquire=flag_try
}

@test "check and explore pass the built-in combining locks and the example in C++" {
    only_unsanitized
    locks=cc-synch
    if in_ci; then locks=combining,$EXAMPLE; fi
    exits 0 lockbench explore --locks="$locks" --exhaustive
    says '3 threads x 1 +ok +complete'
    in_ci || return 0
    exits 0 lockbench explore --locks="$locks"
    library server "$ROOT/tests/fixtures/combining/server.c" -pthread
    exits 0 lockbench check --locks="$EXAMPLE,./server.so"
}

@test "explore names a result that may be seen too late, and check a section that never runs" {
    only_unsanitized
    sed 's/DONE, memory_order_release/DONE, memory_order_relaxed/' "$ROOT/locks/combining/cc-synch.c" >weak.c
    exits 1 lockbench explore --locks=./weak.c --exhaustive
    says "FAILED +data race on a section's argument or result"
    says 'That write does not release'
    in_ci || return 0
    exits 1 lockbench check --locks="$CARELESS:fault=skips"
    says 'FAILED +exclusion: execute returned to thread [0-9]+ before its section had run'
}
