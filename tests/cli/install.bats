#!/usr/bin/env bats
# What a user gets on installing: the list of locks, help, completion, docs and the program itself.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "list shows how each lock waits, its fairness and its size" {
    exits 0 lockbench list
    says '^  ticket +spin +spins +FIFO +8\+4n '
    exits 0 lockbench list --names --locks=all
    says '^ticket$'
    exits 1 grep -x none <<<"$output"
    exits 0 lockbench list --workload=steal
    says 'packed-cas +lock-free'
}

@test "each lock file is listed under its own name, as built or as missing a package" {
    find "$ROOT/locks" -path '*/examples' -prune -o \( -name '*.c' -o -name '*.cpp' \) -printf '%f\n' |
        sed 's/\.[a-z]*$//' | sort >files
    grep -qx ticket files
    for workload in mutex barrier condition; do lockbench list --names --workload=$workload; done >names
    lockbench list | sed -n '/^Not built/,$s/^  - \([^ ]*\) needs .*/\1/p' >>names
    sort -u names | diff files -
}

# Prints each whole option name in its input once.
options_in() {
    grep -ohE -- '--[a-z][a-z0-9-]*' "$@" | sort -u | grep -vxE -- '--help|--version'
}

@test "the man page, the completion and the docs name every option" {
    exits 0 lockbench --version
    says '^lockbench [0-9]+\.[0-9]+\.[0-9]+'
    exits 0 lockbench --help
    says 'Examples:'
    lockbench help --format=bash | grep "words='" | options_in - >completed
    lockbench help --format=man | tr -d "\\\\" | grep '^\.B --' | options_in - >in-man-page
    options_in "$ROOT"/docs/*.md >in-docs
    grep -qx -- --stall completed
    diff completed in-man-page
    echo "Not in docs/: $(comm -23 completed in-docs | xargs)"
    [[ -z $(comm -23 completed in-docs) ]]
}

@test "the docs name every column" {
    lockbench --locks=none --threads=1 "${QUICK[@]}" --output=a.csv
    head -1 a.csv | sed 's/role[0-9]/roleN/g' | tr , '\n' >columns
    grep -qx ops_per_s columns
    while read -r column; do
        grep -qF "\`$column\`" "$ROOT/docs/columns.md" || { echo "$column is not documented" && false; }
    done <columns
}

completes() {
    COMP_LINE=$1 COMP_POINT=${#1}
    read -ra COMP_WORDS <<<"${1//=/ = }"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _lockbench "$LOCKBENCH"
    [[ ${COMPREPLY[*]} == "$2" ]]
}

@test "bash completes commands, options, formats and locks" {
    eval "$(lockbench help --format=bash)"
    completes 'lockbench expl' explore
    completes 'lockbench gate --thresh' --threshold=
    completes 'lockbench plot --format=p' 'png pdf'
    completes 'lockbench --locks=mcs,hem' mcs,hemlock
}

@test "a missing package is named, and an optional one only leaves its lock out" {
    cd "$ROOT"
    cat >"$BATS_TEST_TMPDIR/cc" <<'END'
#!/bin/sh
case "$*" in *"$WITHOUT"*) exit 1 ;; esac
exec cc "$@"
END
    chmod +x "$BATS_TEST_TMPDIR/cc"
    WITHOUT=-lcsv exits 2 make CC="$BATS_TEST_TMPDIR/cc" CXX=false BUILD="$BATS_TEST_TMPDIR/a"
    warns 'missing: libcsv-dev$'
    WITHOUT=-lck exits 0 make CC="$BATS_TEST_TMPDIR/cc" CXX=false BUILD="$BATS_TEST_TMPDIR/a" \
        LOCKS="$(echo locks/*/{ck-mcs.c,std-mutex.cpp})" "$BATS_TEST_TMPDIR/a/identity.o"
    grep -q 'ck-mcs.c", "libck-dev"' "$BATS_TEST_TMPDIR/a/identity.c"
    grep -q 'std-mutex.cpp", "g++"' "$BATS_TEST_TMPDIR/a/identity.c"
}

@test "the installed program runs, plots and takes plug-ins away from the checkout" {
    only_unsanitized
    (cd "$ROOT" && scripts/build/install.sh "$LOCKBENCH" "$BATS_TEST_TMPDIR/stage" /opt/lb 1.0)
    mv stage/opt/lb .
    [[ -s lb/share/man/man1/lockbench.1 && -s lb/share/bash-completion/completions/lockbench ]]
    read -ra flags < <(PKG_CONFIG_PATH=lb/share/pkgconfig pkg-config --define-variable=prefix="$PWD/lb" --cflags lockbench)
    cp lb/share/doc/lockbench/locks/examples/template.c .
    cc -shared -fPIC "${flags[@]}" template.c -o template.so
    lb/bin/lockbench --locks=a=template.c,b=template.so --threads=1 "${QUICK[@]}" --output=a.csv
    cells a.csv 'map(.status) == ["ok", "ok"]'
    lb/bin/lockbench plot a.csv
    [[ -s a-plots/throughput.svg ]]
}

@test "every copy of the work loop starts on a 32-byte boundary, as the calibrated one does" {
    only_unsanitized
    [[ $(uname -m) == x86_64 ]] || skip 'reads x86-64 code'
    objdump -d "$LOCKBENCH" | awk '/imul +\$0x5851f42d/ { print $1 }' >starts
    [[ -s starts ]]
    exits 1 grep -v '[02468ace]0:$' starts
}
