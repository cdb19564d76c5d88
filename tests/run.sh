#!/bin/bash
# run.sh UNIT_TESTS: runs them and the command-line tests of $LOCKBENCH, and adds up the results.
# The files named timed-*.bats assert a timing or need the CPUs, so each of them runs alone. All other
# tests run side by side, and must pass beside any load. With $CI set, the long tests run at their full size.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 2
unit_tests=$1
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
# The tests start make and compilers of their own.
unset MAKEFLAGS MAKELEVEL MFLAGS CC CXX CFLAGS

# These take longest, so they start first, and the short files fill the CPUs at the end.
longest=(tests/cli/{check,explore,sweep,choose}.bats "$unit_tests"
    tests/cli/{profile,swap-programs,gate,ci-job,released,simulate,workloads}.bats)

# run_file FILE: prints its results in one piece
# shellcheck disable=SC2317 # xargs calls it
run_file() {
    local log=$logs/${1##*/} start=$SECONDS status=0 command=(bats --tap --print-output-on-failure)
    [[ $1 == *.bats ]] || command=(env CMOCKA_MESSAGE_OUTPUT=TAP)
    "${command[@]}" "$1" >"$log" 2>&1 </dev/null || status=1
    # cmocka writes a skipped test as if it had failed.
    sed -Ei 's/^not (ok [0-9]+) # SKIP (.*)/\1 - \2 # skip/' "$log"
    # A file that crashes has no failed test to show for it.
    ((status == 0)) || grep -q '^not ok ' "$log" || echo "not ok - $1 did not finish" >>"$log"
    printf '# %s, %d s\n%s\n' "$1" $((SECONDS - start)) "$(<"$log")"
    return "$status"
}
export -f run_file
export logs

# run_files AT_A_TIME: runs each file that its input names, once
run_files() {
    # shellcheck disable=SC2016 # the inner shell expands this
    awk '!seen[$0]++' | xargs -d'\n' -n1 -P"$1" bash -c 'run_file "$0"'
}

status=0
# Tests spend part of their time asleep, so it takes one file more than there are CPUs to fill them.
printf '%s\n' "${longest[@]}" tests/cli/*.bats | grep -v '^tests/cli/timed-' | run_files $(($(nproc) + 1)) || status=1
printf '%s\n' tests/cli/timed-*.bats | run_files 1 || status=1

count() {
    cat "$logs"/* | grep -c "$1"
}
skipped=$(count '^ok .*# skip')
grep -h '^not ok ' "$logs"/*
echo "$(($(count '^ok ') - skipped)) passed, $(count '^not ok ') failed, $skipped skipped"
exit "$status"
