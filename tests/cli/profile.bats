#!/usr/bin/env bats
# lockbench profile, on programs whose use of locks is known.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load ../fixtures/program/build
load ../fixtures/profile/profile

setup_file() {
    build known.c known -O2
    build mutexes.c mutexes -O1
    build conditions.c conditions -O1
    build ../profile/waits.c waits -O1
    build ../profile/named-library.c first.so -O1 -shared -fPIC -DNAME=first
    build ../profile/named-library.c other.so -O1 -shared -fPIC -DNAME=other
    build_early
}

line_of() {
    grep -n "the line of $1" "$FIXTURES/$2" | cut -d: -f1
}

@test "every kind of lock is counted exactly, at its function, file and line" {
    profiled 0 kinds
    site "take_mutex (known.c:$(line_of take_mutex known.c))" \
        '.kind == "mutex" and .acquisitions == 60000 and .locks == 8 and .threads == 3'
    site take_rwlock '.kind == "rwlock" and .acquisitions == 12000 and .read_share == 0.75'
    site take_spinlock '.kind == "spinlock" and .acquisitions == 900 and .swappable == "no"'
    site take_c11 '.kind == "mutex" and .acquisitions == 1500 and .swappable == "yes"'
}

@test "a C++ site is the caller, and not the library's wrapper, however it was built" {
    only_unsanitized
    builds=('c++ -O0')
    if in_ci; then builds+=('c++ -O2' 'c++ -O2 -flto' 'c++ -O2 -gsplit-dwarf'); fi
    if in_ci && command -v clang++; then builds+=('clang++ -O2 -gsplit-dwarf'); fi
    for compiler in "${builds[@]}"; do
        $compiler -std=c++17 -g -pthread "$FIXTURES/standard.cpp" -o "$PROGRAMS/standard"
        exits 0 lockbench profile --output=p.csv --force -- "$PROGRAMS/standard"
        site "deposit (standard.cpp:$(line_of deposit standard.cpp))" '.acquisitions == 300'
        site look_up '.kind == "rwlock" and .acquisitions == 200 and .read_share == 1'
        site await_total '.acquisitions == 1'
        site transfer '.locks == 2'
        site "(standard.cpp:$(line_of 'the lambda' standard.cpp))" '.site | startswith("main::")'
    done
}

@test "two calls of a program's own wrapper are two sites, also at a fixed address" {
    build known.c fixed -O1 -fno-pie -no-pie
    for program in known fixed; do
        exits 0 lockbench profile --output=p.csv --force -- "$PROGRAMS/$program" wrapped
        [[ $(fields p.csv site acquisitions | sed 's/:[0-9]*//' | xargs) == 'call_wrapper (known.c) 300 call_wrapper (known.c) 100' ]]
    done
}

@test "a stripped program's site is a module and an offset that addr2line understands" {
    strip -o stripped "$PROGRAMS/known"
    exits 0 lockbench profile --output=p.csv -- ./stripped quit
    site stripped+0x '.acquisitions == 1000 and .function == null'
    addr2line -e "$PROGRAMS/known" "$(jq -r '.sites[0].offset' p.json)" |
        grep -q "known.c:$(line_of take_mutex known.c)"
}

@test "a wait is charged to the waiter, names the holder, and leads to a swap command" {
    profiled 0 keep-waiting
    site take_mutex '.contended == 1 and .wait_ns >= 2e8 and (.held_by | startswith("100% keep_waiting"))'
    verdict locks
    site keep_waiting '.wait_ns == 0 and .hold_p50_ns >= 1.98e8'
    [[ $(fields p.csv kind acquisitions | wc -l) == 2 && $(sed -n 2p p.csv) == '"take_mutex'* ]]
    [[ ${stderr##*$'\n'} == *" swap --locks="*" -- $PROGRAMS/known keep-waiting" ]]
}

@test "a wait that never ends is counted" {
    profiled 137 keep-waiting 1
    site take_mutex '.acquisitions == 0 and .failed == 1 and .wait_ns >= 2e8'
}

@test "sleeping on a condition is neither holding nor contention" {
    profiled 0 condition
    site wait_on_condition '.acquisitions == 9 and .wait_ns == 0 and .hold_p50_ns < 1e7'
    waited 0 retake free
    site await_ready '.acquisitions == 3'
    [[ $(jq '[.sites[].wait_ns] | add' p.json) -lt 150000000 ]]
}

@test "taking the mutex back after a condition wait is contention" {
    waited 0 retake broadcast
    site await_ready '.acquisitions == 3 and .retakes == 3 and .wait_ns >= 2.9e8'
    verdict locks
}

@test "a command that fails or goes into the background gets no all-clear" {
    waited 3 compute fail
    tells 'did not succeed (exit code 3)'
    verdict unknown
    waited 0 compute background
    tells 'left processes running, whose work is missing'
    verdict unknown
}

@test "a lock that cannot be seen gets no all-clear" {
    for lock in malloc stdio semaphore gate polling; do
        MALLOC_ARENA_MAX=1 waited 0 hidden "$lock"
        verdict 'unknown|locks'
        [[ ${stderr//$'\n'/ } != *'not the problem'* ]]
    done
    tells 'is unexplained'
}

@test "every kind of lock answers as it does natively" {
    native=$("$PROGRAMS/waits" results)
    exits 0 timeout 60 "$LOCKBENCH" profile --output=p.csv -- "$PROGRAMS/waits" results
    [[ $output == "$native" && $native == *' 130 131 131 131'* ]]
}

@test "a program in a seccomp sandbox runs, and its sites have their names" {
    cp "$PROGRAMS/first.so" .
    waited 0 sandbox
    site 'take (waits.c' '.acquisitions == 1'
    site 'first (named-library.c' '.acquisitions == 2'
}

@test "a lock that processes share is one lock, at whatever address" {
    waited 0 shared
    site 'take (waits.c' '.locks == 30'
    jq -e '[.sites[] | select(.function == "take_shared") | [.locks, .effective_locks]] == [[1, 1], [1, 1], [1, 1]]' p.json
}

@test "a plug-in is not blamed for the one that takes its place" {
    cp "$PROGRAMS"/{first,other}.so .
    waited 0 reload
    site 'first (' '.acquisitions == 4'
    site 'other (' '.acquisitions == 6'
}

@test "thousands of threads at once are all counted" {
    waited 0 crowd
    site 'take (waits.c' '.acquisitions == 4500 and .unrecorded == 0'
}

@test "no debuginfod server is asked, and the program still has the variable" {
    build ../profile/listener.c listener
    strip -o stripped "$PROGRAMS/known"
    HOME=$PWD exits 0 "$PROGRAMS/listener" "$LOCKBENCH" profile --output=p.csv -- sh -c './stripped quit; printenv DEBUGINFOD_URLS'
    says '^http://127.0.0.1:'
    site stripped+0x '.acquisitions == 1000'
}

# shown FILE OPTIONS...: all that report and plot make of the file
shown() {
    for format in table csv json markdown html; do lockbench report "$@" --format=$format; done
    lockbench plot "$@" >/dev/null
    cat "${1%.csv}"-plots/*.svg
}

@test "arguments stay out of profiles and reports, old ones too, unless they are asked for" {
    command=(env PASSWORD=hunter2 "$PROGRAMS/known" keep-waiting)
    exits 0 lockbench profile --output=new.csv -- "${command[@]}"
    [[ $stderr != *hunter2* && $stderr == *'-- env ARGUMENTS...' && $(<new.csv) != *hunter2* ]]
    exits 0 lockbench profile --output=whole.csv --record-command -- "${command[@]}"
    [[ $(lockbench report whole.csv) == *"swap --locks="*" -- ${command[*]}" ]]
    split_rows whole.csv -v OFS=, '{ NF = 38; print }' >old.csv
    shown old.csv >all
    [[ $(<all) != *hunter2* && $(<all) == *"$(fields new.csv command | head -1 | tr -d '"')"* ]]
    [[ $(lockbench report old.csv --record-command --format=csv) == *"${command[*]}"* ]]
}

@test "an old swap's arguments are not shown either, and it still matches a new one" {
    command=(env PASSWORD=hunter2 "$PROGRAMS/known" quit)
    run lockbench swap --locks=ttas --reps=2 --output=new.csv -- "${command[@]}"
    run lockbench swap --locks=ttas --reps=2 --output=whole.csv --record-command -- "${command[@]}"
    edited command_recorded '""' whole.csv >old.csv
    run lockbench compare old.csv new.csv
    says 'command env \[arguments'
    [[ $output$(shown old.csv) != *hunter2* ]]
    [[ $(lockbench report old.csv --record-command) == *hunter2* && $(lockbench report whole.csv) == *hunter2* ]]
}

@test "an earlier profile outlasts a command that fails, and a write that fails" {
    profiled 0 kinds
    cp p.csv good.csv
    exits 1 lockbench profile --output=p.csv --force -- false
    tells 'p.csv was left as it was'
    cmp p.csv good.csv
    # The limit comes once the run is under way, since it would also refuse the shared memory.
    # shellcheck disable=SC2016
    exits 2 bash -c 'exec "$0" profile --output=p.csv --force -- sh -c "prlimit --pid $$ --fsize=1000; $1 kinds"' \
        "$LOCKBENCH" "$PROGRAMS/known"
    cmp p.csv good.csv
    [[ -z $(find . -name 'profile-*') ]]
    profiled 5 quit 5
    profiled 6 quit 6
    cmp p.csv.1 good.csv
    [[ $(fields p.csv.2 exit_code) == 5 && $(fields p.csv exit_code) == 6 ]]
    chmod 640 p.csv
    ln -s p.csv link.csv
    exits 0 lockbench profile --output=link.csv --force -- "$PROGRAMS/known" quit
    [[ -L link.csv && $(fields p.csv exit_code) == 0 && $(stat -c %a p.csv) == 640 && ! -e p.csv.3 ]]
}

@test "streams, arguments, other preloaded libraries and the exit code pass through" {
    # shellcheck disable=SC2016
    exits 7 lockbench profile --output=p.csv -- sh -c 'cat; echo "$1" >&2; exit 7' sh '--a b' <<<input
    [[ $output == input && $stderr == '--a b'$'\n'* ]]
    LD_PRELOAD=libm.so.6 ASAN_OPTIONS=verify_asan_link_order=0 exits 0 lockbench profile -- printenv LD_PRELOAD
    says ':libm.so.6$'
}

@test "the profile survives a crash, _exit, and fork and exec" {
    profiled 139 crash
    site take_mutex '.acquisitions == 1000'
    profiled 5 quit 5
    site take_mutex '.acquisitions == 1000'
    profiled 0 fork-and-exec
    site take_mutex '.acquisitions == 4000 and .processes == 3'
}

@test "memory stays small with two million mutexes, and with thousands of threads in turn" {
    profiled 0 many-mutexes 2097152
    ((output < 20))
    site take_mutex '.acquisitions == 2097152 and .locks > 1.9e6 and .locks < 2.3e6'
    profiled 0 many-threads 4500
    ((output < 20))
    site take_mutex '.acquisitions == 4500 and .unrecorded == 0 and .all_threads == 4500'
}

@test "programs behave as before, even when they lock in constructors and in malloc" {
    for program in mutexes conditions early own-malloc; do
        exits 0 lockbench profile --output=p.csv --force -- "$PROGRAMS/$program"
    done
    site 'count (early.c' '.acquisitions == 1200'
}

@test "a program whose locks cannot be seen is told so, and not that it has no problem" {
    build known.c static -O1 -static
    exits 3 lockbench profile --output=p.csv -- "$PROGRAMS/static" quit 3
    warns 'statically linked'
    exits 0 lockbench profile --output=q.csv -- true
    warns 'made no call of a pthread or C11 lock'
    exits 2 lockbench report q.csv
    warns 'holds no lock site'
}

@test "nothing is run or lost when the command or the file is wrong" {
    refuses 'usage: lockbench profile -- COMMAND' profile
    refuses 'cannot run no-such-program: No such file' profile --output=p.csv -- no-such-program
    [[ ! -e p.csv ]]
    echo precious >p.csv
    refuses 'p.csv exists' profile --output=p.csv -- touch ran
    refuses 'cannot run' profile --output=p.csv --force -- no-such-program
    refuses 'cannot write' profile --output=no/p.csv -- touch ran
    [[ ! -e ran && $(<p.csv) == precious ]]
}

@test "report and plot take a profile, also after a spreadsheet has saved it" {
    profiled 0 kinds
    lockbench report p.csv --format=csv | cmp - p.csv
    lockbench report p.csv --format=html | grep -q '<img alt="Time lost'
    exits 0 lockbench plot p.csv
    xmllint --noout p-plots/sites.svg
    grep -q take_rwlock p-plots/sites.svg
    { printf '\xef\xbb\xbfMy profile\r\n' && head -1 p.csv && tail -n +2 p.csv | tac; } |
        sed -E 's/,/;/g; s/;([0-9]+)\.([0-9]+);/;\1,\2;/g; s/([^\r])$/\1\r/' >saved.csv
    lockbench report saved.csv --format=csv | cmp - p.csv
    sed '2s/,mutex,\|,rwlock,\|,spinlock,/&many/' p.csv >bad.csv
    exits 2 lockbench report bad.csv
    warns "line 2: column acquisitions: 'many[0-9]+' is not a number"
    awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "profile_format") column = i }
        { print } END { for (i = 1; i <= NF; i++) $i = ""; $1 = "Total"; $column = NR - 1; print }' p.csv >summed.csv
    exits 2 lockbench report summed.csv
    warns 'remove it if it holds totals'
    exits 2 lockbench report p.csv "$SAMPLE"
    warns 'cannot be combined'
}

# site_row NAME WAIT READS LOCKS SHORT LONG GAP: one hold in 16 is long
site_row() {
    local holds gaps
    holds=$({ seq 240 | sed "s/.*/$5/" && seq 16 | sed "s/.*/$6/"; } | xargs)
    gaps=$(seq 256 | sed "s/.*/$7/" | xargs)
    echo "$1,mutex,run-1,50,1000,100,$2,1000000,2000000,2000000,1,$3,$4,$holds,$gaps"
}

# The worst site's mean hold is 2 µs, and the other's is 500 ns.
write_profile() {
    echo site,kind,run_id,wait_p99_ns,acquisitions,contended,wait_ns,elapsed_ns,thread_time_ns,cpu_time_ns,profile_format,read_share,effective_locks,hold_quantiles_ns,gap_quantiles_ns
    site_row get 100 0.75 8 500 500 300
    site_row put 900 0 1 1000 17000 100
}

SETTINGS='map([.cs_ns, .think_ns, .read_share, .lock_count, .lengths]) | unique'

@test "a sweep takes its settings from a real profile's site" {
    profiled 0 kinds
    exits 0 lockbench --profile=p.csv --site=take_rwlock --locks=rw-spin --threads=1,5 --reps=1 --duration=5ms --output=a.csv
    warns 'profiled site: take_rwlock'
    cells a.csv 'map(.threads) == [1, 5] and all(.status == "ok" and .read_share == 0.75 and .lock_count == 1)'
    exits 0 lockbench --profile=p.csv --site=take_mutex --locks=ttas --threads=1 --reps=1 --duration=5ms --output=b.csv
    cells b.csv '.[0] | .read_share == 0 and .lock_count > 4 and .lock_count <= 8'
}

@test "the worst site is the default, a flag overrides it, and replay needs the same site again" {
    write_profile >p.csv
    exits 0 lockbench --profile=p.csv --locks=ttas --threads=1 --reps=1 --duration=5ms --output=a.csv
    cells a.csv "$SETTINGS"' == [[2000, 100, 0, 1, "profile"]]'
    exits 0 lockbench --profile=p.csv --site=2 --think=1us --locks=ttas --threads=1 --reps=1 --duration=5ms --output=b.csv
    cells b.csv "$SETTINGS"' == [[500, 1000, 0.75, 8, "profile"]]'
    refuses 'measured with a profile; name that one' replay b.csv
    refuses 'measured with another profile' replay b.csv --profile=p.csv
    refuses 'leave --profile out' replay "$SAMPLE" --profile=p.csv
    exits 0 lockbench replay b.csv --profile=p.csv --site=get --output=c.csv
    [[ $(fields b.csv profile_hash) == fnv-* && $(fields c.csv profile_hash think_ns) == "$(fields b.csv profile_hash think_ns)" ]]
}

@test "a profile's rare long holds are replayed, and not only their mean" {
    only_unsanitized
    write_profile >p.csv
    exits 0 lockbench simulate --machine=graviton2-16 --profile=p.csv --lengths=fixed,profile --locks=ticket \
        --threads=2 --reps=1 --seed=1 --duration=2ms --output=a.csv
    cells a.csv 'INDEX(.lengths) | .fixed.wait_p99_ns < 3000 and .profile.wait_p99_ns > 16000 and .profile.wait_p50_ns < 1500'
}

@test "gate and choose measure a profile's site" {
    write_profile >p.csv
    run lockbench gate futex-mutex futex-mutex --profile=p.csv --site=get \
        --threads=1 --duration=2ms --long=0 --budget=2s --output=a.csv
    ((status != 2))
    cells a.csv "$SETTINGS"' == [[500, 300, 0.75, 8, "profile"]]'
    run lockbench choose --profile=p.csv --site=get --locks=pthread-mutex --threads=1 --duration=2ms --budget=10min --output=b.csv
    ((status == 0 || status == 3)) # On a busy machine, choose cannot tell.
    cells b.csv "map(select(.stage == \"final\")) | $SETTINGS"' == [[500, 300, 0.75, 8, "profile"]]'
}

@test "a profile or a site that cannot be replayed is refused" {
    write_profile >p.csv
    refuses '--site does nothing without --profile' --site=get
    refuses '--lengths=profile needs --profile' --lengths=profile
    refuses 'does not apply to the reduce workload' --profile=p.csv --workload=reduce
    refuses "no site has 'erase' in its name; there are 1: put and 2: get" choose --profile=p.csv --site=erase
    refuses 'is not a profile' gate ttas ttas --profile="$SAMPLE"
    sed 's/ 17000,/ 5,/' p.csv >bad.csv
    refuses 'hold_quantiles_ns is not 256 whole numbers in rising order' --profile=bad.csv
}
