#!/usr/bin/env bats
# A sweep: its options, its trials and their notes.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "a sweep writes a row per trial to a new file, and report prints its table again" {
    exits 0 lockbench --locks=Atomic_Flag,pthread-mutex,none --threads=1,2 --cs=100ns,1us --reps=2 --duration=5ms --all
    warns 'Plan: 12 cells'
    says '^Results: results/run-.*\.csv'
    says 'none .*the floor'
    [[ $(fields results/*.csv lock threads cs_ns rep status | sort -u | grep -c ' ok$') == 24 ]]
    [[ $output == "$(lockbench report results/*.csv --all)"$'\n\nResults:'* ]]
}

@test "the measures of a row agree with each other" {
    lockbench --locks=pthread-mutex --threads=1 --cs=10us --think=10us --reps=1 --duration=200ms --output=a.csv
    cells a.csv '.[0] | (.ops_per_s * .elapsed_ns / 1e9 / .ops - 1 | fabs) < 1e-4 and .elapsed_ns >= .window_ns and
        .ops == .thread_ops_min and .jain == 1 and .handoff_share < 0.01 and .wait_p50_ns <= .wait_max_ns and
        .cpu_ns_per_op * .ops <= 1.05 * .elapsed_ns and .cpu_ns_per_op > 5000'
}

@test "with --output=- stdout holds the rows and nothing else" {
    lockbench --locks=ticket --threads=1 "${QUICK[@]}" --output=- >a.csv
    [[ $(wc -l <a.csv) == 2 ]]
    cells a.csv 'length == 1'
}

@test "the seed fixes the order of the trials, and each pass has every cell" {
    for name in a b c; do
        lockbench --threads=1 --cs=0,1 --reps=2 --duration=1ms --seed="$([[ $name == c ]] && echo 8 || echo 7)" --output=$name.csv
    done
    [[ $(fields a.csv lock cs_ns) == "$(fields b.csv lock cs_ns)" ]]
    [[ $(fields a.csv lock cs_ns) != "$(fields c.csv lock cs_ns)" ]]
    [[ $(fields a.csv lock cs_ns | head -12 | sort -u | wc -l) == 12 ]]
}

@test "one pass names no winner" {
    exits 0 lockbench --locks=ticket,ttas --threads=1 "${QUICK[@]}"
    says 'names no winner'
}

@test "bad flags are refused with the cause before any measuring" {
    refuses "unknown lock 'tiket'; did you mean 'ticket'" --locks=tiket
    refuses 'outside the limits, 1 to 4096' --threads=0
    refuses 'backwards' --threads=8-1
    refuses 'outside the limits' --threads=1-99999999999
    refuses "'5parsecs' is not a time" --cs=5parsecs
    refuses 'cannot write /no/such/a.csv' --output=/no/such/a.csv
    refuses 'the limit is 100000' --threads=1-4096 --locks=all
    refuses 'the limit is 2000000' --threads=1-1000 --reps=1000
    refuses 'needs a unit' --duration=50
    refuses "did you mean '--threads'" --thread=2
    refuses 'given twice' --locks=ticket --locks=mcs
    refuses "did you mean 'report'" reprot
    refuses 'does not apply to run' --soak=1s
    refuses 'does not apply to the reduce workload' --workload=reduce --cs=1us
    refuses 'does nothing without --lock-count' --zipf=1
    refuses 'belongs to --workload=refcount' --locks=c11 --workload=mutex
    refuses 'not a counting semaphore' --workload=handoff --locks=ticket
    refuses '32 or 64' --workload=refcount --bits=48
    refuses 'does not fit the roles' --roles=a:threads=1,b:threads=1 --threads=3
    refuses 'outside the affinity mask' --placement=8000
    refuses 'one of pause, yield, isb' --locks=ttas:hint=nap
    refuses 'two contenders have the label' --locks=a=ticket,a=mcs
}

@test "an existing file needs --force" {
    echo precious >a.csv
    refuses '--force' --output=a.csv
    refuses 'header' --output=a.csv --resume
    [[ $(<a.csv) == precious ]]
    lockbench --locks=ticket --threads=1 "${QUICK[@]}" --output=a.csv --force
    cells a.csv 'length == 1'
}

@test "a lock that breaks, hangs or crashes gets no score, and the sweep goes on" {
    exits 1 lockbench --locks="ticket,$UNRULY:fault=overlap/crash/exit/hang/spin/straggler/bad-init" \
        --threads=2 --cs=20us --think=0 --stall=1ms --stall-every=10 --reps=1 --duration=100ms --output=a.csv
    cells a.csv 'map({(.lock | sub("unruly.fault-"; "")): .status}) | add == {ticket: "ok", overlap: "violation",
        crash: "crashed", exit: "crashed", hang: "stalled", spin: "stalled", straggler: "stalled", "bad-init": "crashed"}'
    cells a.csv 'map(select(.status != "ok") | .ops_per_s // .ops // .wait_max_ns) | all(. == null)'
}

@test "a slow lock is not a stall, and its row says that it rests on few operations" {
    exits 0 lockbench --locks="$UNRULY:fault=slow" --threads=2 --cs=100 --reps=1 --duration=1ms --output=a.csv
    cells a.csv '.[0] | .status == "ok" and (.notes | test("few-ops")) and .wait_p99_ns == null and .jain == null'
}

@test "on one CPU a ticket lock collapses, and its open waits are lower bounds" {
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    exits 0 taskset -c "$cpu" "$LOCKBENCH" --locks=ticket,pthread-mutex --threads=32 --cs=10us --think=0 --reps=1 --duration=20ms --output=a.csv
    cells a.csv 'all(.cpus == 1 and .window_ns == 2e7) and (.[1] | .ops < 500 and (.notes | test("open-")))'
    says '≥'
}

@test "the default window stretches with the threads" {
    exits 0 lockbench --threads=1x,32x --dry-run
    says 'window: 50 ms, 448 ms'
    [[ ! -e results ]]
}

@test "4,096 threads run" {
    only_unsanitized
    (($(ulimit -u | sed 's/unlimited/99999/') > 9000)) || skip "too few processes allowed"
    run lockbench --locks=pthread-mutex --threads=4096 --cs=20us --reps=1 --duration=10ms --output=a.csv
    [[ $output != *'cannot create thread'* ]] || skip "the machine allows fewer threads"
    cells a.csv '.[0].status == "ok"'
}

@test "a thread that cannot be created is an error, not a score" {
    only_unsanitized
    exits 2 prlimit --as=400000000 "$LOCKBENCH" --locks=pthread-mutex --threads=4096 "${QUICK[@]}" --output=a.csv
    warns 'cannot create thread'
    [[ $(wc -l <a.csv) == 1 ]]
}

@test "a full disk is an error, and leaves only whole rows" {
    exits 2 lockbench --locks=ticket --threads=1 "${QUICK[@]}" --output=/dev/full
    warns 'No space left'
    exits 2 prlimit --fsize=3000 "$LOCKBENCH" --locks=ticket --threads=1 --reps=50 --duration=1ms --output=a.csv
    warns 'cannot write a.csv'
    [[ $(tail -c1 a.csv) == '' ]]
    cells a.csv 'length > 0'
}

has_rows() {
    [[ -f $1 && $(wc -l <"$1") -gt $2 ]]
}

nothing_runs() {
    ! pgrep -f -- "--output=$PWD/" >/dev/null
}

@test "after any signal the file is valid, no process is left, and --resume completes it" {
    flags=("--locks=ticket,$UNRULY" "--threads=1,2" --cs=100 --reps=20 --duration=10ms)
    for signal in INT:130 TERM:143 KILL:137; do
        rows=$( (cat a.csv || true) | wc -l)
        "$LOCKBENCH" "${flags[@]}" --output="$PWD/a.csv" --resume 3>&- &
        eventually has_rows a.csv $((rows + 2))
        kill -"${signal%:*}" $!
        wait $! && code=0 || code=$?
        [[ $code == "${signal#*:}" ]]
        eventually nothing_runs
        cells a.csv 'all(.status == "ok")'
    done
    truncate -s -9 a.csv
    exits 0 lockbench "${flags[@]}" --output=a.csv --resume
    [[ $(fields a.csv lock threads rep | sort -u | wc -l) == 80 && $(wc -l <a.csv) == 81 ]]
    [[ $(fields a.csv seed run_id | sort -u | wc -l) == 1 ]]
    [[ -z $(ls tmp) ]]
}

@test "--resume finds the newest file of its plan, and refuses another plan or seed" {
    lockbench --locks=ticket --threads=1 --cs=1 --reps=3 --duration=1ms --seed=1
    sed -i '$d' results/*.csv
    exits 2 lockbench --locks=mcs --threads=1 --cs=1 --duration=1ms --resume --output="$(echo results/*.csv)"
    warns 'another plan'
    exits 2 lockbench --locks=ticket --threads=1 --cs=1 --duration=1ms --seed=2 --resume
    warns 'its seed is 1'
    exits 0 lockbench --locks=ticket --threads=1 --cs=1 --duration=1ms --resume
    cells results/*.csv '.[0].trials == 3'
}

@test "a trial that was suspended is run again" {
    "$LOCKBENCH" --locks=pthread-mutex --threads=1 --cs=100 --reps=1 --duration=500ms --output=a.csv 3>&- &
    eventually pgrep -P $!
    child=$(pgrep -P $!)
    kill -STOP $! "$child"
    sleep 3
    kill -CONT $! "$child"
    wait $!
    cells a.csv '.[0] | .status == "ok" and .elapsed_ns < 2.9e9'
}

@test "an option that would do nothing is refused, and a length that no role uses is not swept" {
    refuses 'every role has its own' --roles=a:cs=1us --cs=100ns,10us
    refuses 'every role has its own' --roles=a:mode=read,b:mode=write --reads=50%
    refuses 'plug-ins given as source' --locks=ticket --cflags=-O3
    refuses 'opens no file' --resume --dry-run
    exits 0 lockbench --locks=ttas --threads=1 --roles=a:cs=1us --reps=1 --duration=5ms --resume --output=a.csv
    warns 'starts afresh'
    [[ $(fields a.csv cs_ns) == 0 ]]
}

@test "a lock that hangs half its threads is stalled, however crowded the CPUs are" {
    exits 1 lockbench --locks="$UNRULY:fault=half-hang" --threads=8x --cs=100 --reps=1 --duration=100ms --output=a.csv
    cells a.csv '.[0].status == "stalled"'
}

@test "CPU per operation counts a thread that the lock starts" {
    exits 0 lockbench --locks="$UNRULY:fault=none/helper" --threads=1 --cs=0 --stall=1ms --stall-every=1 --reps=1 \
        --duration=200ms --output=a.csv
    cells a.csv '.[0].cpu_ns_per_op > 3 * .[1].cpu_ns_per_op'
}

@test "the default window holds enough long operations, and a given one that does not gets a warning" {
    exits 0 lockbench --locks=ttas --threads=1 --cs=26ms,1s --reps=1 --dry-run
    says 'window: 3 s, 20 s'
    [[ -z $stderr ]]
    # Long sections may share one window, if the host's clock is quick. Short ones always get two.
    exits 0 lockbench --locks=ttas --threads=1 --cs=0 --think=26ms,1s --reps=1 --dry-run
    says 'window: 3 s, 20 s'
    says 'about 47 s'
    exits 0 lockbench --locks=ttas --threads=1 --cs=26ms --reps=2 --duration=10ms
    warns 'a window of 10 ms holds too few operations this long.*at least 520 ms'
    [[ $output != *'starves some thread'* ]]
}

# planned_seconds FLAGS...
planned_seconds() {
    lockbench "$@" --dry-run | grep -oE 'about [0-9.]+ (s|min|h)' |
        awk '{ print int($2 * ($3 == "s" ? 1 : $3 == "min" ? 60 : 3600)) }'
}

@test "the time estimate counts the set-up of a million locks" {
    flags=(--locks=ttas --threads=1 --cs=100 --reps=1000 --duration=1ms)
    few=$(planned_seconds "${flags[@]}" --lock-count=2)
    many=$(planned_seconds "${flags[@]}" --lock-count=1000000)
    ((few > 0 && many > 2 * few))
}

@test "a calibration that no longer holds is noted, distrusted, and made again" {
    flags=(--locks=ttas --threads=1 "--cs=1,2,3" --reps=4 --duration=1ms)
    lockbench "${flags[@]}" --output=whole.csv
    head -2 whole.csv | edited work_ns_per_step 999 - >a.csv
    exits 0 lockbench "${flags[@]}" --output=a.csv --resume
    [[ $(fields a.csv work_ns_per_step notes | sed -n 2p) == '999 '*drift* ]]
    [[ $(fields a.csv work_ns_per_step | grep -cx 999) == 3 ]]
}

@test "an unused --cflags is refused by every command that takes it" {
    refuses 'plug-ins given as source' check --locks=pthread-mutex --cflags=-O3
    refuses 'plug-ins given as source' list --cflags=-O3
    refuses 'plug-ins given as source' replay "$SAMPLE" --cflags=-O3
    refuses 'plug-ins given as source' choose --cflags=-O3
}

@test "Ctrl-C during a long sweep gives the whole curve and an answer" {
    lockbench_with_interrupt() { exec env --default-signal=INT "$LOCKBENCH" "$@"; }
    lockbench_with_interrupt --locks=futex-mutex,spinbit --threads=2x-32x --cs=100 --reps=1 --duration=2ms \
        --output=a.csv >answer 2>messages 3>&- &
    has_coarse_curve() { [[ -s a.csv ]] && (($(fields a.csv threads | sort -u | wc -l) > 8)); }
    eventually has_coarse_curve
    kill -INT $!
    wait $! && status=0 || status=$?
    ((status == 130))
    grep -Eq "^  - threads $((2 * $(nproc)))-$((32 * $(nproc))) \(over CPUs\): .*(futex-mutex|spinbit)" answer
    grep -q -- '--resume' messages
}

@test "slow operations get one window for two, which replay keeps, and each row records its tries" {
    exits 0 lockbench --locks=futex-mutex --threads=1 --cs=1us,10us --reps=1 --output=a.csv
    [[ $(fields a.csv cs_ns windows | sort -n | paste -sd,) == '1000 ,10000 merged' ]]
    cells a.csv '.[1] | .windows == "merged" and .waits > 0 and (.waits / .ops | . > 0.5 and . < 2)'
    [[ $(fields a.csv tries | grep -c '^[123]$') == 2 ]]
    exits 0 lockbench replay a.csv --output=b.csv
    [[ $(fields a.csv windows) == "$(fields b.csv windows)" ]]
}

@test "by default a sweep prints its answer and one table in 60 lines of 100 columns, and --all prints the rest" {
    flags=("--locks=futex-mutex,spinbit,mutexee,parking-lot,pthread-mutex,a-rather-long-name-for-a-lock=wait-table"
        "--threads=1,2,3" "--cs=100,200" "--lines=1,2" --reps=2 --duration=1ms)
    lockbench "${flags[@]}" --output=a.csv >screen 2>&1
    (($(wc -l <screen) <= 60 && $(grep -v "^Plot:\|^lockbench: warning" screen | LC_ALL=C.UTF-8 wc -L) <= 100))
    (($(grep -c '^Ranking' screen) == 1))
    grep -q '^  - critical section 100 ns, cache lines written 1, threads ' screen
    [[ $(lockbench report a.csv | grep -c '^Ranking') == 4 ]]
    lockbench --locks=spinbit --threads=1 --cs=100,200 --reps=1 --duration=1ms --all >all
    (($(grep -c '^Ranking' all) == 2))
}
