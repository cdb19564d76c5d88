# Shared by the scripts that fit `simulate` to published measurements and test it against them.
# The published files are not part of lockbench; docs/simulate-accuracy.md says where they are.
# shellcheck source=scripts/measure/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"
locks=$root/scripts/measure/simulate-locks

# For each published test: the plug-in that does the same, its kind, whether costs may be fitted to
# it, and its flags. The tests and settings that are held out were chosen before their figures were
# read. No reader-writer lock is fitted, and no point with more threads than CPUs.
read -r -d '' TESTS <<'END' || true
swap_mutex              swap_mutex.c                 lock     fitted   --lines=0
ticket_spinlock         ticket_spinlock.c            lock     fitted   --lines=0
incdec_refcount         incdec_refcount.c            counter  fitted   --lines=0
cas_lockref             cas_lockref.c                cas      fitted   --lines=0
queued_spinlock         queued_spinlock.c            lock     held-out --lines=0
osq_lock                osq_lock.c                   lock     held-out --lines=0
jvm_objectmonitor       jvm_objectmonitor.c          sleeping fitted   --lines=0
cas_rw_lock             cas_rw_lock.c                readers  held-out --lines=0
tbb_spin_rw_mutex       tbb_spin_rw_mutex.c          readers  held-out --lines=0
atomic_add              counter_add.c:by=atomic      counter  fitted   --lines=0
cas_add                 counter_add.c:by=cas         cas      fitted   --lines=0
ticket_spin             ticket_spin.c:wait=pure      lock     fitted   --lines=1
yield_spin              flag_spin.c:wait=yield       lock     fitted   --lines=1
mutex3                  mutex3.c                     sleeping fitted   --lines=1
queued_fifo             queued_fifo.c                sleeping fitted   --lines=1
pure_spin               flag_spin.c:wait=pure        lock     held-out --lines=1
pause_spin              flag_spin.c:wait=pause       lock     held-out --lines=1
ticket_yield            ticket_spin.c:wait=yield     lock     held-out --lines=1
mutex_add               library_mutex.c              sleeping held-out --lines=1
ticket_blocking         ticket_blocking.c            sleeping held-out --lines=1
std_mutex               library_mutex.c              sleeping fitted   --lines=1
folly_microspin         small_spin_lock.c:kind=micro sleeping held-out --lines=1
folly_picospin          small_spin_lock.c:kind=pico  sleeping held-out --lines=1
folly_microlock         micro_lock.c                 sleeping held-out --lines=1
std_mutex_simple        library_mutex.c              sleeping held-out --lines=5
folly_microspin_simple  small_spin_lock.c:kind=micro sleeping held-out --lines=5
folly_picospin_simple   small_spin_lock.c:kind=pico  sleeping held-out --lines=5
folly_microlock_simple  micro_lock.c                 sleeping held-out --lines=5
pthrd_mutex_all_write   library_mutex.c              sleeping fitted   --layout=same
folly_rwspin_all_write  rw_spin_lock.c               readers  held-out --layout=same
folly_rwspin_10pct_write rw_spin_lock.c              readers  held-out --layout=same --reads=90%
folly_rwspin_1pct_write rw_spin_lock.c               readers  held-out --layout=same --reads=99%
folly_rwspin_reads      rw_spin_lock.c               readers  held-out --layout=same --reads=100%
END

# The readers below print a line for each measurement: the machine, its CPUs, the test, the section,
# the think time, the threads, and the nanoseconds for an operation over all threads.
read_lockhammer() {
    xz --decompress --force --stdout "$1" | awk -F', *' -v OFS='\t' '
        BEGIN {
            machine["x86-1"] = "chiplet-64\t64"; machine["x86-2"] = "one-socket-48\t48"
            machine["x86-3"] = "two-socket-88\t88"; machine["x86-4"] = "two-socket-40\t40"
        }
        { sub(/[.].*/, "", $8); sub(/.*lh_/, "", $9) }
        $8 in machine && $15 ~ /ns$/ && $17 ~ /ns$/ { print machine[$8], $9, $15 + 0, $17 + 0, $1, $5 }'
}

# read_downs FOLDER MACHINE
read_downs() {
    awk -F, -v OFS='\t' -v machine="$2" -v cpus="${2##*-}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        {
            test = $at["Implementation"]; gsub(/ /, "_", test)
            print machine, cpus, test, 0, 0, $at["Cores"], $at["Nanos/Op"] / $at["Cores"]
        }' "$1/$2.csv"
}

# shellcheck disable=SC2016 # This is awk.
FOLLY_AWK='
    function ns(time) { return time * (time ~ /us$/ ? 1e3 : time ~ /ms$/ ? 1e6 : 1) }
    function sharers(n) { return n >= 56 ? n : int(56 / int(56 / n) + 0.5) }
    { split($1, name, /[()]/) }
    /D-2191/ { exit }'

# The benchmark spreads 56 threads or more over several locks, and its time is for one thread. One of
# those locks is simulated. Its 1,100 rounds of work take what they took std::mutex on one thread.
read_small_locks() {
    awk -v OFS='\t' "$FOLLY_AWK"'
        /^StdMutexUncontended/ { uncontended = ns($2) }
        /^std_mutex\(1thread/ { round = (ns($2) - uncontended) / 1100 }
        name[2] ~ /thread$/ && (threads = sharers(name[2] + 0)) > 1 {
            print "broadwell-56", 56, name[1], name[1] ~ /simple/ ? 0 : int(100 * round),
                int(1000 * round), threads, ns($(NF - 1)) / threads
        }' "$1"
}

# Drawing whether to write takes the benchmark about 10 ns.
read_shared_mutex() {
    awk -v OFS='\t' "$FOLLY_AWK"'
        name[2] ~ /^[0-9]+thread/ {
            test = name[2]; sub(/^[0-9]+thread/, name[1], test); sub(/__/, "_", test)
            print "sandy-bridge-32", 32, test, 0, test ~ /write/ ? 10 : 0, name[2] + 0, ns($(NF - 1))
        }' "$1"
}

# read_published FOLDER: prints a JSON array with the median of each point's repeats. A point is
# `fitted` only if both its test and its setting may be used in fitting.
read_published() {
    {
        read_lockhammer "$1"/lockhammer*.csv.xz
        for machine in graviton2-16 graviton1-16 skylake-4; do read_downs "$1" "$machine"; done
        read_small_locks "$1/folly/small-locks-results.txt"
        read_shared_mutex "$1/folly/shared-mutex-results.txt"
    } | jq -Rn --arg tests "$TESTS" '
        def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
        ($tests | split("\n") | map([splits(" +")] | {key: .[0], value: .}) | from_entries) as $tests
        | [inputs | split("\t") | select($tests[.[2]])] | group_by(.[:6])
        | map(.[0] as [$machine, $cpus, $test, $cs, $think, $threads] | $tests[$test] as $about
            | ($machine | IN("broadwell-56", "sandy-bridge-32")) as $from_matrix
            | {$machine, $test, $from_matrix, cs: ($cs | tonumber), think: ($think | tonumber),
               threads: ($threads | tonumber), published: (map(.[6] | tonumber) | median),
               plug_in: $about[1], kind: $about[2], test_fitted: ($about[3] == "fitted"),
               flags: ($about[4:] + ["--placement=" + if $from_matrix then "unpinned" else "compact" end])}
            | .crowded = .threads > ($cpus | tonumber)
            | .setting_fitted = ($from_matrix or [.cs, .think] == [1000, 5000]
                                 or ([.cs, .think] == [0, 0] and $test != "jvm_objectmonitor"))
            | .fitted = (.test_fitted and .setting_fitted and (.crowded | not)))'
}

# machine_of FOLDER NAME: prints what --machine takes for it. folly's two machines are made from the
# latencies of the same or a like processor, and have no fitted costs.
machine_of() {
    local -A matrices=([broadwell-56]=dual-xeon-e5-2680v4 [sandy-bridge-32]=dual-xeon-e5-2690)
    if [[ -v matrices[$2] ]]; then
        "$lockbench" measure-machine "$2" --from="$1/core-to-core/${matrices[$2]}.csv" \
            --output="$work/$2.machine" --force 2>"$work/messages"
        echo "$work/$2.machine"
    elif [[ -f $root/scripts/measure/simulate-machines/$2.machine ]]; then
        echo "$root/scripts/measure/simulate-machines/$2.machine"
    else
        echo "$2"
    fi
}

# predict MACHINE POINTS: prints the points in that file, each with `predicted` nanoseconds per
# operation. They are all of one machine, for which MACHINE is a name or a file.
predict() {
    local sweep
    jq -r --arg locks "$locks" '
        group_by([.cs, .think, .flags, .crowded]) | map(group_by(.test) | group_by(map(.threads))[] | add)[]
        | .[0].flags + ["--cs=\(.[0].cs)", "--think=\(.[0].think)",
           "--threads=" + (map(.threads) | unique | join(",")),
           "--locks=" + (map("\(.test)=\($locks)/\(.plug_in)") | unique | join(","))] | @tsv' "$2" >"$work/sweeps"
    while IFS=$'\t' read -r -a sweep; do
        cells simulate --machine="$1" "${sweep[@]}" --reps=1
    done <"$work/sweeps" >"$work/cells"
    jq --slurpfile sweeps "$work/cells" '
        INDEX($sweeps[][]; [.lock, .cs_ns, .think_ns, .threads] | tojson) as $cells
        | map(.predicted = 1e9 / ([$cells[[.test, .cs, .think, .threads] | tojson].ops_per_s, 1] | max))' "$2"
}
