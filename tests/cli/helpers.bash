# shellcheck disable=SC2034,SC2154 # bats reads and sets these variables
bats_require_minimum_version 1.5.0
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
LOCKBENCH=${LOCKBENCH:-$ROOT/lockbench}
UNRULY=$ROOT/tests/fixtures/unruly.c
SAMPLE=$ROOT/tests/fixtures/format-1.csv
QUICK=(--reps=1 --duration=10ms --cs=100)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir tmp
    export TMPDIR=$PWD/tmp
}

lockbench() {
    "$LOCKBENCH" "$@"
}

# exits CODE COMMAND...: sets $output and $stderr
exits() {
    run --separate-stderr "${@:2}"
    ((status == $1)) || { echo "exit code $status, not $1, from: ${*:2}"$'\n'"$stderr" && return 1; }
}

# Prints its input, and then again with each wrapped remark or cell of a table on one line.
with_wrapped_lines_joined() {
    sed -zE 'p; s/\n +(remark:|not checked)/\n\1/g; s/\n {10,}/ /g' | tr -d '\0'
}

# says PATTERN, warns PATTERN: stdout, or stderr, has a line that matches
says() {
    with_wrapped_lines_joined <<<"$output" | grep -E -- "$1" >/dev/null || { echo "no '$1' in: $output" && return 1; }
}
warns() {
    grep -Eq -- "$1" <<<"$stderr" || { echo "no '$1' in: $stderr" && return 1; }
}

# refuses PATTERN ARGUMENTS...: exit code 2 with that cause, and no trial run
refuses() {
    exits 2 lockbench "${@:2}" && warns "$1" && [[ ! -e results ]]
}

# cells FILE FILTER: the jq filter is true of the file's cells
cells() {
    lockbench report "$1" --format=json 2>/dev/null >cells.json
    jq -e ".cells | $2" cells.json >/dev/null || { cat cells.json && return 1; }
}

# split_rows FILE AWK_ARGUMENTS...: runs awk on a CSV file, where a comma in quotes splits no field
split_rows() {
    awk -F'"' -v OFS='"' '{ for (i = 2; i <= NF; i += 2) gsub(/,/, "\001", $i); print }' "$1" |
        awk -F, "${@:2}" | tr '\001' ,
    return $((PIPESTATUS[0] | PIPESTATUS[1]))
}

# fields FILE COLUMN...: those columns of each row
fields() {
    # shellcheck disable=SC2016 # these are awk's fields
    split_rows "$1" -v names="${*:2}" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; split(names, wanted, " "); next }
        { for (i = 1; i in wanted; i++) printf "%s%s", $at[wanted[i]], (i + 1 in wanted ? " " : "\n") }'
}

# edited COLUMN AWK_EXPRESSION [FILE]: the sample with that column changed; `v` is its old value
edited() {
    # shellcheck disable=SC2016 # these are awk's fields
    split_rows "${3:-$SAMPLE}" -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print; next }
        { v = $at["'"$1"'"]; $at["'"$1"'"] = '"$2"'; print }'
}

# eventually COMMAND...
eventually() {
    for _ in {1..600}; do
        if "$@"; then return 0; fi
        sleep 0.05
    done
    return 1
}

# A long test runs at its full size only in CI.
in_ci() {
    [[ -n ${CI:-} ]]
}

needs_two_cpus() {
    (($(nproc) >= 2)) || skip "needs two CPUs"
}

# For tests whose work is done by compilers, or whose limits a sanitizer's memory would exceed.
only_unsanitized() {
    [[ -z ${SANITIZE:-} ]] || skip "covered without the sanitizers"
}
