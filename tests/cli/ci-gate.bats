#!/usr/bin/env bats
# scripts/ci-gate.sh builds each side from its own revision.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

ci_gate() {
    LOCKBENCH=${GATE:-$LOCKBENCH} "$ROOT/scripts/ci-gate.sh" "$@"
}

commit() {
    git add -A
    git -c user.name=test -c user.email=test@localhost commit -qm change
}

# Enters a repository whose lock holds the string VALUE. In place of lockbench, $GATE builds each side with
# the flags that it was given, and prints "BASE's value, NEW's value".
new_repository() {
    GATE=$PWD/gate
    cat >gate <<'END'
#!/bin/bash
for argument; do
    case $argument in
    base=*) base=${argument#*=} ;;
    new=*) new=${argument#*=} ;;
    --cflags=*) new_flags=${argument#*=} ;;
    --base-cflags=*) base_flags=${argument#*=} ;;
    esac
done
value_of() {
    xargs cc -nostdlib -r -o "$0.o" "$1" <<<"$2" && grep -aowE -m1 'old|new|built' "$0.o"
}
base_value=$(value_of "$base" "${base_flags-$new_flags}") || exit 2
new_value=$(value_of "$new" "$new_flags") || exit 2
echo "$base_value, $new_value"
END
    chmod +x gate
    git init -q "it's a repo"
    cd "it's a repo" || return
    mkdir src include
    printf '%s\n' '#if __has_include("value.h")' '#include "value.h"' '#endif' \
        '#ifndef VALUE' 'extern const char *VALUE;' '#endif' 'const char *value(void) { return VALUE; }' >src/lock.c
}

# write_value WORD: as a header, a source and an archive
write_value() {
    echo "#define VALUE \"$1\"" >include/value.h
    echo "const char *VALUE = \"$1\";" >value.c
    cc -c value.c && ar rcs libvalue.a value.o
}

@test "a regression in a header that -I names is found, and the repository is left alone" {
    mkdir -p 'my repo/'{src,include}
    cd 'my repo'
    git init -q
    sed 's/waste = context->params\[0\]/waste = WASTE/; 1i #include "tuning.h"' "$ROOT/scripts/measure/slowed.c" >src/lock.c
    echo '#define WASTE 0' >include/tuning.h
    commit
    echo '#define WASTE 20000' >include/tuning.h
    # A window lasts several time slices, so that BASE runs in it beside other load too.
    exits 1 ci_gate HEAD src/lock.c --cflags=-Iinclude --threads=1 --threshold=50% --duration=40ms --long=0 --output=../slow.csv
    says 'Verdict: regressed'
    [[ $(git status --short) == ' M include/tuning.h' && -z $(ls ../tmp) ]]
    exits 1 lockbench gate --from=../slow.csv --format=markdown
    [[ ${lines[0]} == '## Verdict: regressed '* ]]
    refuses 'two versions of lock.c' replay ../slow.csv --locks=src/lock.c --cflags=-Iinclude
}

@test "every way of naming a path in --cflags gives each side its own file" {
    only_unsanitized
    new_repository
    write_value old
    echo -Iinclude >flags
    commit
    write_value new
    ln -s "$PWD" ../link
    for flags in -Iinclude '-I ./src/../include' "-I\"$PWD/include\"" -I../link/include '-isystem include' \
        -iquoteinclude '-include include/value.h' value.c libvalue.a '-L . -lvalue' -Wl,-L.,-lvalue @flags; do
        exits 0 ci_gate HEAD src/lock.c --cflags="$flags"
        says '^old, new$'
    done
    cd src
    exits 0 ci_gate HEAD lock.c --cflags -I../include
    says '^old, new$'
}

@test "a path outside the repository is shared, and one that git does not know only on request" {
    new_repository
    commit
    write_value built
    cp -r include ../outside
    exits 0 ci_gate HEAD src/lock.c --cflags=-I../outside
    says '^built, built$'
    exits 2 ci_gate HEAD src/lock.c --cflags=libvalue.a
    warns 'libvalue.a is not in git'
    exits 0 ci_gate HEAD src/lock.c --cflags=libvalue.a --base-cflags=libvalue.a
    says '^built, built$'
}

@test "a source that the change added is left out of BASE" {
    new_repository
    echo '#define VALUE "old"' >src/value.h
    commit
    rm src/value.h
    write_value new
    commit
    exits 0 ci_gate HEAD~ src/lock.c --cflags=value.c
    says '^old, new$'
    warns 'BASE is built without it'
}

@test "a submodule is taken at the commit that the revision records" {
    new_repository
    git init -q ../library
    cp src/lock.c ../library
    (cd ../library && echo '#define VALUE "old"' >value.h && commit)
    git -c protocol.file.allow=always submodule -q add "$PWD/../library" vendor/library
    commit
    (cd vendor/library && echo '#define VALUE "new"' >value.h && commit)
    commit
    exits 0 ci_gate HEAD~ src/lock.c --cflags=-Ivendor/library
    says '^old, new$'
    exits 0 ci_gate HEAD~ vendor/library/lock.c
    says '^old, new$'
    git submodule -q deinit vendor/library
    rm -rf .git/modules
    exits 2 ci_gate HEAD~ src/lock.c --cflags=-Ivendor/library
    warns 'submodule vendor/library is not available'
}

@test "a lock that the revision lacks is an error, unless it may be new and is in git" {
    new_repository
    commit
    cp src/lock.c src/added.c
    exits 2 ci_gate HEAD src/added.c --may-be-new
    warns 'src/added.c is not in git'
    commit
    exits 2 ci_gate HEAD~ src/added.c
    warns 'src/added.c does not exist at HEAD~'
    exits 4 ci_gate HEAD~ src/added.c --may-be-new
    warns 'nothing was compared'
}

@test "git's own error is shown" {
    new_repository
    commit
    exits 2 ci_gate nowhere src/lock.c
    warns 'unknown revision'
    GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exits 2 ci_gate HEAD src/lock.c
    warns 'safe.directory'
}
