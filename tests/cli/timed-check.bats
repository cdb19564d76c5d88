#!/usr/bin/env bats
# What `check` finds only with a CPU to itself.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

@test "on one CPU, a race between a test and a set is found, and no memory order is blamed" {
    "$ROOT/tests/broken/make.sh" . >/dev/null
    exits 1 on_one_cpu "$LOCKBENCH" check --locks=check-then-set.c
    says 'FAILED .*broken exclusion'
    [[ $output != *'memory order'* ]]
}

@test "on one CPU, a slow lock and a FIFO spin lock pass, and the slow one is not called checked" {
    exits 0 on_one_cpu "$LOCKBENCH" check --locks="$UNRULY:fault=slow,mcs"
    says 'not checked for many uses: it would take over'
    says '^mcs +ok .*many uses, many waiters$'
    says '^2 locks passed, 0 failed$'
    says '^Some part could not judge 1 of those that passed'
}

@test "every lock of ours passes every test, and ThreadSanitizer, which --strict runs on built-in locks" {
    needs_sanitizer cc
    own_lock_names | selected 'futex-semaphore' >names
    paste -d, - - - - - - <names | sed 's/,*$//' | awk '{ print NR, "--strict --locks=" $1 }' | check_each
    for file in *.out; do ended "${file%.out}" 0 'passed, 0 failed$'; done
    (($(cat ./*.out | with_wrapped_lines_joined | sort -u | grep -Ec "$ALL_TESTS, ThreadSanitizer\$") == $(wc -l <names)))
    run ! grep volatile ./*.out
}
