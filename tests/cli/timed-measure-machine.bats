#!/usr/bin/env bats
# measure-machine describes the host in a file that simulate takes. It needs the CPUs to itself.
# shellcheck disable=SC2154 # bats sets $stderr.
load helpers

# The kernel says whether the test can run, so that a fault of lockbench's is never a reason to skip.
usable_cpus() {
    local range
    for range in $(taskset -pc $$ | sed 's/.*: //; s/,/ /g'); do seq "${range%-*}" "${range#*-}"; done
}

usable_cores() {
    local cpu
    for cpu in $(usable_cpus); do
        cat "/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list"
    done | sort -u | wc -l
}

# Succeeds if other work takes over a quarter of some usable CPU while we sleep.
cpus_are_busy() {
    { cat /proc/stat && sleep 0.5 && cat /proc/stat; } | grep -E "^cpu($(usable_cpus | paste -sd'|')) " |
        awk '{ work = $2 + $3 + $4 + $9; idle = $5 + $6 }
            $1 in worked && 3 * (work - worked[$1]) > idle - idled[$1] { busy = 1 }
            { worked[$1] = work; idled[$1] = idle }
            END { exit !busy }'
}

@test "measure-machine writes a file that simulate takes, with no error claimed for it" {
    (($(usable_cores) >= 2)) || skip "needs two cores"
    for _ in {1..3}; do
        run --separate-stderr lockbench measure-machine here --output=here.machine
        [[ $stderr == *'too busy'* ]] || break
        if cpus_are_busy; then skip "other processes keep the CPUs busy"; fi
    done
    ((status == 0)) || { echo "$stderr" && false; }
    exits 0 lockbench simulate --reps=1 --output=s.csv --machine=here.machine --locks=ticket --threads=2 --cs=1us --think=0
    cells s.csv '.[0] | (.simulated_machine | test("^here\\+[0-9a-f]{8}$")) and .ops_per_s > 1e4
        and .ops_per_s < 1e6 and (.assumed_costs | IN("extra_reader", "none"))'
    jq -e '.simulated | test("No error is known for them")' cells.json
}
