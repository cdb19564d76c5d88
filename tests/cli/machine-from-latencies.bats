#!/usr/bin/env bats
# measure-machine --from makes a machine file of a matrix of core-to-core latencies.
load helpers

# matrix CPUS EXPRESSION: prints a lower triangle, as core-to-core-latency does. EXPRESSION is awk's,
# and gives the latency between the CPUs a and b.
matrix() {
    awk -v n="$1" 'BEGIN { for (a = 0; a < n; a++) for (b = 0; b < n; b++)
        printf "%s%s", b < a ? ('"$2"') * (1 + (a * b % 7 - 3) / 100) : "", b < n - 1 ? "," : "\n" }'
}

# shape_is NODES CACHES CORES THREADS
shape_is() {
    [[ $(awk '$1 ~ /^nodes$|_per_/ { print $3 }' <<<"$output" | paste -sd ' ') == "$*" ]]
}

# Linux numbers the second threads of all cores after the first.
CHIPLETS='a % 24 == b % 24 ? 9 : int(a % 24 / 4) == int(b % 24 / 4) ? 25 : int(a % 24 / 12) == int(b % 24 / 12) ? 100 : 200'

@test "the shape and the transfers come from the matrix, and every other cost is assumed" {
    matrix 48 "$CHIPLETS" >m.csv
    exits 0 lockbench measure-machine big --from=m.csv
    shape_is 2 3 4 2
    says '^transfer = 2[45]ns'
    says '^transfer_across_caches = (9[789]|10[0-3])ns'
    says '^transfer_across_nodes = (19[4-9]|20[0-6])ns'
    echo "$output" >big.machine
    exits 0 lockbench simulate --machine=big.machine --locks=ticket --threads=8 --cs=1us --reps=1 --output=s.csv
    cells s.csv '.[0].assumed_costs == "atomic, extra_reader, keep, pause, system_call, wake_call, wake_up, context_switch, time_slice"'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' m.csv && echo; } >windows.csv
    lockbench measure-machine big --from=windows.csv | cmp - big.machine
    tr ,. ';,' <m.csv >spreadsheet.csv
    lockbench measure-machine big --from=spreadsheet.csv | cmp - big.machine
}

@test "a gentle slope is one cache, and two distances are sockets or chiplets by their look" {
    matrix 16 '40 + a - b' >m.csv
    exits 0 lockbench measure-machine --from=m.csv
    shape_is 1 1 16 1
    matrix 24 'a % 2 == b % 2 ? 45 : 120' >m.csv
    exits 0 lockbench measure-machine --from=m.csv
    shape_is 2 1 12 1
    warns 'taken for nodes'
    matrix 16 'int(a / 8) == int(b / 8) ? 17 : 85' >m.csv
    exits 0 lockbench measure-machine --from=m.csv
    shape_is 1 2 8 1
}

@test "a socket whose caches all seem far apart keeps the shape of the other" {
    matrix 32 'int(a / 8) == int(b / 8) ? 22 : a < 16 ? 105 : 200' >m.csv
    exits 0 lockbench measure-machine --from=m.csv
    shape_is 2 2 8 1
}

@test "what is no matrix of one kind of core is refused, and no file is written" {
    matrix 48 "$CHIPLETS" >m.csv
    head -30 m.csv >cut.csv
    refuses '48 columns and only 30 rows' measure-machine --from=cut.csv --output=out.machine
    sed 5d m.csv >gap.csv
    refuses 'row 5 has 5 latencies before its diagonal, and must have 4' measure-machine --from=gap.csv
    sed '1i cpu0,cpu1' m.csv >headed.csv
    refuses "row 1, field 1: 'cpu0' is no latency" measure-machine --from=headed.csv
    matrix 24 'a < 16 && int(a / 2) == int(b / 2) ? 5 : 40' >hybrid.csv
    refuses 'do not fall into equal groups' measure-machine --from=hybrid.csv
    matrix 2 7 >core.csv
    refuses 'threads of one core' measure-machine --from=core.csv
    : >empty.csv
    refuses 'no latencies' measure-machine --from=empty.csv
    refuses 'would overwrite the input' measure-machine --from=m.csv --output=m.csv --force
    [[ ! -e out.machine ]]
}
