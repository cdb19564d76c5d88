#!/usr/bin/env bats
# lockbench-mutex.h as a user gets it: installed, and without the rest of lockbench.
load helpers
load ../fixtures/program/build

@test "the installed header works alone, in strict C and in C++" {
    only_unsanitized
    install_into prefix
    mkdir alone
    cp prefix/include/lockbench-mutex.h alone
    flags=(-Ialone -O2 -pthread -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
    # A second file that includes the header and uses none of it must compile and link too.
    echo '#include <lockbench-mutex.h>' >unused.c
    for compiler in 'cc -std=c99' 'cc -std=gnu17' 'c++ -x c++ -std=c++11' 'c++ -x c++ -std=c++20'; do
        $compiler "${flags[@]}" "$FIXTURES/header-alone.c" unused.c -o program
        ./program
    done
}

@test "a free mutex is taken within milliseconds, after a missed wake-up and in a crowd of sleepers" {
    only_unsanitized
    cc -O2 -I"$ROOT/locks" "$ROOT/tests/fixtures/mutex-idle.c" -o program
    ./program
}
