#!/bin/bash
# ci-job.sh GIT_REF path/to/lock.c [--build] [--check=FLAG] [--explore=FLAG] [GATE_FLAGS...]
# Runs check, explore and ci-gate.sh on a lock, and writes one report to stdout whatever happens, as
# --format=markdown (the default) or junit. Exits 1 if a step failed, else 2 if one could not run,
# else 3 if one could not judge the lock, else 0. $LOCKBENCH names the program.
set -uo pipefail

scripts=$(dirname "$0")
format=markdown lock='' title='' scratch=''
steps=()
declare -A outcomes logs

# record STEP OUTCOME LOG: the outcome is passed, failed, error, inconclusive or skipped.
record() {
    [[ -v outcomes[$1] ]] || steps+=("$1")
    outcomes[$1]=$2 logs[$1]=$3
}

refuse() {
    echo "ci-job.sh: $1" >&2
    record ci-job.sh error "$1"
    exit
}

# steps_with OUTCOME: prints their names, as in "check and explore", and fails if there are none.
steps_with() {
    local step names=''
    for step in "${steps[@]}"; do
        if [[ ${outcomes[$step]} == "$1" ]]; then names=${names:+${names/ and /, } and }$step; fi
    done
    [[ -n $names ]] && echo "$names"
}

# Sets `verdict` and `exit_code`.
decide() {
    local names
    if names=$(steps_with failed); then
        exit_code=1 verdict="failed in $names"
    elif names=$(steps_with error); then
        exit_code=2 verdict="error, $names could not finish"
    elif names=$(steps_with inconclusive); then
        exit_code=3 verdict="inconclusive, $names could not judge the lock"
    elif steps_with skipped >/dev/null; then
        exit_code=3 verdict='verified only'
    else
        exit_code=0 verdict='passed check, explore and gate'
    fi
    if [[ ${outcomes[gate]:-} == skipped ]]; then verdict+='; the lock is new, so nothing was compared'; fi
}

# Copies printable UTF-8 alone. It keeps both ends of a long log, since GitHub drops a summary of
# over 1 MiB and the cause may be at either end.
excerpt() {
    cut -b -500 | iconv -c -f UTF-8 -t UTF-8 2>/dev/null | LC_ALL=C.UTF-8 sed 's/[^[:print:]\t]/?/g' |
        awk 'NR <= 100 { print; next } { last[NR % 30] = $0 }
            END { if (NR > 130) print "[" NR - 130 " more lines are in the log of the job]"
                  for (i = NR > 130 ? NR - 29 : 101; i <= NR; i++) print last[i % 30] }'
}

# An indented block is code, and nothing in it can end it.
as_markdown() {
    excerpt <<<"$1" | sed 's/^/    /'
}

as_xml() {
    excerpt <<<"$1" | sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'
}

# A gate that came to a verdict has a report of its own, which takes the place of its log.
has_own_report() {
    [[ $1 == gate && ${outcomes[gate]} != error && ${outcomes[gate]} != skipped ]]
}

write_markdown() {
    local step
    printf '## Verdict: %s\n\n%s\n' "$verdict" "$(as_markdown "$title")"
    for step in "${steps[@]}"; do
        if has_own_report "$step"; then
            sed -n 's/^#\+ Verdict:/\n### gate:/p' "$scratch/report"
            sed '/^#\+ Verdict:/d; s/^#\+ /#### /' "$scratch/report"
        else
            printf '\n### %s: %s\n\n%s\n' "$step" "${outcomes[$step]}" "$(as_markdown "${logs[$step]}")"
        fi
    done
}

# GitLab drops cases of the same name, so a name holds the options that set this job apart.
write_test_suite() {
    local outcome=${outcomes[$1]} log tag failures=0 errors=0 skipped=0
    log=$(as_xml "${logs[$1]}")
    case $outcome in
    failed) tag=failure failures=1 ;;
    error | inconclusive) tag=error errors=1 ;;
    skipped) tag=skipped skipped=1 ;;
    passed) tag='' ;;
    esac
    echo "<testsuite name=\"$1\" tests=\"1\" failures=\"$failures\" errors=\"$errors\" skipped=\"$skipped\">"
    echo "  <testcase classname=\"lockbench\" name=\"$1 $(as_xml "$title")\">"
    if [[ -n $tag ]]; then echo "    <$tag message=\"$1: $outcome\">$log</$tag>"; fi
    printf '    <system-out>%s</system-out>\n  </testcase>\n</testsuite>\n' "$log"
}

write_junit() {
    local step
    printf '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="Verdict: %s">\n' "$verdict"
    for step in "${steps[@]}"; do
        if has_own_report "$step"; then
            sed -n '/^<testsuite /,/^<\/testsuite>/p' "$scratch/report"
        else
            write_test_suite "$step"
        fi
    done
    echo '</testsuites>'
}

finish() {
    [[ -v outcomes[gate] ]] || steps_with error >/dev/null ||
        record ci-job.sh error 'It was stopped before every step had run.'
    decide
    "write_$format" || exit_code=2
    echo "Verdict: $verdict" >&2
    [[ -z $scratch ]] || rm -rf "$scratch"
    exit "$exit_code"
}

# run_step STEP COMMAND...: shows the command's output on stderr, and records what its exit code means.
run_step() {
    local status log
    echo "== $1" >&2
    record "$1" error 'It was stopped before it had finished.'
    "${@:2}" 2>&1 | tee "$scratch/log" >&2
    status=${PIPESTATUS[0]}
    log=$(tr -d '\0' <"$scratch/log")
    case $1:$status in
    *:0) record "$1" passed "$log" ;;
    *:1) record "$1" failed "$log" ;;
    *:3) record "$1" inconclusive "$log" ;;
    gate:4) record "$1" skipped "$log" ;;
    *) record "$1" error "$log"$'\n'"It ended with exit code $status." ;;
    esac
}

build_lockbench() {
    "$scripts/install-deps.sh" demo && make -s -C "$scripts/.." -j"$(nproc)" || return 2
}

# An exit code is a verdict only if a whole report came with it.
run_gate() {
    local status=0
    "$scripts/ci-gate.sh" "$ref" "$lock" --may-be-new "${gate_flags[@]}" --format="$format" \
        >"$scratch/report" || status=$?
    if [[ $status == [013] ]] && ! grep -Eq '^(#+ Verdict: |</testsuites>$)' "$scratch/report"; then
        echo 'The gate gave no verdict.'
        return 2
    fi
    return "$status"
}

trap finish EXIT
trap exit HUP INT TERM

wants_build=false operands=() gate_flags=() check_flags=() explore_flags=() unknown_format=''
while (($#)); do
    if [[ $1 =~ ^--(cflags|base-cflags|format|check|explore)$ && $# -ge 2 ]]; then set -- "$1=$2" "${@:3}"; fi
    case $1 in
    --build) wants_build=true ;;
    --format=markdown | --format=junit) format=${1#*=} ;;
    --format=*) unknown_format=$1 ;;
    --check=*) check_flags+=("${1#*=}") ;;
    --explore=*) explore_flags+=("${1#*=}") ;;
    --cflags=*) check_flags+=("$1") explore_flags+=("$1") gate_flags+=("$1") ;;
    -*) gate_flags+=("$1") ;;
    *) if ((${#operands[@]} < 2)); then operands+=("$1"); else gate_flags+=("$1"); fi ;;
    esac
    shift
done
ref=${operands[0]:-} lock=${operands[1]:-}
title="$lock ${gate_flags[*]}"
[[ -z $unknown_format ]] || refuse "--format is markdown or junit, not '${unknown_format#*=}'"
[[ -n $lock ]] ||
    refuse 'usage: ci-job.sh GIT_REF path/to/lock.c [--build] [--check=FLAG] [--explore=FLAG] [GATE_FLAGS...]'
[[ -f $lock ]] || refuse "there is no file $lock"
scratch=$(mktemp -d) || refuse 'cannot make a temporary folder'

if $wants_build; then
    run_step build build_lockbench
    [[ ${outcomes[build]} == passed ]] || exit
    steps=()
fi
[[ -n ${LOCKBENCH:-} || ! -x $scripts/../lockbench ]] || LOCKBENCH=$scripts/../lockbench
export LOCKBENCH=${LOCKBENCH:-lockbench}
command -v "$LOCKBENCH" >/dev/null || refuse "cannot find $LOCKBENCH; install it or set LOCKBENCH"

run_step check "$LOCKBENCH" check --locks="$lock" --strict "${check_flags[@]}"
# What keeps check from running, such as a compiler's error, would stop the others too.
[[ ${outcomes[check]} != error ]] || exit
run_step explore "$LOCKBENCH" explore --locks="$lock" "${explore_flags[@]}"
run_step gate run_gate
