#!/usr/bin/env bats
# What `check` says of correct and of broken locks on real threads.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/check/helpers.bash
source "$ROOT/tests/fixtures/check/helpers.bash"

@test "every registered lock passes every test that is for it" {
    lockbench list --names | grep -vx none >names
    (($(wc -l <names) >= 20))
    if [[ -n ${SANITIZE:-} || -z ${CI:-} ]]; then
        printf '%s\n' cohort >names
    elif sanitizer_works cc; then
        # check-sanitizer.bats puts our own locks through the same tests.
        own_lock_names | grep -vxFf - names >others
        mv others names
    fi
    printf '%s\n' rw-spin counter-barrier | sort -u - names | sed 's/.*/& --locks=&/' | check_each
    for file in *.out; do ended "${file%.out}" 0 "$ALL_TESTS\$"; done
    ended rw-spin 0 'shared, queued readers, try shared, .*many readers'
    ended counter-barrier 0 'remark: it declares a hazard: can livelock'
}

@test "each broken lock is caught, and the failure is named" {
    only_unsanitized
    "$ROOT/tests/broken/make.sh" . | grep '^[^ ]* check ' >cases
    sanitizer_works cc || sed -i '/data race/d' cases
    (($(wc -l <cases) >= 20))
    selected 'loses-patience|small-node|permits-twice|reader-walks-in|compares-across-wrap' <cases >chosen
    awk '{ print $1, "--locks=" $1 ".c" }' chosen | check_each
    while read -r name _ finding; do
        ended "$name" 1 "FAILED.*($finding)"
    done <chosen
}

@test "check tells asleep from spinning, and names a crash" {
    library unruly "$UNRULY"
    for fault in hang spin crash; do echo "$fault --locks=./unruly.so:fault=$fault"; done | check_each
    ended hang 1 'FAILED .*asleep in acquire'
    ended spin 1 'FAILED .*spinning in acquire'
    ended crash 1 'FAILED .*crashed'
}

@test "a wait that a signal cuts short must not be taken for the lock" {
    library trusting "$FIXTURES/clock-semaphore.c" -DTRUSTS_RETURN
    exits 1 lockbench check --locks=./trusting.so
    says 'FAILED +signals: broken exclusion'
}

@test "a counter that carries late is caught, and one that wraps properly is not accused" {
    only_unsanitized
    library tickets "$FIXTURES/counters.c"
    library flag "$FIXTURES/counters.c" -DMAY_FAIL
    {
        for kind in masked restarts never-wraps half-hidden compares boxed leaks-uses; do
            echo "$kind --locks=./tickets.so:kind=$kind"
        done
        for kind in leaks-tries leaks-timeout gives-up; do echo "$kind --locks=./flag.so:kind=$kind"; done
    } | selected 'masked|half-hidden|boxed|leaks-timeout' | check_each
    while read -r name _; do
        case $name in
        masked | restarts | never-wraps) ended "$name" 0 ' ok .*many uses' ;;
        half-hidden) ended "$name" 0 'not checked for many uses: .*out of sight' ;;
        compares | boxed) ended "$name" 1 'FAILED +many uses: .*at 429496729. uses by acquire' ;;
        leaks-uses) ended "$name" 1 'FAILED +many uses: .*at 6871947673. uses by acquire' ;;
        *) ended "$name" 1 'FAILED +many uses: .*at 68719476[0-9]{3} failures by (try_acquire|acquire_until)' ;;
        esac
    done <checks
}

@test "a lock may limit its readers or its threads, poll under an inner lock, or back off for long" {
    library unusual "$FIXTURES/unusual.c"
    for kind in caps-readers polls-guard refuses-many asserts-few deep-stack; do
        echo "$kind --locks=./unusual.so:kind=$kind"
    done | cat - <(echo "backs-off --locks=backoff:min=1000000:max=1000000") |
        selected 'asserts-few|deep-stack' | check_each
    ended asserts-few 0 'not checked for many waiters: with 262 threads, it crashed'
    ended deep-stack 0 'not checked for many waiters: with 262 threads, the lock does not support'
    [[ -n ${CI:-} ]] || return 0
    ended backs-off 0 ' ok '
    ended caps-readers 0 ' ok .*many readers, many waiters'
    ended polls-guard 0 ' ok '
    ended refuses-many 0 'not checked for many waiters: with 262 threads, the lock does not support'
}

@test "when nothing was judged the exit code is 3, and no lock is blamed" {
    exits 3 lockbench check --locks=none
    library unusual "$FIXTURES/unusual.c"
    exits 3 lockbench check --locks=./unusual.so:kind=gets-killed
    says 'not checked: the system ended the test'
}

@test "a lock that does not support its parameters is not checked" {
    [[ $(uname -m) == x86_64 ]] || skip "needs a processor without isb"
    exits 3 lockbench check --locks=ttas:hint=isb
    says 'not checked: it does not support'
}

@test "a soak repeats the tests until it is over, and so finds what one round does not" {
    library unusual "$FIXTURES/unusual.c"
    exits 0 lockbench check --locks=./unusual.so:kind=wears-out
    one_round=$(wc -c <set-ups)
    rm set-ups
    SET_UPS=$((one_round + 1)) exits 1 lockbench check --locks=./unusual.so:kind=wears-out --soak=60min
    says 'FAILED .*crashed'
}
