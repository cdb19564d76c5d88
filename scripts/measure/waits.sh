#!/bin/bash
# waits.sh [PART...]
# Measures whether `profile` finds each way of waiting. Without arguments it runs every part, in
# about two minutes. The second needs rustc and Debian's python3, default-jdk-headless,
# mariadb-server-core and mariadb-client.
#   timed      programs that time their own waits: run by profile, linked statically, and by --pid
#   real       the true bottleneck is first in programs that know nothing of lockbench
#   innocent   an idle pool and a program that waits for I/O get the all-clear
#   cost       the CPU time that sampling takes, beside 4 and 4,000 threads
# WAYS and REAL narrow the first two, and MILLISECONDS sets the length of a run (default 2000).
# shellcheck disable=SC2317 # the parts are called by name
# shellcheck source=scripts/measure/common.bash
source "$(dirname "$0")/common.bash"
sources=$root/scripts/measure/waits
length=${MILLISECONDS:-2000}
views=(preloaded static attached)

build_ways() {
    local flags=(-O2 -g -D_GNU_SOURCE -pthread "$root/tests/fixtures/profile/ways.c")
    [[ -e $work/ways ]] || { cc "${flags[@]}" -o "$work/ways" && cc "${flags[@]}" -static -o "$work/static"; }
}

# profile ARGUMENTS...: leaves the report in $work/json, and the program's output in $work/output
profile() {
    "$lockbench" profile --output="$work/profile.csv" --force "$@" >"$work/output" 2>"$work/messages" ||
        { cat "$work/messages" >&2 && return 2; }
    "$lockbench" report "$work/profile.csv" --format=json >"$work/json"
    if [[ ${VERBOSE:-} ]]; then cat "$work/messages"; fi
}

# view VIEW ARGUMENTS...: profiles the program of ways
view() {
    case $1 in
    preloaded) profile -- "$work/ways" "${@:2}" ;;
    static) profile -- "$work/static" "${@:2}" ;;
    attached)
        "$work/ways" "${@:2}" >"$work/own" &
        profile --pid=$! --duration=1min
        wait $!
        mv "$work/own" "$work/output"
        ;;
    esac
}

# first WHAT PATTERN: the verdict is `locks`, and the pattern matches the first site or its variable
first() {
    target "$1: first, at $(jq -r '.sites[0].site | split(" ")[0]' "$work/json")" \
        "$(jq --arg site "$2" 'if .verdict == "locks" and (.sites[0] | .site + .variable | test($site)) then 1 else 0 end' "$work/json")" \
        '' '. == 1'
}

# Where the release is seen, the function that waits is a wrapper, and its caller is the site.
timed() {
    local way each lost
    build_ways
    for way in ${WAYS:-mutex rwlock condition semaphore barrier futex stdio}; do
        for each in "${views[@]}"; do
            view "$each" "$way" "$length"
            lost=$(jq --arg site "wait_at_$way" '.sites[0] | if tostring | contains($site) then .wait_ns else 0 end' "$work/json")
            target "$way, $each: error of the first site" "100 * ($lost / $(<"$work/output") - 1)" % 'fabs <= 20'
        done
    done
}

# The server listens on a Unix socket alone. Eight clients update one row, and then ask for how many
# milliseconds it has itself seen them wait. Without its log's flushes, that row is the bottleneck.
mariadb_hot_row() {
    local socket=--socket=$work/mariadb.sock data=(--no-defaults --datadir="$work/data" --user="$(id -un)")
    mariadb-install-db "${data[@]}" --auth-root-authentication-method=normal >/dev/null
    printf '%s;\n' 'create database shop' 'create table shop.stock (id int primary key, n int)' \
        'insert into shop.stock values (1, 0)' >"$work/start.sql"
    cat >"$work/client" <<END
mariadb-slap --no-defaults $socket -uroot --create-schema=shop --concurrency=8 --number-of-queries=16000 --silent \\
    --delimiter=';' --query='begin; update stock set n = n + 1 where id = 1; select benchmark(2000, md5(n)) from stock; commit'
mariadb --no-defaults $socket -uroot -Nse "show status like 'Innodb_row_lock_time'" | cut -f2
END
    profile --ready="mariadb-admin --no-defaults $socket -uroot ping" --client="sh $work/client" \
        -- mariadbd "${data[@]}" "$socket" --skip-networking --init-file="$work/start.sql" --innodb-flush-log-at-trx-commit=0
    target 'MariaDB, one hot row: first site against its row lock time' \
        "100 * ($(jq '.sites[0].wait_ns' "$work/json") / 1e6 / $(<"$work/output") - 1)" % 'fabs <= 20'
}

real() {
    local program
    for program in ${REAL:-mariadb python java rust openmp malloc}; do
        case $program in
        mariadb) mariadb_hot_row && first 'MariaDB, one hot row' 'lock_wait|mariadbd' ;;
        python) profile -- python3 "$sources/gil.py" && first "Python's GIL" 'take_gil|_PyRuntime' ;;
        java)
            javac -d "$work" "$sources/Monitor.java"
            profile -- java -cp "$work" Monitor && first 'a Java monitor' 'ObjectMonitor::[Ee]nter|monitor_?enter'
            ;;
        rust)
            rustc -O -g "$sources/mutex.rs" -o "$work/mutex"
            profile -- "$work/mutex" && first "Rust's Mutex" add_to_total
            ;;
        openmp)
            cc -O2 -g -fopenmp "$sources/critical.c" -o "$work/critical"
            profile -- "$work/critical" && first 'an OpenMP critical section' add_to_total
            ;;
        malloc) build_ways && view preloaded malloc "$length" && first 'one malloc arena' wait_at_malloc ;;
        *) echo "$0: there is no program '$program'" >&2 && exit 2 ;;
        esac || missed=1
    done
}

innocent() {
    local way each
    build_ways
    for way in idle-pool io; do
        for each in "${views[@]}"; do
            view "$each" "$way" "$length"
            target "$way, $each: not-locks" "$(jq 'if .verdict == "not-locks" then 1 else 0 end' "$work/json")" '' '. == 1'
        done
    done
}

# With --pid, all of lockbench's CPU time is the sampler's. It looks more often at first.
cost() {
    local run program sampler early late
    build_ways
    for run in 'condition 4' 'idle-pool 4000'; do
        "$work/ways" "${run% *}" 60000 "${run#* }" >/dev/null &
        program=$!
        sleep 1
        "$lockbench" profile --pid="$program" --duration=1min --output="$work/profile.csv" --force 2>/dev/null &
        sampler=$!
        sleep 3 && read -r early _ <"/proc/$sampler/schedstat"
        sleep 12 && read -r late _ <"/proc/$sampler/schedstat"
        kill "$program"
        wait
        printf 'sampling %s threads: %d ms of CPU time in the first 3 s\n' "${run#* }" $((early / 1000000))
        target "sampling ${run#* } threads: share of one CPU after that" "100 * ($late - $early) / 12e9" % '. <= 3'
    done
}

(($#)) || set -- timed real innocent cost
for part; do
    case $part in
    timed | real | innocent | cost) "$part" ;;
    *) echo "$0: there is no part '$part'" >&2 && exit 2 ;;
    esac
done
finish
