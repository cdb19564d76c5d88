#!/usr/bin/env bats
# How code is built for the simulator: with each compiler, and within our own limits.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/explore/helpers.bash
source "$ROOT/tests/fixtures/explore/helpers.bash"

# program CODE FIXTURE CFLAGS [FLAGS...]: a few schedules of that program have this exit code
program() {
    exits "$1" lockbench explore --program="$FIXTURES/$2" --cflags="$3" --schedules=20 "${@:4}"
}

with_clang() {
    only_unsanitized
    command -v clang++ >/dev/null || skip "needs clang"
    export CC=clang CXX=clang++
}

# no_race_is_hidden ACCESS...: each of these races, and in CI each of the fixture's
no_race_is_hidden() {
    local accesses=("$@") access
    [[ -z ${CI:-} ]] || read -ra accesses < <(sed -n '/accesses\[\]/,/};/p' "$FIXTURES/hidden-races.c" |
        grep -Eo '[a-z_]+[,}]' | tr ',}\n' '   ' && echo)
    ((${#accesses[@]} >= $#))
    for access in "${accesses[@]}"; do
        [[ $access != *_argument && $access != returned_* || $(uname -m) == x86_64 ]] || continue
        program 1 hidden-races.c "-DACCESS=$access -O3 -fno-sanitize=thread"
        says 'data race on (data|never_read)'
    done
    program 0 hidden-races.c -DORDERED
}

# only_weak_swaps_fail FIXTURE SPELLING...
only_weak_swaps_fail() {
    for spelling in "${@:2}"; do
        exits 1 lockbench explore --program="$1" --cflags="-DWEAK=1 -DSPELLING=$spelling" --exhaustive
        says 'the assertion .swapped. fails'
        exits 0 lockbench explore --program="$1" --cflags="-DWEAK=0 -DSPELLING=$spelling" --exhaustive
    done
}

@test "the default compiler hides no racing access" {
    only_unsanitized
    no_race_is_hidden unused_value builtin_copy opted_out small_argument
}

@test "clang hides no racing access" {
    with_clang
    no_race_is_hidden unused_copy wide_vector without_sanitizer
}

@test "with clang a weak compare-and-swap can fail for no reason, and a strong one cannot" {
    with_clang
    cp "$FIXTURES/weak-swap.c" .
    only_weak_swaps_fail ./weak-swap.c standard ${CI:+builtin generic_builtin chosen_at_run_time}
    in_ci || return 0
    cp weak-swap.c weak-swap.cpp
    unset CC
    only_weak_swaps_fail ./weak-swap.cpp standard
}

@test "the NUL bytes in clang's comments on a constant do not cut its assembly short" {
    with_clang
    unset CC
    cat >real.cpp <<'END'
volatile double sink;
struct Guard { ~Guard() { sink = 0; } };
void (*volatile call)() = [] {};
int main() {
    Guard guard;
    double value = 1.0;
    call();
    value = sink * value + 3;
    call();
    sink = value;
}
END
    exits 0 lockbench explore --program=real.cpp --schedules=1
}

@test "a compare-and-swap is weak even if that is only known at run time" {
    only_unsanitized
    only_weak_swaps_fail "$FIXTURES/weak-swap.c" chosen_at_run_time
}

@test "a destructor races with a virtual call only once it changes the object's class" {
    only_unsanitized
    program 0 virtual.cpp ''
    program 1 virtual.cpp -DBROKEN
    says 'data race'
}

@test "a thread has the stack that it would have natively, and an overflow gets no verdict" {
    only_unsanitized
    ulimit -S -s 8192
    program 0 limits.c -DUSED=7000
    program 3 limits.c -DUSED=9000
    says 'not explorable: thread 1 overflows its stack of 8192 KiB'
    program 0 limits.c '-DUSED=20000 -DASKED=21000'
    program 3 limits.c '-DUSED=1000 -DASKED=64'
}

@test "the user's model of thread-local variables makes no difference" {
    needs_x86
    echo | cc -mtls-dialect=gnu2 -E - >/dev/null 2>&1 || skip "needs a compiler with TLS descriptors"
    program 0 limits.c '-mtls-dialect=gnu2 -ftls-model=local-exec -fno-pic -fvisibility=hidden'
}

# odd_paths_work: both the source and the temporary folder have every awkward character
odd_paths_work() {
    # shellcheck disable=SC2016 # the loader would expand it
    local folder=$PWD/'a,b c"d#e;f:g\h%i=$LIB@tpoff'\'é
    mkdir "$folder"
    cp "$FIXTURES/limits.c" "$FIXTURES/sleeper.c" "$folder"
    export TMPDIR=$folder
    exits 0 lockbench explore --program="$folder/limits.c" --schedules=2
    cd "$folder" || return
    exits 0 lockbench explore --locks=./sleeper.c --schedules=2 --threads=2
    [[ -z ${CI:-} ]] || exits 0 lockbench check --locks=./sleeper.c
    [[ $(echo *) == 'limits.c sleeper.c' ]]
}

@test "odd characters in TMPDIR and in the source's path are plain text to the default compiler" {
    odd_paths_work
}

@test "odd characters in TMPDIR and in the source's path are plain text to clang" {
    with_clang
    odd_paths_work
}

@test "when the simulator runs out of memory, the program is not blamed" {
    only_unsanitized
    ulimit -S -s 2000000 -v 1500000
    program 2 limits.c ''
    warns 'out of memory'
    [[ $output != *FAILED* ]]
}
