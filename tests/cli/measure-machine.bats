#!/usr/bin/env bats
# What measure-machine refuses. timed-measure-machine.bats has it measure.
load helpers

@test "measure-machine refuses a single core and a bad name" {
    exits 2 taskset -c "$(taskset -pc $$ | grep -oE '[0-9]+$')" "$LOCKBENCH" measure-machine
    warns 'takes two cores'
    refuses "a machine's name has" measure-machine 'two words'
    touch here.machine
    refuses 'here.machine exists' measure-machine --output=here.machine
}
