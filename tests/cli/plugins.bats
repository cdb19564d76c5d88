#!/usr/bin/env bats
# Plug-ins: compiling, loading and telling them apart.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
TEMPLATE=$ROOT/locks/examples/template.c

@test "two versions of one lock run side by side, each with its own code" {
    mkdir old 'n ew'
    cp "$UNRULY" old/a.c
    sed 's/fault = (enum fault)context->params\[0\]/fault = CRASH/' "$UNRULY" >'n ew/a.c'
    exits 1 lockbench --locks='old=old/a.c,new=n ew/a.c' --threads=1 "${QUICK[@]}" --output=a.csv
    cells a.csv 'map(.lock + " " + .status) == ["new crashed", "old ok"] and .[0].source_hash != .[1].source_hash'
    [[ -z $(ls tmp) ]]
}

@test "parameters are listed, validated, swept and recorded" {
    exits 0 lockbench list --locks="$TEMPLATE"
    says 'spin=100 +0 to 100000'
    refuses 'from 0 to 100000' --locks="$TEMPLATE:spin=-1"
    refuses "no parameter 'spn'; it has spin" --locks="$TEMPLATE:spn=1"
    lockbench --locks="$TEMPLATE:spin=1/20" --threads=1 "${QUICK[@]}" --output=a.csv
    cells a.csv 'map(.lock) == ["template.spin-1", "template.spin-20"] and (.[1].contender | endswith(".c:spin=20"))'
}

@test "the source hash covers a header beside the lock, but not its path" {
    mkdir a b
    for folder in a b; do
        { echo '#include "extra.h"' && cat "$TEMPLATE"; } >$folder/lock.c
        echo '/* one */' >$folder/extra.h
    done
    lockbench --locks=a=a/lock.c,b=b/lock.c --threads=1 "${QUICK[@]}" --output=same.csv
    cells same.csv '.[0].source_hash == .[1].source_hash'
    echo '/* two */' >b/extra.h
    lockbench --locks=a=a/lock.c,b=b/lock.c --threads=1 "${QUICK[@]}" --output=other.csv
    cells other.csv '.[0].source_hash != .[1].source_hash'
}

@test "a lock in a checkout uses the parts of that checkout" {
    cp -r "$ROOT/locks" .
    echo '#error the edited part' >>locks/parts/flag.h
    refuses 'the edited part' --locks=locks/spin/ttas.c
    cp locks/spin/ttas.c .
    exits 0 lockbench list --locks=ttas.c
}

@test "flags reach the compiler without a shell" {
    sed 's/"template"/NAME/' "$TEMPLATE" >a.c
    # shellcheck disable=SC2016
    exits 0 lockbench list --names --locks=a.c --cflags='-DNAME=\"given\" "-DOTHER=$(touch hacked)"'
    [[ $output == given && ! -e hacked ]]
}

@test "a plug-in that cannot serve is a clear error" {
    echo 'int x = ;' >syntax.c
    refuses 'syntax.c:1:.*error' --locks=syntax.c
    echo 'int x;' >empty.c
    refuses 'holds no lock' --locks=empty.c
    sed 's/\.release = release, *//' "$TEMPLATE" >partial.c
    refuses 'no .release function' --locks=partial.c
    sed 's/^LOCKBENCH_LOCK/#undef LOCKBENCH_CONTRACT\n#define LOCKBENCH_CONTRACT 99\n&/' "$TEMPLATE" >future.c
    refuses 'contract version 99' --locks=future.c
    { cat "$TEMPLATE" && echo '__attribute__((constructor)) static void die(void) { __builtin_trap(); }'; } >crash.c
    refuses 'crashed while loading' --locks=crash.c
    sed 's/lb_yield()/undefined()/; 1i void undefined(void);' "$TEMPLATE" >unlinked.c
    refuses 'undefined symbol: undefined' --locks=unlinked.c
    echo junk >junk.so
    refuses 'junk.so: it cannot be loaded' --locks=junk.so
    refuses 'cannot read absent.c' --locks=absent.c
    CC=no-such-compiler refuses 'needs a compiler' --locks="$TEMPLATE"
    [[ -z $(ls tmp) ]]
}

@test "the C example passes check, and in CI the C++ one too" {
    only_unsanitized
    exits 0 lockbench check --locks="$TEMPLATE"
    says 'template +ok .*FIFO'
    in_ci || return 0
    exits 0 lockbench check --locks="$ROOT/locks/examples/shared-mutex.cpp"
    says 'std-shared-mutex +ok .*shared'
}

@test "the Rust example passes check" {
    command -v cargo >/dev/null || skip "needs cargo"
    cp -r "$ROOT/locks/examples/rust" .
    (cd rust && cargo build --release --offline --quiet)
    exits 0 lockbench check --locks=rust/target/release/librust_mutex.so
    says 'rust-mutex +ok'
    says 'not checked by ThreadSanitizer: there is no source'
}
