#!/usr/bin/env bats
# lockbench swap: its runs, rows, verdicts and refusals.
load helpers
load ../fixtures/program/build

SCORE='--score=([0-9]+) ops/s'

setup_file() {
    build known.c known -O1
}

# ranking FILTER: the jq filter is true of the ranking in s.csv
ranking() {
    lockbench report s.csv --format=json | jq '.swaps[0]' >ranking.json
    jq -e "$1" ranking.json >/dev/null || { cat ranking.json && return 1; }
}

@test "every pass runs native and each lock, in a shuffled order, and gives ordinary rows" {
    exits 0 lockbench swap --locks=ttas,futex-mutex --reps=4 --seed=1 --output=s.csv -- "$PROGRAMS/known" quit
    says 'too few runs'
    says 'Every acquisition was swapped'
    cells s.csv 'map(.lock) == ["futex-mutex", "native", "ttas"] and map(.swapped) == [1000, null, 1000]
        and all(.workload == "program" and .trials == 4 and .elapsed_ns > 0 and (.command | test("known .arguments [0-9a-f]+.$")))'
    [[ $(fields s.csv rep | xargs) == '1 1 1 2 2 2 3 3 3 4 4 4' ]]
    (($(fields s.csv lock | paste - - - | sort -u | wc -l) > 1))
    ranking '.best == null'
}

@test "a score gives the speed-up, the winner and its ties, and report and plot repeat them" {
    exits 0 lockbench swap --locks=ttas,futex-mutex,native "$SCORE" --all --output=s.csv -- "$PROGRAMS/known" score 150
    says 'futex-mutex .* 150.0 +1.50× +1.50 to 1.50 .* faster'
    says 'native-2 .* 1.00× .* no difference'
    says 'swap --once --locks=futex-mutex -- .*known ARGUMENTS...$'
    ranking '.best == "futex-mutex" and (.locks | map(select(.ties_with_best).lock)) == ["ttas"]'
    diff <(lockbench report s.csv) <(sed '/^Results: /,$d' <<<"$output" | sed '$d')
    exits 0 lockbench plot s.csv
    grep -q futex-mutex s-plots/speed-ups.svg
    exits 2 lockbench report s.csv "$SAMPLE"
    warns 'cannot be combined'
}

@test "a score may be a cost, and a lock with a hazard never wins" {
    exits 0 lockbench swap --locks=ttas --score='total: (\d+)' --lower-is-better --output=s.csv -- "$PROGRAMS/known" score 200
    says 'ttas .* 0.50× .* slower'
    exits 0 lockbench swap --locks=counter-barrier "$SCORE" --output=s.csv --force -- "$PROGRAMS/known" score 200
    ranking '.best == null and .locks[1].verdict == "faster"'
}

@test "the score is found across NUL bytes and long lines, and output takes bounded memory" {
    only_unsanitized
    # shellcheck disable=SC2016
    exits 0 lockbench swap --locks=ttas --reps=1 "$SCORE" --output=s.csv -- sh -c 'seq -f "%g ops/s" 20000
        printf "a\0b\n"; "$0" score 150; head -c 50000 /dev/zero | tr "\0" 7' "$PROGRAMS/known"
    cells s.csv 'map(.score) == [100, 150]'
    ulimit -v 100000
    refuses 'exited with code 1 after "last words"' swap --locks=ttas -- sh -c 'head -c 110M /dev/zero >&2; echo last words >&2; exit 1'
}

@test "the program's arguments are in no file, report or picture, unless they are asked for" {
    # shellcheck disable=SC2016
    command=(sh -c 'echo "trying $1" >&2; exec "$0" score 150' "$PROGRAMS/known" --password=hunter2)
    exits 1 lockbench swap --locks="ttas,$FIXTURES/odd-lock.c:does=exits" "$SCORE" --output=s.csv -- "${command[@]}"
    warns 'failed after "trying --password=hunter2"'
    says 'swap --once --locks=ttas.* -- sh ARGUMENTS...$'
    echo "$output" >shown
    for format in csv json markdown html; do lockbench report s.csv --format="$format" >"report.$format"; done
    lockbench plot s.csv
    grep -q 'sh \[arguments' s-plots/speed-ups.svg
    run -1 grep -r hunter2 s.csv shown report.* s-plots
    exits 0 lockbench swap --locks=ttas --record-command "$SCORE" --output=s.csv --force -- "${command[@]}"
    says 'swap --once --locks=ttas.* -- sh -c .* --password=hunter2$'
    grep -q hunter2 s.csv
}

@test "the threads column counts every thread that took a lock, whenever it ran" {
    exits 0 lockbench swap --locks=ttas --reps=1 --output=s.csv -- "$PROGRAMS/known" many-threads 100
    cells s.csv 'map(.threads) == [100, 100]'
}

@test "a gain from pthread-mutex is put down to the swapping itself" {
    exits 0 lockbench swap --locks=pthread-mutex "$SCORE" -- "$PROGRAMS/known" score 200
    says 'pthread-mutex is the lock that native uses'
}

@test "a run that crashes, exits differently or hangs has that status and no score" {
    exits 1 lockbench swap --locks="$FIXTURES/odd-lock.c:does=none/crashes/exits/hangs" --reps=2 --output=s.csv -- "$PROGRAMS/known" quit 3
    warns 'untouched program exited with code 3'
    cells s.csv 'map([.status, .trials, .elapsed_ns > 0]) == [["ok", 2, true], ["crashed", 1, false],
        ["crashed", 1, false], ["stalled", 1, false], ["ok", 2, true]]'
    says 'killed by signal 11'
    says 'exited with code 9, where native exited with code 3'
    says 'cut short after'
}

@test "a lock that lets two threads in is a violation" {
    exits 1 lockbench swap --locks="$FIXTURES/odd-lock.c:does=lets-all-in" --output=s.csv -- "$PROGRAMS/known" overlap
    says 'violation: two threads held the lock at once'
}

@test "a lock that cannot stand in for a mutex is unsupported, with the reason" {
    exits 3 lockbench swap --locks="none,$FIXTURES/odd-lock.c:does=global/refuses" --output=s.csv -- "$PROGRAMS/known" quit
    says 'none: unsupported: it does not lock'
    says 'global: unsupported: a thread that takes two of these locks hangs'
    says 'refuses: unsupported: the lock does not support'
    refuses 'none is unsupported' swap --once --locks=none -- touch ran
    [[ ! -e ran ]]
}

@test "a program with nothing to swap is never said to show no difference" {
    build known.c static -O1 -static
    refuses 'nothing was swapped: .* it is statically linked' swap --locks=ttas -- "$PROGRAMS/static" quit
    refuses 'nothing was swapped: .*Go and Rust' swap --locks=ttas -- true
    refuses 'passed through: 1000 of reader-writer locks' swap --locks=ttas -- "$PROGRAMS/known" only-rwlocks
    exits 0 lockbench swap --once --locks=ttas -- "$PROGRAMS/static" quit
    warns 'nothing was swapped'
    exits 3 lockbench swap --locks=ttas -- "$PROGRAMS/known" hardly-any
    says 'ttas .* hardly swapped'
}

@test "--once keeps the program's streams and exit code, and writes no file" {
    exits 7 lockbench swap --once --locks=ttas -- sh -c "cat; echo message >&2; $PROGRAMS/known quit 7" <<<input
    [[ $output == input && $stderr == message && ! -e results ]]
}

@test "each run reads the whole of an input file" {
    echo 250 >input
    # shellcheck disable=SC2016
    exits 0 lockbench swap --locks=ttas "$SCORE" --reps=2 --output=s.csv -- sh -c '"$0" score "$(cat)"' "$PROGRAMS/known" <input
    cells s.csv 'map(.score) == [100, 250]'
}

@test "an untouched program that fails or changes stops the comparison" {
    refuses 'untouched program was killed by signal 11' swap --locks=ttas -- "$PROGRAMS/known" crash
    refuses 'exited with code 1 after "line [0-9]+: expected' swap --locks=ttas -- "$PROGRAMS/known"
    refuses 'must end in the same way' swap --locks=ttas -- mkdir once
    exits 2 lockbench swap --locks=ttas -- sh -c "echo >>runs; $PROGRAMS/known quit \$((\$(wc -l <runs) > 2))"
    warns 'did not do as in its warm-up'
}

@test "bad options are refused before the program is measured" {
    refuses 'swap needs --locks' swap -- touch ran
    refuses "unknown lock 'tats'" swap --locks=tats -- touch ran
    refuses 'exactly one lock' swap --once --locks=ttas,mcs -- touch ran
    refuses '--reps does not apply' swap --once --reps=3 --locks=ttas -- touch ran
    refuses 'belongs to the untouched program' swap --locks=native=ttas -- touch ran
    refuses 'not a POSIX extended regular expression' swap --locks=ttas --score='(' -- touch ran
    refuses 'there is none' swap --locks=ttas --lower-is-better -- touch ran
    echo precious >s.csv
    refuses 's.csv exists' swap --locks=ttas --output=s.csv -- touch ran
    [[ ! -e ran ]]
    refuses 'cannot run no-such-program' swap --locks=ttas -- no-such-program
    refuses "nothing in the program's output matches" swap --locks=ttas --score=qps -- "$PROGRAMS/known" score
    refuses 'not a number' swap --locks=ttas --score='total: .*' -- "$PROGRAMS/known" score
}

@test "an installed lockbench profiles and swaps from anywhere, without a compiler or a temporary folder" {
    install_into 'moved: prefix'
    installed=(env CC=false TMPDIR=/nonexistent './moved: prefix/bin/lockbench')
    exits 4 "${installed[@]}" swap --once --locks=mcs -- "$PROGRAMS/known" quit 4
    [[ -z $stderr ]]
    exits 4 "${installed[@]}" profile --output=p.csv -- "$PROGRAMS/known" quit 4
    grep -q '^"take_mutex (known.c:[0-9]*)",mutex,1000,' p.csv
}
