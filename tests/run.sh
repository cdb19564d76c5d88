#!/bin/bash
# run.sh UNIT_TESTS: runs them and the command-line tests of $LOCKBENCH, and adds up the results.
set -uo pipefail
cd "$(dirname "$0")/.." || exit 2
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
# The tests start make and compilers of their own.
unset MAKEFLAGS MAKELEVEL MFLAGS CC CXX CFLAGS

# These files fill the CPUs or compare timings, so each runs alone. The others run side by side.
timed='/(check|check-sanitizer|choose|conditions|gate|measure-machine|profile)\.bats$'

# run_file FILE: prints its results in one piece
# shellcheck disable=SC2317 # xargs calls it
run_file() {
    local log=$logs/${1##*/} start=$SECONDS status=0
    bats --tap --print-output-on-failure "$1" >"$log" 2>&1 </dev/null || status=1
    printf '# %s, %d s\n%s\n' "$1" $((SECONDS - start)) "$(<"$log")"
    return "$status"
}
export -f run_file
export logs

# run_files AT_A_TIME: runs the files that its input names
run_files() {
    # shellcheck disable=SC2016 # the inner shell expands this
    xargs -n1 -P"$1" bash -c 'run_file "$0"'
}

status=0
CMOCKA_MESSAGE_OUTPUT=TAP "$1" | tee "$logs/unit" || status=1
printf '%s\n' tests/cli/*.bats | grep -vE "$timed" | run_files "$(nproc)" || status=1
if [[ ${TIMED_TESTS:-yes} == no ]]; then
    echo '# The files that run alone are left out, because TIMED_TESTS is no.'
else
    printf '%s\n' tests/cli/*.bats | grep -E "$timed" | run_files 1 || status=1
fi

count() {
    cat "$logs"/* | grep -c "$1"
}
skipped=$(count '^ok .*# skip')
grep -h '^not ok ' "$logs"/*
echo "$(($(count '^ok ') - skipped)) passed, $(count '^not ok ') failed, $skipped skipped"
exit "$status"
