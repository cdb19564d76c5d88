#!/usr/bin/env bats
# explore --weakest: the orders that it finds, what it will not advise, and its patches.
load helpers

# weakest CODE MACRO FLAGS...: runs it on a copy of that program of the fixture
weakest() {
    [[ -e programs.c ]] || cp "$ROOT/tests/fixtures/weakest/programs.c" .
    exits "$1" lockbench explore --program=programs.c --cflags="-D$2" --weakest --schedules=200 "${@:3}"
}

# site COMMENT FILTER: the jq filter holds for the list of the sites on the line with that comment
site() {
    local line
    line=$(grep -n "/\* $1 \*/" programs.c | cut -d: -f1)
    jq -e "[.sites[] | select(.file == \"programs.c\" and .line == $line)] | length > 0 and ($2)" <<<"$output"
}

# patched FILE TEXT: the file has that text once p.patch is applied to it
patched() {
    patch -s -o - "$1" p.patch | grep -F -- "$2"
}

only_in_ci() {
    [[ ${CI:-} == true ]] || skip "it runs when CI=true"
}

@test "fences around totals that are read after a join can go, and the source is left alone" {
    weakest 0 TOTALS --patch=p.patch
    says '2 fences can go'
    says 'fence +release +none'
    cmp programs.c "$ROOT/tests/fixtures/weakest/programs.c"
    patched programs.c 'if (count) atomic_thread_fence(memory_order_relaxed);'
    eval "${lines[-1]}"
    grep -x ' */\* first fence \*/' programs.c
}

@test "a change that lets in load buffering is marked, and left out of the patch" {
    weakest 0 BUFFERING --patch=p.patch --format=json
    site 'load on the cycle' '.[0] | .weakest == "relaxed" and .load_buffering'
    site 'fence on the cycle' '.[0] | .weakest == "none" and .load_buffering'
    site 'fence after the cycle' '.[0] | .weakest == "none" and .load_buffering == false'
    [[ $(grep '^- ' p.patch) == *'after the cycle */' && $(grep -c '^- ' p.patch) == 1 ]]
    weakest 0 HELD_BACK --format=json
    site 'held store' '.[0] | .weakest == "relaxed" and .load_buffering == false'
}

@test "of two sites that cover for each other one stays, and an unreached one has no verdict" {
    weakest 0 EITHER --format=json
    site 'spare fence' '.[0].weakest == "none"'
    site 'needed store' '.[0] | .weakest == "release" and (.weaker[0].fails | test("data race"))'
    site swap '.[0] | .weakest == "acquire" and .weakest_failure_order == "acquire"'
    jq -e '(.sites | length) == 3 and (.unjudged | map(.operation)) == ["store"]' <<<"$output"
}

spellings_are_told_apart() {
    weakest 0 SPELLINGS --patch=p.patch --format=json
    site macro '.[0] | .weakest == "release" and .by_hand'
    site operator '.[0] | .weakest == "relaxed" and .by_hand'
    site 'two on a line' 'map(.weakest) == ["relaxed", "relaxed"]'
    patched programs.c '(&y, memory_order_relaxed) + atomic_load_explicit(&x, memory_order_relaxed)'
    patched programs.c 'get(&x, memory_order_acquire)'
}

@test "calls and wrappers are patched, and macros and operators are listed" {
    spellings_are_told_apart
}

@test "clang's places give the same sites" {
    only_in_ci
    command -v clang >/dev/null || skip "clang is not installed"
    CC=clang spellings_are_told_apart
}

@test "a relaxed store does not carry on a release, and is repaired" {
    weakest 1 SEQUENCE --format=json
    site 'second store' '.[0] | .order == "relaxed" and .weakest == "release"'
    jq -e '.verdict == "too-weak" and ([.sites[] | select(.order != .weakest)] | length) == 1' <<<"$output"
}

@test "a repair may need two sites, and its patch passes" {
    weakest 1 BOTH_ENDS --patch=p.patch
    says 'TOO WEAK.* 2 sites'
    patch -p0 <p.patch
    weakest 0 BOTH_ENDS
    says 'none of its 2 sites can be weaker'
}

@test "a count of references keeps the order that its free needs" {
    weakest 0 REFERENCES --format=json
    site count '.[0].weakest == "acq_rel"'
}

@test "code that no order mends, an unfinished search and assembly get no advice and no patch" {
    weakest 1 LOST_UPDATE --patch=p.patch
    says 'no stronger order or added fence mends it'
    weakest 3 RANDOM --patch=p.patch --format=json
    jq -e '.verdict == "incomplete" and .sites == []' <<<"$output"
    weakest 3 TOTALS --patch=p.patch --budget=1ms
    says INCOMPLETE
    weakest 3 ASSEMBLY --patch=p.patch
    says 'inline assembly'
    [[ ! -e p.patch ]]
}

@test "a patch replaces only a patch, and options that do not fit are refused" {
    weakest 2 TOTALS --patch=programs.c --force
    warns 'is no patch'
    echo '--- old' >p.patch
    weakest 2 TOTALS --patch=p.patch
    warns 'force replaces it'
    refuses 'cannot write' explore --program=programs.c --weakest --patch=missing/p.patch
    refuses 'needs weak memory' explore --locks=mcs --weakest --memory=sc
    refuses 'takes one lock' explore --locks=mcs,clh --weakest
    refuses '2 threads or more' explore --locks=mcs --weakest --threads=1
    refuses 'needs --weakest' explore --locks=mcs --patch=new.patch
    refuses 'needs --weakest' explore --locks=mcs --format=json
}

@test "a sequentially consistent CLH lock is patched back to ours, and the gate's command works" {
    sed -E 's/memory_order_[a-z_]+/memory_order_seq_cst/' "$ROOT/locks/queue/clh.c" >mine.c
    exits 0 lockbench explore --locks=./mine.c --weakest --patch=p.patch --schedules=200
    local gate=${lines[-1]}
    eval "${lines[-2]}"
    cmp mine-weakest.c "$ROOT/locks/queue/clh.c"
    eval "$gate --dry-run"
}

@test "std::atomic in a template of a header is patched, with the commands' own paths" {
    only_in_ci
    cp "$ROOT"/tests/fixtures/weakest/{box.h,message.cpp} .
    exits 0 lockbench explore --program=message.cpp --weakest --patch=p.patch --schedules=200
    says '3 of 3 sites'
    eval "${lines[-1]}"
    grep -F 'store(true, std::memory_order_release)' box.h
    grep -F 'load(std::memory_order::acquire)' box.h
    grep -F 'std::memory_order_relaxed, std::memory_order_relaxed)' message.cpp
}

@test "a lock in several files is copied for the gate before it is patched" {
    only_in_ci
    mkdir -p 'my locks/parts'
    cp "$ROOT/locks/spin/ttas.c" mine.c
    sed -E 's/memory_order_[a-z_]+/memory_order_seq_cst/' "$ROOT/locks/parts/flag.h" >'my locks/parts/flag.h'
    exits 0 lockbench explore --locks=./mine.c --cflags="-iquote 'my locks'" --weakest --patch=p.patch --schedules=200
    eval "${lines[-3]} && ${lines[-2]} && ${lines[-1]} --dry-run"
    cmp 'my locks/parts/flag.h' "$ROOT/locks/parts/flag.h"
    grep -r memory_order_seq_cst before-weakest
}

@test "a search for one clock gives no advice" {
    only_in_ci
    exits 3 lockbench explore --locks="$ROOT/tests/fixtures/explore/timed.c" --cflags=-DKEEPS_THE_TIME \
        --weakest --threads=2 --turns=1 --schedules=200
    says 'only one course of time'
}

@test "a missing fence is put back, and a barrier is repaired" {
    only_in_ci
    "$ROOT/tests/broken/make.sh" . >/dev/null
    exits 1 lockbench explore --locks=./seqlock-no-writer-fence.c --weakest --patch=p.patch --schedules=500
    [[ $(grep '^[-+] ' p.patch) == '+    atomic_thread_fence(memory_order_release);' ]]
    exits 1 lockbench explore --locks=./barrier-arrival-only-releases.c --weakest --schedules=500
    says 'update +release +acq_rel'
}

@test "the template, which users start from, can be judged as it is" {
    only_unsanitized
    exits 0 lockbench explore --locks="$ROOT/locks/examples/template.c" --weakest
    says 'none of its 3 sites can be weaker'
}
