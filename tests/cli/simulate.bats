#!/usr/bin/env bats
# simulate and gate --machine. Simulated figures do not depend on the host's speed, so these tests
# can check them.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # jq has variables too, and bats sets $output and $stderr.
load helpers

FIXTURES=$ROOT/tests/fixtures/simulate
ROUND=--machine=$FIXTURES/round.machine
ODD=$FIXTURES/odd.c
TURNS=$FIXTURES/turns.c

# simulated FLAGS...: one pass into s.csv
simulated() {
    exits 0 lockbench simulate --reps=1 --output=s.csv --force "$@"
}

# op_takes FILTER LEAST MOST: in the one cell of s.csv that FILTER selects, in nanoseconds
op_takes() {
    cells s.csv "map(select($1) | 1e9 / .ops_per_s) | length == 1 and .[0] >= $2 and .[0] <= $3"
}

@test "known shapes appear on many cores" {
    only_unsanitized
    simulated --machine=two-socket-88 --locks=mcs,ticket,cas-only,counter-barrier \
        --threads=2,16,44,56,88 --cs=100 --duration=1ms
    local rate='def rate(name; n): .[] | select(.lock == name and .threads == n) | .ops_per_s;'
    cells s.csv "$rate"'rate("mcs"; 44) > 0.85 * rate("mcs"; 16)'
    cells s.csv "$rate"'all(("ticket", "cas-only") as $lock | rate($lock; 44) / rate($lock; 16); . < 0.8)'
    cells s.csv "$rate"'rate("ticket"; 56) < 0.85 * rate("ticket"; 44)'
    cells s.csv "$rate"'rate("counter-barrier"; 44) < 0.01 * rate("counter-barrier"; 2)'
    cells s.csv 'map(select(.threads == 88)) | INDEX(.lock) | .mcs.transfers_per_op < 7
        and .ticket.transfers_per_op > 40 and .mcs.jain > 0.99 and .mcs.wait_p99_ns > 8700'
}

@test "a hand-over costs what the machine file says, by placement and by the lines written" {
    simulated "$ROUND" --locks="$FIXTURES/ticket.c" --threads=2 --cs=5us --think=0 --lines=0,1,9 \
        --placement=compact,cores,scatter --duration=2ms
    op_takes '.placement == "compact" and .lines == 1' 5000 5150
    # The release, the waiter's read and the data each take one transfer.
    op_takes '.placement == "cores" and .lines == 0' 5170 5300
    cells s.csv 'map(select(.placement == "cores")) | INDEX(.lines) | map_values(1e9 / .ops_per_s)
        | (.["1"] - .["0"] | . > 80 and . < 120) and .["9"] > .["1"] + 70'
    op_takes '.placement == "scatter" and .lines == 1' 5800 6200
    cells s.csv 'map(select(.placement == "cores")) | INDEX(.lines) | map_values(.transfers_per_op)
        | (.["9"] - .["0"] | . > 8.8 and . < 9.2)'
    cells s.csv 'all(.[] | select(.placement == "compact"); .transfers_per_op == 0)'
}

@test "pauses, sleeps and timeouts take their time, and a loop that counts runs to its end" {
    simulated "$ROUND" --locks="$ODD:does=spins-and-counts/sleeps/times-out" --threads=1 --cs=0 --think=0
    op_takes '.lock | test("counts")' 5000 5200
    # The sleep, the timer's slack, the wake-up and the call.
    op_takes '.lock | test("sleeps")' 160000 162000
    op_takes '.lock | test("times-out")' 160000 162000
    cells s.csv 'all(.[] | select(.lock | test("sleeps")); .cpu_ns_per_op < 2500 and .ctx_switches > 0)'
}

@test "reads, many locks, roles, lengths and the layout are simulated" {
    simulated "$ROUND" --locks=rw-spin --threads=4 --placement=cores --cs=5us --reads=0,100% \
        --lock-count=1,1000 --lengths=exponential
    op_takes '.read_share == 0 and .lock_count == 1' 4700 6200
    op_takes '.read_share == 1 and .lock_count == 1' 1200 1600
    op_takes '.read_share == 0 and .lock_count == 1000' 1200 1600
    simulated "$ROUND" --locks=ttas --threads=2 --placement=cores --cs=0 --think=20us --layout=apart,same
    cells s.csv 'INDEX(.layout) | map_values(.transfers_per_op) | .apart - .same | . > 0.7 and . < 1.3'
    simulated "$ROUND" --locks=ttas --roles='fast:threads=1:think=1us,slow:threads=1:think=10us' --cs=0
    cells s.csv '.[0] | .role1_ops_per_s / .role2_ops_per_s | . > 9 and . < 11'
}

@test "a lock sees the simulated node, and a faulty lock gets no score" {
    exits 1 lockbench simulate "$ROUND" --threads=8,9 --cs=100 --reps=1 --duration=1ms --output=s.csv \
        --locks="$ODD:does=wants-node-0/excludes-nobody/never-releases/loses-a-thread/asserts"
    cells s.csv 'map({key: "\(.contender | sub(".*="; "")) \(.threads)", value: .status}) | from_entries
        | .["wants-node-0 8"] == "ok" and .["wants-node-0 9"] == "unsupported"
        and .["excludes-nobody 8"] == "violation" and .["never-releases 8"] == "stalled"
        and .["loses-a-thread 8"] == "stalled" and .["asserts 8"] == "crashed"'
    warns '1 of [89] simulated threads wait for something that can never happen'
}

@test "a volatile or assembly store hands a lock over" {
    simulated "$ROUND" --threads=2,4 --cs=1us --think=0 --duration=1ms \
        --locks="$FIXTURES/hidden.c:way=volatile-ticket/assembly-ticket/assembly-exchange"
    cells s.csv 'length == 6 and all(.status == "ok" and .ops > 600)'
}

# unwrapped: joins the lines of $output, so that a pattern may span them
unwrapped() {
    output=$(tr -s ' \n' ' ' <<<"$output")
}

@test "long turns are told from starvation, by a window that is long enough" {
    simulated "$ROUND" --locks="$TURNS:ms=5/1000000" --threads=4 --cs=10us --think=0
    cells s.csv 'map(select(.lock == "turns.ms-5")) | .[0] | .jain >= 0.95 and .elapsed_ns > 15e6'
    cells s.csv 'map(select(.lock != "turns.ms-5")) | .[0] | .jain < 0.3 and .thread_ops_min == 0
        and .elapsed_ns >= 1e9'
    exits 0 lockbench simulate "$ROUND" --locks="hog=$TURNS:ms=1000000,mcs-park" --threads=4 --cs=10us \
        --think=0 --reps=2 --output=hog.csv
    unwrapped
    says 'hog is predicted to be [0-9.]+ times as fast, but starves threads \(fairness 0.25\)'
    # A file may hold such figures from a short window.
    edited elapsed_ns 2000000 hog.csv >short.csv
    exits 0 lockbench report short.csv
    unwrapped
    says 'times as fast, but too little time was simulated'
}

@test "a short window gives no fairness and no percentiles, and every output says why" {
    local flags=("$ROUND" --threads=4 --cs=10us --think=0 --duration=2ms)
    exits 0 lockbench simulate "${flags[@]}" --locks="$TURNS,mcs-park" --reps=2 --output=s.csv
    unwrapped
    says 'turns is predicted to be [0-9.]+ times as fast, but too little time was simulated'
    says 'In 1 of the 2 cells, the simulated time was too short'
    [[ $output != *'starves threads'* && ${output//not measured/} != *measured* ]]
    cells s.csv 'INDEX(.lock) | .["mcs-park"].jain > 0.99 and .["mcs-park"].wait_p90_ns > 0 and (.turns
        | (.notes | test("open-max.*short-window")) and .wait_max_ns > 2e6
        and ([.jain, .thread_ops_min, .wait_p90_ns, .wait_mean_ns] | all(. == null)))'
    exits 0 lockbench plot s.csv --pictures=throughput --output=plots
    grep -q 'too short' plots/*.svg
    grep -q 'Assumed' plots/*.svg
    exits 3 lockbench gate mcs-park "$TURNS" "${flags[@]}" --metric=jain --output=g.csv
    says 'too little time was simulated to judge jain'
}

@test "an error is stated only for the machines, locks and settings that were tested" {
    sed 's/^keep = .*/keep = 9ns/; /^assumed/d' "$ROOT/machines/two-socket-88.machine" >edited.machine
    simulated --machine=edited.machine --locks=ticket --threads=8 --cs=1us
    unwrapped
    says 'No error is known for them.*Assumed costs of two-socket-88\+[0-9a-f]{8}: its file does not say'
    [[ $output != *'off by'* ]]
    edited simulated_machine '"two-socket-88"' s.csv >tested.csv
    exits 0 lockbench report tested.csv --format=gobench
    says 'like ticket .* off by 1.15× at the median.*two-socket-88: pause, system_call, wake_call, wake_up'
    for change in 'contender "clh:hint=pause"' 'source_hash "1234abcd"' 'threads 4' 'read_share 0.5' \
        'placement "scatter"' 'lock_count 2'; do
        edited "${change% *}" "${change#* }" tested.csv >other.csv
        exits 0 lockbench report other.csv --format=gobench
        says 'No error is known for them'
    done
    # error_is PATTERN COLUMN VALUE...: with those changes to the tested row
    error_is() {
        local pattern=$1
        cp tested.csv other.csv
        for ((i = 2; i < $#; i += 2)); do
            edited "${@:i:2}" other.csv >next.csv && mv next.csv other.csv
        done
        exits 0 lockbench report other.csv --format=gobench
        says "$pattern"
    }
    error_is 'spins and sleeps.* off by 1.19×' contender '"futex-mutex"'
    error_is 'reader-writer.* off by 1.29×' read_share 0.5 contender '"rw-spin"'
    error_is 'measured\. In tests of more threads than CPUs[^.]* off by 1.30×' threads 89
    error_is 'measured\. In tests of neighbours[^.]* off by 1.08×' neighbours 2
    error_is 'No error is known for them' simulated_machine '"graviton3-64"'
    error_is 'made from latencies.* off by 1.52×' simulated_machine '"graviton3-64"' contender '"futex-mutex"'
}

@test "a seed gives the same rows, and every output says that they are simulated" {
    local flags=(--machine=chiplet-64 --locks=futex-mutex --threads=24 --cs=100 --duration=1ms)
    local measures=(lock ops elapsed_ns jain wait_p99_ns thread_ops_min)
    simulated "${flags[@]}" --seed=7
    says 'simulated, not measured'
    fields s.csv "${measures[@]}" >first
    simulated "${flags[@]}" --seed=7
    fields s.csv "${measures[@]}" | cmp - first
    simulated "${flags[@]}" --seed=8
    [[ $(fields s.csv "${measures[@]}" | sort) != "$(sort first)" ]]
    cells s.csv 'all(.simulated_machine == "chiplet-64")'
    for format in markdown html json csv gobench; do
        exits 0 lockbench report s.csv --format=$format
        says simulated
        says 'wake_call, wake_up'
    done
    exits 2 lockbench compare s.csv "$SAMPLE"
    warns simulated
    exits 2 lockbench replay s.csv
    warns simulate
}

@test "the gate catches false sharing and names it, and passes a harmless rewrite" {
    local gate=(gate "$FIXTURES/queue.c" "$FIXTURES/queue.c" --machine=one-socket-48 --threads=16
        --base-cflags= --output=g.csv --force)
    exits 1 lockbench "${gate[@]}" --cflags=-DREGRESSED
    says 'Verdict: regressed'
    says 'simulated, not measured'
    local read_at write_at
    read_at=$(grep -n 'load(&queue->shutting_down)' "$FIXTURES/queue.c" | cut -d: -f1)
    write_at=$(grep -n 'exchange(&queue->tail' "$FIXTURES/queue.c" | cut -d: -f1)
    unwrapped
    says "queue.new: the read of lock\+8 at queue.c:$read_at .* write of lock\+0 at queue.c:$write_at"
    [[ $output != *'queue.base: the'* ]]
    exits 0 lockbench "${gate[@]}" --cflags=-DREWRITTEN --format=json
    jq -e '.verdict == "passed" and .simulated and .cache_lines.setting.threads == 16
        and (.cache_lines.lines | length > 1 and all(.false_sharing == null))' <<<"$output"
    exits 3 lockbench "${gate[@]}" --cflags=-DREGRESSED --format=json --reps=1
    jq -e --arg at "queue.c:$read_at" '.cache_lines.lines | map(select(.false_sharing)) | .[0]
        | .lock == "queue.new" and (.false_sharing.victim | endswith($at)) and .accesses[0].share > 0.5' <<<"$output"
}

@test "what cannot be simulated is refused by name" {
    refuses 'say which machine.*chiplet-64' simulate
    refuses "did you mean 'two-socket-88'" simulate --machine=two-socket-8
    refuses 'is not a machine file' simulate --machine=.
    refuses 'at most 1024 threads can be simulated, and --threads gives 1040' simulate "$ROUND" --threads=65x
    refuses 'workloads can be simulated, and not refcount' simulate "$ROUND" --workload=refcount
    refuses '--conditions cannot be simulated' gate mcs clh "$ROUND" --conditions=all
    sed 's/^nodes = 2/nodes = 200/' "$FIXTURES/round.machine" >large.machine
    refuses 'its shape has 1600 CPUs, and the limit is 1024' simulate --machine=large.machine
    refuses 'is also the machine file' simulate --machine=large.machine --output=large.machine --force
    "${CC:-cc}" -shared -fPIC -I"$ROOT/locks" -o flag.so "$FIXTURES/flag.c"
    refuses 'pthread-pi cannot be simulated' simulate "$ROUND" --locks=pthread-pi
    refuses 'flag cannot be simulated' gate ttas ./flag.so "$ROUND"
}

@test "list shows the machines, and a dry run shows where threads go" {
    exits 0 lockbench list
    for machine in "$ROOT"/machines/*.machine; do says "^ *$(basename "$machine" .machine) "; done
    exits 0 lockbench simulate "$ROUND" --dry-run --threads=4 --placement=scatter
    says 'CPUs 0 8 2 10'
}

@test "glibc's adaptive mutex spins before it sleeps, and its reader-writer lock has a preference" {
    simulated "$ROUND" --locks=pthread-mutex,pthread-adaptive --threads=2 --placement=cores --cs=300 \
        --think=300 --duration=2ms
    cells s.csv 'INDEX(.lock) | map_values(.sys_share) | .["pthread-mutex"] > 0.2 and .["pthread-adaptive"] < 0.1'
    simulated "$ROUND" --locks=pthread-rw-readers,pthread-rw-writers --placement=cores --cs=20us --think=100 \
        --roles=writer:threads=1:mode=write,readers:threads=5:mode=read --duration=20ms
    cells s.csv 'INDEX(.lock) | map_values(.role1_ops_per_s) | .["pthread-rw-readers"] < 1000
        and .["pthread-rw-writers"] > 5000'
    # Every way through the lock keeps writers apart from the rest, and loses no wake-up.
    simulated "$ROUND" --locks=pthread-rw-readers,pthread-rw-writers --threads=3,20 --cs=0,1us --think=500 \
        --reads=50%,95% --lengths=exponential --duration=1ms
    cells s.csv 'length == 16 and all(.status == "ok" and .ops > 0 and (.notes // "" | test("unchecked") | not))'
}

@test "a verdict that flips within the range of an assumed cost is 'cannot tell'" {
    # One lock takes 100 pauses, and the other sleeps for 160 µs.
    sed 's/^pause = .*/pause = 1us/' "$FIXTURES/round.machine" >known.machine
    { cat known.machine && echo 'assumed = pause'; } >unsure.machine
    local counts=counts=$ODD:does=spins-and-counts sleeps=sleeps=$ODD:does=sleeps
    local flags=(--threads=1 --cs=0 --think=0 --output=s.csv --force)
    exits 0 lockbench simulate --machine=known.machine --locks="$counts,$sleeps" --reps=2 "${flags[@]}"
    says '\(within CPUs\): counts$'
    exits 0 lockbench simulate --machine=unsure.machine --locks="$counts,$sleeps" --reps=2 "${flags[@]}"
    unwrapped
    says 'cannot tell: counts or sleeps.* would be sleeps with a slower processor'
    lockbench report s.csv --format=json | jq -e '.answer.advice[0] | .undecided == ["sleeps"]
        and .with_other_costs == ["sleeps with a slower processor"]'
    exits 0 lockbench report s.csv --goal=cpu
    unwrapped
    says 'varied only for the goal'
    exits 3 lockbench gate "$counts" "$sleeps" --machine=unsure.machine "${flags[@]}"
    unwrapped
    says 'cannot tell: it would pass with a slower processor'
    in_ci || return 0
    exits 1 lockbench gate "$counts" "$sleeps" --machine=known.machine "${flags[@]}"
    exits 3 lockbench gate "$sleeps" "$counts" --machine=unsure.machine "${flags[@]}"
}
