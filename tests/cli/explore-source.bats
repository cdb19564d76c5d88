#!/usr/bin/env bats
# `explore` on source as it ships, and what it refuses.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/fixtures/explore/helpers.bash
source "$ROOT/tests/fixtures/explore/helpers.bash"

# refused STATEMENT CAUSE: a lock that waits with this statement gets no verdict
refused() {
    sed "s/^#include <lockbench.h>/&\n#include <linux\/futex.h>\n#include <poll.h>\n#include <sys\/syscall.h>\n#include <unistd.h>/
        s/lb_futex_wait(.*/$1;/" "$FIXTURES/sleeper.c" >unseen.c
    exits 3 lockbench explore --locks=unseen.c
    says "not explorable: $2"
    [[ $output != *' ok'* ]]
}

@test "explore follows C++'s atomic wait and notify" {
    only_unsanitized
    only_broken_fails atomic-wait.cpp -std=c++20 'lost wake-up'
}

@test "a __sync builtin is a full barrier, and volatile polling gets a remark" {
    only_broken_fails styles.c -DFULL_BARRIERS 'lost wake-up'
    says 'remark: volatile accesses, such as the one at styles.c:[0-9]+, count as relaxed'
}

@test "explore follows __atomic builtins on a word and its halves" {
    only_broken_fails styles.c -DHALVES 'data race'
}

@test "explore follows thread-local variables, the heap and nanosleep" {
    only_broken_fails styles.c -DTHREAD_LOCAL 'with two locks|use after free'
}

@test "explore follows a raw futex call" {
    only_broken_fails styles.c -DRAW_FUTEX 'lost wake-up'
}

@test "explore models a mutex and a condition variable inside a lock, and says so" {
    only_broken_fails styles.c -DCONDITION 'broken exclusion'
    says "note: the C library's mutexes and condition variables are modelled"
}

@test "explore follows inline assembly under sequential consistency, and says so" {
    needs_x86
    only_broken_fails styles.c -DASSEMBLY 'broken exclusion'
    says 'note: the ordering of its inline assembly is not known'
    says 'remark: its plain .* races with its plain'
}

@test "a spin hint or a system call in assembly leaves weak memory on" {
    needs_x86
    explores 1 styles.c '-DRAW_FUTEX -DINLINE_SYSCALL -DBROKEN'
    says 'FAILED .*lost wake-up'
    [[ $output != *note:* ]]
    explores 1 styles.c '-DHALVES -DBROKEN -DSPIN_HINT'
    says 'FAILED +data race'
}

@test "a backoff of a billion empty rounds does not use up the budget" {
    needs_x86
    explores 0 styles.c -DBACKOFF --budget=60s
}

@test "explore sees into a second source file" {
    sed 's/atomic_store_explicit(.*/void clear(atomic_uint *); clear(\&sleeper->held);/' "$FIXTURES/sleeper.c" >first.c
    printf '#include <stdatomic.h>\nvoid clear(atomic_uint *word) { atomic_store_explicit(word, 0, ORDER); }\n' >second.c
    exits 1 lockbench explore --locks=first.c --cflags='second.c -DORDER=memory_order_relaxed'
    says 'store at second.c:2'
    exits 0 lockbench explore --locks=first.c --cflags='second.c -DORDER=memory_order_seq_cst' "${BRIEFLY[@]}"
}

@test "Concurrency Kit's locks get a verdict" {
    needs_x86
    echo '#include <ck_spinlock.h>' | cc -E - >/dev/null 2>&1 || skip "needs libck-dev"
    exits 0 lockbench explore --locks="$ROOT/locks/library/ck-mcs.c" "${BRIEFLY[@]}"
    explores 1 concurrency-kit.c -DSWLOCK
    says 'FAILED +broken exclusion'
    says 'ck_swlock.h:[0-9]+|ck_pr.h:[0-9]+'
    in_ci || return 0
    explores 0 concurrency-kit.c -DFAS
    explores 0 concurrency-kit.c -DPFLOCK
}

@test "what explore cannot see is refused by name, and never passed" {
    refused 'poll(NULL, 0, 1)' 'it calls poll, whose code is out of sight'
    refused 'syscall(SYS_futex, lock, FUTEX_LOCK_PI, 0, NULL)' 'it uses FUTEX_LOCK_PI'
    refused 'syscall(SYS_membarrier, 0, 0)' 'it makes the system call membarrier'
    refused '__asm__ volatile(".byte 0, 0, 0, 0")' 'it uses inline assembly'
    cc -shared -fPIC -I"$ROOT/locks" "$FIXTURES/sleeper.c" -o sleeper.so
    exits 3 lockbench explore --locks=./sleeper.so
    says 'not explorable: there is no source'
}
