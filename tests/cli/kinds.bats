#!/usr/bin/env bats
# A new kind of primitive is one folder, and runs in every engine with no edit to any of them.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

BARRIER=--locks=$ROOT/tests/fixtures/kinds/central-barrier.c
EARLY=--cflags=-DEARLY=1
WEAK=--cflags=-DORDER=memory_order_relaxed

# Links the program's own objects with the folder of a barrier, and makes that the program to test.
link_with_barrier() {
    only_unsanitized
    local folder=$ROOT/tests/fixtures/kinds/barrier
    env -C "$ROOT" cc -pthread -D_GNU_SOURCE -Ibench -Ilocks -DBODY_SOURCE="\"$folder/body.c\"" -Wl,-S \
        -Wl,--dynamic-list=scripts/build/exports.txt -o "$PWD/with-barrier" "$folder"/*.c \
        @build/default/link-arguments
    LOCKBENCH=$PWD/with-barrier
}

@test "a barrier passes, and a broken one fails, in a sweep, simulate, check, its sanitizer and explore" {
    refuses 'its .kind is 1000, which this version of lockbench does not know' check "$BARRIER"
    link_with_barrier
    refuses 'is not a lock' "$BARRIER"
    refuses 'ticket is not a barrier' --workload=barrier --locks=ticket

    trial=(--workload=barrier "$BARRIER" --threads=3 --reps=1 --force --output=rows.csv)
    for engine in 'run --duration=10ms' 'simulate --machine=two-socket-88'; do
        read -ra command <<<"$engine"
        exits 0 lockbench "${command[@]}" "${trial[@]}"
        [[ $(fields rows.csv status) == ok ]]
        # A busy machine may give the real threads no time within their window.
        [[ $engine == run* || $(fields rows.csv ops) -gt 0 ]]
        exits 1 lockbench "${command[@]}" "${trial[@]}" "$EARLY"
        [[ $(fields rows.csv status) == violation ]]
    done

    exits 1 lockbench check "$BARRIER" "$EARLY"
    says 'FAILED +rounds: a thread left a round before all had entered it'
    exits 0 lockbench check "$BARRIER"
    says ' ok +rounds, signals'
    if sanitizer_works cc; then
        says 'signals, ThreadSanitizer$'
        exits 1 lockbench check "$BARRIER" "$WEAK"
        says 'FAILED +ThreadSanitizer: data race on the protected data'
    fi

    exits 0 lockbench explore "$BARRIER" --exhaustive --threads=2
    says '2 threads x 2 +ok +complete'
    exits 1 lockbench explore "$BARRIER" "$WEAK"
    says 'FAILED +data race'
}
