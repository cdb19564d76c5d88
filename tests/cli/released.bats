#!/usr/bin/env bats
# The two promises: programs written against a release keep working, and its files keep opening. The
# fixtures were written by the release itself, the .json ones by its `report`. Never rewrite them.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"
RELEASED=$ROOT/tests/fixtures/released

# still_says FILE JSON: the report on FILE has every member that the release's report had
still_says() {
    lockbench report "$1" --format=json --record-command >now.json
    jq -e --slurpfile old "$2" '. as $now | $old[0] | [paths(scalars) as $path | getpath($path) == ($now | getpath($path))] |
        length > 20 and all' now.json
    [[ $(jq '.cells | length' now.json) == "$(jq '.cells | length' "$2")" ]]
}

@test "a plug-in built against the released header is measured, checked and gated" {
    cp "$RELEASED/lockbench.h" .
    cc -O2 -shared -fPIC -I. "$UNRULY" -o old.so
    exits 0 lockbench --locks=./old.so --threads=1,2 "${QUICK[@]}" --output=a.csv
    cells a.csv 'length == 2 and all(.status == "ok" and .hazard == null)'
    exits 0 lockbench check --locks=./old.so
    says 'unruly +ok .*try.*permits'
    exits 1 lockbench gate ./old.so ./old.so:fault=crash --threads=1
}

@test "every released flag is still taken by its command" {
    local sweep='--threads=2 --think=1us --placement=compact --reps=2 --duration=5ms --seed=1 --dry-run'
    local mutex="$sweep --cs=100ns,1us --lines=2 --layout=same --lock-count=4 --zipf=1.2 --lengths=exponential"
    mutex+=' --reads=90% --stall=1ms --stall-every=10 --cflags=-O1 --output=out --force'
    local steal="$sweep --workload=steal --chunk=2 --loop-length=64 --imbalance=50%"
    local handoff="$sweep --workload=handoff --producers=1 --permits=2 --timeout=1ms"
    local roles='--roles=a:threads=1:mode=read,b:threads=1:cs=1us --dry-run'
    cp "$UNRULY" mine.c
    cp "$SAMPLE" sweep.csv
    cp "$RELEASED/gate.csv" .
    # Each line holds the exit code that the release gave, and the arguments.
    cat >commands <<END
0 run --locks=mine.c --threads=1 --cs=0 --reps=1 --duration=1ms --output=mine.csv --resume --all
0 run --locks=mine.c $mutex
0 run $steal
0 run $handoff
0 run $roles
0 run --workload=refcount --bits=32 --dry-run
0 gate ticket mine.c $mutex --metric=wait_p99_ns --threshold=10% --budget=10s
0 gate packed-cas ticket $steal
0 gate futex-semaphore posix-semaphore $handoff
0 gate rw-spin ticket $roles
0 gate c11 ticket --workload=refcount --bits=64 --dry-run
1 gate --from=gate.csv --format=junit
0 list --locks=mine.c --workload=handoff --cflags=-O1 --names
0 plot $RELEASED/explore.csv --output=pictures --format=pdf --scripts
0 report sweep.csv --output=out --force --format=markdown --all
0 check --locks=mine.c --soak=1ms --cflags=-O1
0 explore --locks=ticket,$ROOT/locks/spin/ttas.c --threads=2 --seed=1 --schedules=2 --cflags=-O1 --output=out --force
0 explore --locks=ticket --threads=2 --schedule=1
3 compare sweep.csv sweep.csv --metric=jain --threshold=10% --drift=5% --output=out --force --format=json
0 replay mine.csv --locks=mine.c --cflags=-O1 --output=out --force --dry-run --all
0 help --format=man
END
    cut -d' ' -f1 "$RELEASED/flags.txt" | uniq | awk '{ print 0, $1, "--help"; print 0, $1, "--version" }' >>commands
    while read -ra words -u 4; do
        exits "${words[0]}" lockbench "${words[@]:1}"
    done 4<commands
    awk '{ for (i = 3; i <= NF; i++) { sub(/=.*/, "", $i); print $2, $i } }' commands >tried
    (($(wc -l <"$RELEASED/flags.txt") > 100))
    exits 1 grep -vxFf tried "$RELEASED/flags.txt"
}

@test "the released columns keep their names and places" {
    header=$(lockbench --locks=none --threads=1 "${QUICK[@]}" --output=- | head -1)
    [[ $header == "$(head -1 "$RELEASED/gate.csv"),"* ]]
}

@test "a released sweep opens whole, replays, and compares with its replay" {
    still_says "$SAMPLE" "$RELEASED/sweep.json"
    edited window_ns 1000000 | edited wait_window_ns 1000000 - | awk -F, 'NR == 1 || $7 == 1' >short.csv
    exits 0 lockbench replay short.csv --output=new.csv
    run --separate-stderr lockbench compare short.csv new.csv --format=json
    jq -e '.cells | length == 6 and all(.samples == 3)' <<<"$output"
}

@test "a released gate's file gives the same verdict and exit code" {
    still_says "$RELEASED/gate.csv" "$RELEASED/gate.json"
    exits 1 lockbench gate --from="$RELEASED/gate.csv"
    exits 0 lockbench plot "$RELEASED/gate.csv" --output=p
}

@test "a released explore file opens whole" {
    still_says "$RELEASED/explore.csv" "$RELEASED/explore.json"
    exits 0 lockbench plot "$RELEASED/explore.csv" --output=p
    [[ -s p/steps.svg ]]
}

@test "a released swap and a released choose open whole" {
    still_says "$RELEASED/swap.csv" "$RELEASED/swap.json"
    jq -e '.swaps[0] | .swapped == "Every acquisition was swapped." and (.best or .why_no_best)' now.json
    still_says "$RELEASED/choose.csv" "$RELEASED/choose.json"
    jq -e '.verdict' now.json
}

@test "a released simulation opens whole, and a released machine file is simulated" {
    jq 'del(.simulated)' "$RELEASED/simulated.json" >figures.json
    still_says "$RELEASED/simulated.csv" figures.json
    jq -e '.simulated | contains("graviton2-16")' now.json
    exits 0 lockbench simulate --machine="$RELEASED/graviton2-16.machine" --locks=ticket --dry-run
    says '16 .*CPUs'
    exits 0 lockbench simulate --machine="$RELEASED/small-guest.machine" --locks=ticket --dry-run
    says '2 .*CPUs'
}

@test "a released profile opens whole, from a file or a pipe" {
    still_says "$RELEASED/profile.csv" "$RELEASED/profile.json"
    piped() { sed '' "$RELEASED/profile.csv" | lockbench "$@"; }
    piped report - --format=json --record-command | cmp - now.json
    [[ $(piped report /dev/stdin) == *'Lock sites'* && $(piped report /dev/stdin) != *--profile=* ]]
    piped plot - --output=p
    [[ -s p/sites.svg ]]
    piped --profile=- --locks=ttas --threads=1 "${QUICK[@]}" --output=new.csv
    [[ $(fields new.csv lengths | sort -u) == profile ]]
    refuses 'is a profile, and holds no trials' replay <(cat "$RELEASED/profile.csv")
    refuses 'cannot be combined' report <(cat "$SAMPLE" "$RELEASED/profile.csv")
    refuses 'cannot be combined' report "$RELEASED/profile.csv" "$RELEASED/profile.csv"
}

@test "a sweep's JSON has the ranks and every finding of its text" {
    lockbench report "$SAMPLE" --format=json >now.json
    lockbench report "$SAMPLE" | tr -s ' \n' ' ' >report.txt
    jq -e '([.rankings[].locks[]] | length) == (.cells | length) and .rankings[0].locks[0].best_rank == 1
        and (.answer.advice | length > 0 and all(.best.lock == .tied[0]))
        and (.answer.not_tried | index("busy neighbours"))' now.json
    jq -r '.answer | .remarks[], .advice[].best.lock' now.json >findings.txt
    while read -r finding; do grep -qF -- "$finding" report.txt; done <findings.txt
    (($(lockbench report "$SAMPLE" | sed -n '/^Answer/,$p' | grep -c '^ *- ') == $(jq '.answer.remarks | length' now.json)))
}
