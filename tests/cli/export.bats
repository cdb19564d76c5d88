#!/usr/bin/env bats
# An exported header works in programs that know nothing of lockbench, or is refused.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
FIXTURES=$ROOT/tests/fixtures/export
WARNINGS=(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

# exports LOCK OPTIONS...: writes it.h
exports() {
    exits 0 lockbench export "$@" --prefix=it --output=it.h --force
}

# Builds ./user, and part.so in the language that the arguments give.
build_user() {
    cc "${WARNINGS[@]}" -D_GNU_SOURCE -I. "$FIXTURES/user.c" -o user -pthread -ldl
    "$@" "${WARNINGS[@]}" -I. -DPART -DDEBUG -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic \
        "$FIXTURES/user.c" -o part.so
}

runs_cleanly() {
    exits 0 timeout 300 "$@"
    [[ $output == "done" ]] || { echo "$output" && return 1; }
}

# runs CODE STATEMENTS: a program with two of `struct it` exits with that code
runs() {
    cc -I. -x c - -o statements -pthread <<<$'#include "it.h"\n'"int main(void) { struct it a, b; $2 }"
    exits "$1" ./statements
}

@test "nodes that migrate survive nested locks, threads that end, and a part in C++" {
    exports clh:hint=yield
    says 'Wrote clh:hint=yield to it.h. It has struct it, with it_init, it_destroy, it_lock'
    grep -q 'Craig, 1993' it.h
    build_user c++ -std=c++17 -x c++
    runs_cleanly ./user ./part.so
}

@test "shared objects that hide their symbols wait in one table" {
    only_unsanitized
    CXX=absent exports parking-lot:spin=0
    warns 'not tried as C\+\+'
    build_user cc -std=c11
    runs_cleanly ./user ./part.so
}

@test "a lock with room for two threads takes more, in turns" {
    only_unsanitized
    CXX=absent exports sharded-rw:hint=yield --threads=2
    says 'room for 2 threads'
    build_user cc -std=c11
    runs_cleanly ./user ./part.so
}

@test "barriers of two sizes take threads that change" {
    only_unsanitized
    CXX=absent exits 0 lockbench export dissemination:hint=yield --prefix=meeting --output=meeting.h
    cc -std=c11 "${WARNINGS[@]}" -I. "$FIXTURES/rounds.c" -o rounds -pthread
    runs_cleanly ./rounds
}

@test "a lock without nodes keeps its size, its parameters are constants, and it is a plug-in again" {
    only_unsanitized
    CXX=absent exports spin-then-park:spin=7
    grep -q '^static const int64_t it_budget_ = 7L;$' it.h
    cc -std=c11 -fsyntax-only -I. -x c - <<<$'#include "it.h"\nstatic_assert(sizeof(struct it) == 4, "");'
    "$FIXTURES/wrap.sh" it.h "$ROOT/locks/blocking/spin-then-park.c" >wrapped.c
    exits 0 lockbench explore --locks=./wrapped.c --schedule=1 --threads=2
}

@test "a plug-in of several files works without them, whatever macros the program has" {
    in_ci || skip "only in CI"
    cp -r "$FIXTURES/foreign" 'my lock'
    exports 'my lock/foreign.c:spins=7' --cflags="-I'my lock/include' 'my lock/waiting.c' -DPATIENCE=3"
    rm -r 'my lock'
    build_user clang++ -std=c++17 -x c++ -DPATIENCE=9 -DNDEBUG
    runs_cleanly ./user ./part.so
}

@test "a holder's try fails, and a call that would damage its node ends the program" {
    in_ci || skip "only in CI"
    exports mcs
    runs 0 'it_init(&a); it_lock(&a); return it_try_lock(&a);'
    runs 134 'it_init(&a); it_lock(&a); it_lock(&a);'
    warns 'it: a thread takes a lock that it already holds'
    runs 134 'it_init(&a); it_unlock(&a);'
    warns 'does not hold'
}

@test "a source that knows its threads gets fresh nodes, and one with static state is kept to its limits" {
    in_ci || skip "only in CI"
    exports "$FIXTURES/personal.c" --threads=8
    says 'Include it before any other header'
    build_user cc -std=c11 -D_GNU_SOURCE
    exits 0 ./user ./part.so
    says 'memory grows with threads'
    runs 134 'it_init(&a); it_lock(&a); for (pthread_t t;; usleep(1000)) pthread_create(&t, 0, (void *)it_lock, &a);'
    warns 'too many threads'
    sed 's/((struct barrier \*)barrier)->threads/all/; s/barrier->threads/all/; s/^struct barrier {/static unsigned all;\n&/' \
        "$ROOT/locks/examples/barrier.c" >static.c
    exports ./static.c
    runs 0 'return it_init(&a, 2) || it_init(&b, 3) != ENOTSUP || it_init(&b, 2);'
}

@test "what cannot be exported is refused with the reason, and no file is written" {
    refuses 'none cannot be exported: it is no lock' export none --output=it.h
    refuses 'use pthread_mutex_t in <pthread.h>, from the package libc6-dev' export pthread-mutex
    refuses 'declares a hazard: can livelock' export counter-barrier
    refuses "takes one lock .* 'ttas:hint=pause/yield' is 2" export ttas:hint=pause/yield
    refuses '--prefix is a letter' export ttas --prefix=my-lock
    refuses 'takes any number of threads' export ttas --threads=4
    refuses 'does not apply to a barrier' export tournament --threads=4
    refuses 'still points to a thread-local' export "$FIXTURES/unfit.c" --cflags=-DNODE_OF_THREAD --output=it.h
    [[ ! -e it.h ]]
    echo mine >it.h
    refuses 'it.h exists; --force replaces it' export ttas --output=it.h
    [[ $(<it.h) == mine ]]
}

@test "plug-ins that are wrong, or not C, are refused" {
    in_ci || skip "only in CI"
    refuses 'still points into a lock' export "$FIXTURES/unfit.c" --cflags=-DNODE_OF_LOCK
    refuses 'does not build as C\+\+17: .*in this line: .*_Generic' export "$FIXTURES/unfit.c" --cflags=-DONLY_C
    refuses 'it fails check: exclusion' export "$FIXTURES/unfit.c"
    refuses 'written in C\+\+' export "$ROOT/locks/examples/combining.cpp"
    cc -shared -fPIC -I"$ROOT/locks" "$ROOT/locks/examples/template.c" -o mine.so
    refuses 'has no source' export ./mine.so
    [[ $(uname -m) == aarch64 ]] || refuses 'does not support this machine' export ttas:hint=isb
}

@test "the whole catalogue is exported, meets in one file, and is verified as plug-ins" {
    in_ci || skip "only in CI"
    local source name
    for source in "$ROOT"/locks/*/*.c; do
        name=$(basename "$source" .c)
        if [[ $source == */examples/* ]] || grep -qE '^ \* Type: |\.hazard' "$source"; then continue; fi
        mkdir "$name"
        CXX=absent lockbench export "$name" --prefix=it --output="$name/it.h"
        "$FIXTURES/wrap.sh" "$name/it.h" "$source" >"$name/wrapped.c"
        sed -E "s/\bit(_|\b)/my_${name//-/_}\1/g" "$name/it.h" >>all.h
        echo "$name=./$name/wrapped.c" >>wrapped
    done
    (($(wc -l <wrapped) > 40))
    for compiler in 'gcc -std=c11 -x c' 'clang -std=c11 -x c' 'g++ -std=c++17 -x c++' 'clang++ -std=c++17 -x c++'; do
        $compiler "${WARNINGS[@]}" -O2 -fsyntax-only -I. - <<<'#include "all.h"'
    done
    # Real threads take seconds for each lock, so they get one of each way to seat threads.
    local shapes='clh|sharded-rw|queue-condition|hierarchical'
    exits 0 lockbench check --locks="$(grep -E "^($shapes)=" wrapped | paste -sd,)"
    [[ $output != *"not checked by ThreadSanitizer: it calls"* ]]
    exits 0 lockbench explore --locks="$(paste -sd, wrapped)" --schedules=200 --threads=3
}
