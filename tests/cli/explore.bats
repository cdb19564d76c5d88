#!/usr/bin/env bats
# What `explore` says of correct and of broken locks, and how it shows a failure.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/explore/helpers.bash
source "$ROOT/tests/fixtures/explore/helpers.bash"

setup_file() {
    export BROKEN=$BATS_FILE_TMPDIR
    "$ROOT/tests/broken/make.sh" "$BROKEN" >"$BROKEN/cases"
}

# The names of the built-in locks whose source is ours.
own_locks() {
    grep -L 'parts/posix.h' "$ROOT"/locks/{spin,queue,blocking,rw,combining}/*.c | xargs basename -s .c | paste -sd,
}

@test "every lock of ours passes the default schedules, or outside CI one of them does" {
    only_unsanitized
    locks=futex-mutex
    if in_ci; then locks=$(own_locks); fi
    exits 0 lockbench explore --locks="$locks" --threads=6
    (($(grep -cE ' [0-9]{3,4} short schedules +ok' <<<"$output") == $(tr , '\n' <<<"$locks" | wc -l)))
}

@test "explore catches each broken lock that is meant for it, and names the failure" {
    only_unsanitized
    grep '^[^ ]* explore ' "$BROKEN/cases" >cases
    (($(wc -l <cases) >= 15))
    in_ci || sed -i -En '/^(barrier|combining|condition|seqlock|sharded)-/d; 1~4p' cases
    while read -r name _ finding; do
        exits 1 lockbench explore --locks="$BROKEN/$name.c"
        says "FAILED.*($finding)"
    done <cases
}

@test "explore finds counters that wrap, and a reader that keeps another out" {
    exits 1 lockbench explore --locks="$BROKEN/short-serving.c,$BROKEN/try-truncates.c" --schedule=0 --threads=2
    (($(grep -c '65,536 uses  *FAILED  deadlock' <<<"$output") == 2))
    exits 1 lockbench explore --locks="$BROKEN/queued-reader-excludes.c"
    says 'FAILED +two readers cannot both get inside'
}

@test "explore jumps to where a count of failed attempts overflows" {
    exits 1 lockbench explore --locks="$FIXTURES/stranding.c:fault=leaks" --schedule=0 --threads=2
    says 'carries +FAILED +after 1.07 G failed calls of acquire_until'
}

@test "a race names the two accesses that lack an order, and a fence in the right place mends it" {
    exits 1 lockbench explore --locks="$BROKEN/relaxed-release.c"
    says 'FAILED +data race on the protected data'
    says "reads thread .'s store at relaxed-release.c:[0-9]+.* \(relaxed\)"
    says 'That write does not release'
    repeats
    exits 1 lockbench explore --locks="$BROKEN/relaxed-acquire.c"
    says 'That read does not acquire'
    sed 's/atomic_store_explicit/atomic_thread_fence(memory_order_release); &/' "$BROKEN/relaxed-release.c" >fenced.c
    exits 0 lockbench explore --locks=fenced.c "${BRIEFLY[@]}"
}

@test "a hang from weak ordering shows the stale access, and is gone with --memory=sc" {
    explores 1 sleeper.c -DSTORE_ORDER=memory_order_release
    says 'FAILED +deadlock or lost wake-up'
    says 'STALE'
    says 'thread . sleeps on lock\+0, .* at sleeper.c:[0-9]+'
    explores 0 sleeper.c -DSTORE_ORDER=memory_order_release --memory=sc
    exits 0 lockbench explore --locks="$BROKEN/relaxed-link.c" --memory=sc "${BRIEFLY[@]}"
}

@test "a waiter that could enter is a finding, although a release or a timeout would rescue it" {
    lock=$FIXTURES/stranding.c:fault
    exits 1 lockbench explore --locks="$lock=no-wake,$lock=flag-stays,$lock=timed-uncounted,$lock=backstop"
    says 'stays asleep in acquire_shared, although only readers are inside and no writer waits'
    says "a writer's failed attempt keeps a reader from joining another: livelock"
    (($(grep -c 'FAILED.* until a timeout, although' <<<"$output") == 2))
    exits 0 lockbench explore --locks="$lock=none,$lock=polls" "${BRIEFLY[@]}"
    [[ $output == *fault-polls*'remark: it polls'* && $output != *'it polls'*fault-polls* ]]
}

@test "touching a lock after releasing it is a remark, and a failure if it claims safe_to_free" {
    explores 0 sleeper.c -DCLAIM=false
    says 'remark: unsafe to free right after an acquire: .*load at sleeper.c:[0-9]+ touches lock\+4'
    explores 1 sleeper.c -DCLAIM=true
    says 'FAILED +unsafe to free right after an acquire'
}

@test "explore finds ggml's livelock, and its command repeats it" {
    exits 1 lockbench explore --locks=counter-barrier --threads=64 --schedules=50
    says '64 threads +FAILED +livelock'
    repeats
    exits 0 lockbench explore --locks=atomic-flag --threads=64,256 --schedules=50
}

@test "explore finds a race whatever --threads says, and waits for a lock that sleeps long" {
    exits 1 lockbench explore --locks="$BROKEN/check-then-set.c" --threads=1
    sed 's/lb_yield()/if (self->ticket % 2) lb_sleep_ns(50000000); else lb_pause()/' "$ROOT/locks/examples/template.c" >sleepy.c
    exits 0 lockbench explore --locks=sleepy.c:spin=1 --threads=1 --schedules=20
}

@test "a loop that the compiler has made endless is named by its thread and line" {
    exits 1 lockbench explore --locks="$FIXTURES/hoisted.c"
    says 'FAILED +thread . loops for ever at hoisted.c:12'
}

@test "what was not judged is said, and judging nothing is no pass" {
    exits 0 lockbench explore --locks=pthread-mutex,ttas --schedules=5 --threads=2
    [[ $output == *'remark: only modelled'*ttas* && $output != *ttas*'only modelled'* ]]
    exits 3 lockbench explore --locks=none
    says exempt
}

@test "schedules that the budget cuts short are no pass" {
    exits 3 lockbench explore --locks=ticket --schedules=1000000000 --budget=500ms
    says 'INCOMPLETE +none failed, but the budget ended'
    [[ $output != *' ok'* ]]
}

@test "explore writes steps against threads, which report and plot read" {
    exits 0 lockbench explore --locks=ticket --threads=2,16 --schedules=5 --output=a.csv
    cells a.csv '.[1].steps_per_op > 3 * .[0].steps_per_op'
    exits 0 lockbench plot a.csv
    [[ -s a-plots/steps.svg ]]
}

@test "explore refuses options that make no sense" {
    refuses 'needs --locks' explore
    refuses 'outside the limits, 1 to 256' explore --locks=ticket --threads=257
    refuses 'outside the limits, 1 to 16' explore --locks=ticket --threads=17 --exhaustive
    refuses 'is c11 or sc' explore --locks=ticket --memory=tso
    refuses 'needs --exhaustive' explore --locks=ticket --turns=2
    refuses 'takes no --schedule' explore --locks=ticket --exhaustive --schedules=5
    refuses 'does not go with --locks' explore --locks=ticket --program=a.c
    refuses 'takes a source file' explore --program=a.out
}
