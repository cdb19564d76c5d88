#!/usr/bin/env bats
# The sites, locks and call stacks of a profile, and the waits that are not on a mutex.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load ../fixtures/program/build
load ../fixtures/profile/profile

setup_file() {
    build ../profile/names.c names -O2
    build ../profile/sleeps.c sleeps -O1
}

# ran PROGRAM SCENARIO: profiles it into p.csv and p.json
ran() {
    exits 0 lockbench profile --output=p.csv --force -- "$PROGRAMS/$1" "$2"
    lockbench report p.csv --format=json >p.json
}

# holds FILTER [JQ ARGUMENTS...]
holds() {
    jq -e "${@:2}" "$1" p.json >/dev/null || { lockbench report p.csv --all && return 1; }
}

@test "a wrapper is a function that returns with the lock held, whatever its name and size" {
    ran names wrappers
    line=$(grep -n 'the line of append' "$FIXTURES/../profile/names.c" | cut -d: -f1)
    site "append (names.c:$line)" '.acquisitions == 100 and .locks == 1'
    site stats_mutex_lock '.acquisitions == 200 and .locks == 1'
    holds '.sites | length == 2'
    ran names many-callers
    site append '.acquisitions == 13'
}

@test "each lock has its name, its process and its stacks, in the text, the file and JSON" {
    ran names locks
    warns 'mutex +names [0-9]+ +#1 +journal$'
    tells 'for journal: grab (names.c:'
    # shellcheck disable=SC2016 # these are jq's variables
    holds '(.locks | INDEX(.variable // "heap")) as $lock
        | ($lock | keys | map(sub("0x.*"; ""))) == ["heap", "journal", "shards+"]
        and $lock.heap.pid == $child and $lock.journal.pid != $child and $lock.journal.program == "names"
        and $lock.journal.wait_ns >= 4e7 and ([.locks[].wait_ns] | add) == .sites[0].wait_ns
        and ($lock.journal.stacks | map(.frames | map(sub(" .*"; "")) | join(";")) | sort)
            == ["checkpoint;append;obtain;grab", "commit;append;obtain;grab"]' --argjson child "$output"
    holds '.sites[0].variable == .locks[0].variable and .sites[0].process == "names \(.locks[0].pid)"'
    lockbench report p.csv --format=folded >folded
    [[ $(grep -cE '^(commit|checkpoint) [^;]+(;[^;]+){3} [0-9]+$' folded) == 2 && $(wc -l <folded) == 2 ]]
    holds ".sites[0].wait_ns == $(awk '{ sum += $NF } END { printf "%.0f", sum }' folded)"
    sed -E '2s/ns 1 1 /ns 1 99 /' p.csv >bad.csv
    refuses 'line 2: column stacks: ' report bad.csv
}

@test "the worst of many locks is named, and the time of the others keeps its stack" {
    ran names many-locks
    holds '.locks[0].variable | startswith("shards+0x")'
    holds '[.locks[] | select(.wait_ns >= 1e8)] | length > 0'
    holds '(.locks | length) <= 24 and ([.sites[0].stacks[] | select(.frames | length == 4).wait_ns] | add) > 0.99 * .sites[0].wait_ns'
}

@test "each of many locks counts once in each process" {
    ran names forked-locks
    site append '.acquisitions == 2700 and .locks == 600'
}

@test "a stack that ends in no return address does not crash the program" {
    ran names odd-stack
    site append '.acquisitions == 1'
}

@test "an older profile gives folded stacks too, whose frames stay whole" {
    {
        echo site,kind,acquisitions,contended,wait_ns,elapsed_ns,thread_time_ns,cpu_time_ns
        echo '"#a;b 12",mutex,9,1,500,1000,1000,1000'
        echo 'idle,mutex,9,0,0,1000,1000,1000'
    } >old.csv
    [[ $(lockbench report old.csv --format=folded) == '_a:b_12 500' ]]
    refuses 'only a profile has call stacks' report "$SAMPLE" --format=folded
}

@test "a lock of any other kind is a site of that kind, with the time that the program finds" {
    for way in condition semaphore futex own-futexes barrier; do
        ran sleeps $way
        kind=${way/own-futexes/futex}
        holds ".sites[0] | .kind == \"$kind\" and .sampled == \"no\" and (.site | startswith(\"hot_path \"))
            and .wait_ns > 0.5 * $output and .wait_ns <= $output"
    done
    refuses 'hot_path .* cannot be replayed: it waits on a barrier' --profile=p.csv
}

@test "waiting for work is no site, even if the workers wake each other" {
    for way in broadcasting-pool cascading-pool pipeline joining; do
        ran sleeps $way
        holds 'all(.sites[]; .kind == "mutex")'
    done
}

@test "semaphores and futexes answer as they do natively" {
    "$PROGRAMS/sleeps" answers
    ran sleeps answers
}
