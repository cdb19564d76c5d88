#!/usr/bin/env bats
# The sample jobs of docs/ci-jobs.md, run as their services run them, and scripts/ci-job.sh behind them.
# shellcheck disable=SC2030,SC2031 # each test exports variables of its own
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

commit() {
    git add -A
    git -c user.name=test -c user.email=test@localhost commit -qm change --allow-empty
}

# Enters a project that has no lock yet. Its tools/lockbench has the real job scripts, and a Makefile
# that "builds" a program which stands for lockbench. That runs the real one on little work, unless
# $CHECK, $EXPLORE or $GATE holds an exit code to give instead. Two pairs leave a gate inconclusive.
new_project() {
    mkdir -p 'my project/tools/lockbench/scripts'
    cd 'my project/tools/lockbench' || return
    cp "$ROOT"/scripts/ci-{gate,job}.sh scripts
    ln -s /bin/true scripts/install-deps.sh
    printf 'lockbench:\n\tinstall stand-in $@\n' >Makefile
    cat >stand-in <<'END'
#!/bin/bash
name=${1^^} verdicts=(passed regressed '' inconclusive)
case $1:${!name} in
check:) exec "$REAL" "$@" ;;
explore:) exec "$REAL" "$@" --schedules=200 --threads=2 ;;
gate:) exec "$REAL" "$@" --reps=2 --long=0 --duration=2ms ;;
gate:silent) exit 0 ;;
*:stop) kill "$(<"$JOB_PID")" && exit 0 ;;
gate:*) echo "## Verdict: ${verdicts[GATE]}" ;;
*) echo "$*" && cat "${SAYS:-/dev/null}" ;;
esac
exit "${!name}"
END
    cd ../..
    export REAL=$LOCKBENCH
    git init -q
    commit
}

# add_lock FOLDER: its unlock's memory order comes from a header in that folder.
add_lock() {
    mkdir -p src "$1"
    echo '#define UNLOCK_ORDER memory_order_release' >"$1/order.h"
    cat >src/lock.c <<'END'
#include "order.h"
#include <lockbench.h>
#include <sched.h>
static void acquire(void *lock, void *self) {
    while (atomic_exchange_explicit((atomic_uint *)lock, 1, memory_order_acquire)) sched_yield();
}
static void release(void *lock, void *self) {
    atomic_store_explicit((atomic_uint *)lock, 0, UNLOCK_ORDER);
}
LOCKBENCH_LOCK(.name = "mine", .size = sizeof(atomic_uint), .acquire = acquire, .release = release);
END
    commit
}

# sample HEADING: the YAML below that heading of the page
sample() {
    sed -n "/^### $1/,/^\`\`\`\$/p" "$ROOT/docs/ci-jobs.md"
}

# run_sample HEADING SCRIPT VARIABLE=VALUE...: with the sample's own variables. $OPTION stands for its matrix.
run_sample() {
    local variables
    mapfile -t variables < <(sample "$1" | sed -n 's/^ *\(LOCK[A-Z_]*\): /\1=/p')
    rm -f gate.csv
    env -u LOCKBENCH "${variables[@]}" OPTION="${OPTION:---threads=1}" "${@:3}" bash -e -c "$2"
}

# github, gitlab: each runs its job on the last commit, and prints the report that the service would get.
github() {
    local script status=0
    # shellcheck disable=SC2016 # the job's shell expands it
    script=$(sample GitHub | sed -n '/- run: |/,/- uses:/s/^ \{10\}//p' | sed 's/${{ matrix.option }}/$OPTION/')
    : >../summary
    run_sample GitHub "$script" GITHUB_STEP_SUMMARY=../summary >&2 || status=$?
    cat ../summary
    return "$status"
}

gitlab() {
    local script status=0
    script=$(sample GitLab | sed -n '/^  script:/,/^  [a-z]/s/^    //p' | sed -z 's/\n  / /g' | cut -c3-)
    run_sample GitLab "set -o pipefail; $script" \
        CI_MERGE_REQUEST_DIFF_BASE_SHA="${BASE-$(git rev-parse HEAD~)}" >&2 || status=$?
    xmllint --noout gate.xml || return 99
    cat gate.xml
    return "$status"
}

# verdict PATTERN: the summary's first line
verdict() {
    output=${lines[0]} says "^## Verdict: $1"
}

# junit XPATH: that is true of the JUnit file
junit() {
    [[ $(xmllint --xpath "boolean($1)" gate.xml) == true ]] || { cat gate.xml && return 1; }
}

@test "both jobs verify and gate an unchanged lock, with an include folder or without" {
    only_unsanitized
    new_project
    add_lock include
    commit
    exits 0 github
    verdict 'inconclusive, .*gate could not judge'
    says '^    mine +ok +exclusion'
    says '^### explore: passed'
    says '^\| .* \| inconclusive \|'
    warns '^::warning::'
    mv include/order.h src && rmdir include
    commit
    commit
    CHECK=0 exits 3 gitlab
    junit '//testsuite[@name="explore"][@failures=0][@errors=0] and //error[@type="inconclusive"]'
}

@test "both jobs fail an unlock that was weakened to relaxed, though the gate is inconclusive" {
    only_unsanitized
    new_project
    add_lock include
    sed -i s/release/relaxed/ include/order.h
    commit
    CHECK=0 exits 1 github
    verdict 'failed in explore$'
    says 'FAILED +data race'
    says '^### gate: inconclusive'
    in_ci || export CHECK=0
    exits 1 gitlab
    junit '//testsuite[@name="explore"]//failure[contains(., "data race")]'
}

@test "both jobs verify the change that adds the lock, and say that nothing was compared" {
    only_unsanitized
    new_project
    add_lock include
    CHECK=0 exits 0 github
    verdict 'verified only; the lock is new, so nothing was compared$'
    says 'short schedules +ok'
    CHECK=0 EXPLORE=0 exits 3 gitlab
    junit '//skipped[contains(., "nothing was compared")] and not(//failure | //error)'
    CHECK=1 EXPLORE=0 exits 1 github
    verdict 'failed in check; the lock is new'
}

@test "the worst step decides the verdict, and only three passes are a pass" {
    new_project
    add_lock include
    commit
    while read -r check explore gate code words; do
        CHECK=$check EXPLORE=$explore GATE=$gate exits "$code" github
        verdict "$words\$"
    done <<'END'
0 0 0      0 passed check, explore and gate
3 3 3      0 inconclusive, check, explore and gate could not judge the lock
0 3 0      0 inconclusive, explore could not judge the lock
0 3 1      1 failed in gate
1 2 3      1 failed in check
0 139 0    1 error, explore could not finish
0 0 silent 1 error, gate could not finish
END
}

@test "a job that cannot run still reports, and names the cause" {
    new_project
    add_lock include
    export CHECK=0 EXPLORE=0
    for revision in 0123abc ''; do
        BASE=$revision exits 2 gitlab
        junit '//error[contains(., "unknown revision")]'
    done
    echo '#error the <lock> & its header' >include/order.h
    CHECK='' exits 2 gitlab
    junit '//error[contains(., "the <lock> & its header")][contains(., "does not compile")]'
    echo 'lockbench: absent.c' >tools/lockbench/Makefile
    exits 1 github
    verdict 'error, build could not finish'
    says absent.c
    rm src/lock.c
    exits 1 github
    says 'there is no file src/lock.c'
}

@test "each step gets its own options, and a job that is stopped is no pass" {
    new_project
    add_lock include
    make -sC tools/lockbench
    export JOB_PID=$PWD/pid
    # shellcheck disable=SC2016 # the inner shell expands these
    CHECK=0 EXPLORE=stop exits 2 env -u LOCKBENCH bash -c 'echo $$ >pid; exec "$@"' - \
        tools/lockbench/scripts/ci-job.sh HEAD src/lock.c --cflags -DA --check=--soak=1s --explore=--memory=sc
    verdict 'error, explore could not finish'
    says '^    check --locks=src/lock.c --strict --cflags=-DA --soak=1s$'
    says 'It was stopped'
    CHECK=0 EXPLORE=0 GATE=0 exits 0 env -u LOCKBENCH tools/lockbench/scripts/ci-job.sh HEAD src/lock.c \
        --cflags=-DA --explore=--memory=sc
    says '^    explore --locks=src/lock.c --cflags=-DA --memory=sc$'
}

@test "whatever a lock prints stays text, and a flood of it is cut" {
    new_project
    add_lock include
    export CHECK=1 EXPLORE=0 SAYS=$PWD/../text
    # shellcheck disable=SC2016 # this is Markdown
    printf '```\n## mark\r## mark é </failure>]]> &x; \033[1m\0\377\357\277\276\364\220\200\200\n' >"$SAYS"
    seq 5000 >>"$SAYS"
    exits 1 github
    says '^    ## mark\?## mark é </failure>'
    says '^    5000$'
    [[ $(grep -vc '^    \|^$' <<<"$output") == 4 && ${#lines[@]} -lt 300 ]]
    exits 1 gitlab
    junit '//failure[contains(., "é </failure>]]> &x;")]'
}
