#!/usr/bin/env bats
# Each contender is of some kind of primitive, which decides where it can run.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

BARRIER=$ROOT/locks/examples/barrier.c

@test "a contender of the wrong kind is refused by every command, with the workload that it needs" {
    wrong='central-spin is not a lock; it is a barrier, and belongs to --workload=barrier'
    refuses "$wrong" --locks=ticket,central-spin
    refuses "$wrong" --workload=steal --locks=central-spin
    refuses "$wrong" gate ticket central-spin
    refuses "$wrong" choose --workload=mutex --locks=central-spin
    refuses "$wrong" simulate --machine=chiplet-64 --locks=ticket,central-spin
    refuses 'central-spin cannot be swapped in: it is a barrier' swap --locks=central-spin -- touch ran
    refuses 'cannot be swapped in: it is a barrier' swap --once --locks="$BARRIER" -- touch ran
    [[ ! -e ran ]]
    refuses 'is not a lock; it is a barrier' --workload=mutex --locks=barrier
    refuses "ticket is not a barrier; see 'lockbench list --workload=barrier'" --locks=central-spin,ticket
    refuses 'is not a barrier' --workload=barrier --locks=spin
    refuses "did you mean 'central-spin'" --locks=centrl-spin
}

@test "contenders imply their workload, and the locks' groups leave the others out" {
    for contenders in "$BARRIER" barrier library,central-spin; do
        exits 0 lockbench --locks="$contenders" --imbalance=10% --dry-run
        says 'workload: barrier'
    done
    exits 0 lockbench gate pthread-barrier central-sleep --dry-run
    says 'workload: barrier'
    exits 0 lockbench --locks=ttas,packed-cas --dry-run
    says 'workload: steal'
    for command in 'list --names' 'choose --dry-run' '--locks=all --dry-run' '--locks=library --dry-run'; do
        read -ra arguments <<<"$command"
        exits 0 lockbench "${arguments[@]}"
        says pthread-mutex
        exits 1 grep -E 'central-|pthread-barrier' <<<"$output"
    done
}

@test "a descriptor whose functions do not go with its kind is refused" {
    sed 's/LOCKBENCH_BARRIER/LOCKBENCH_LOCK/' "$BARRIER" >as-lock.c
    refuses 'end a barrier with LOCKBENCH_BARRIER' --locks=as-lock.c
    sed 's/\.wait =/.acquire =/' "$BARRIER" >no-wait.c
    refuses 'it has no .wait function' check --locks=no-wait.c
    sed 's/LOCKBENCH_BARRIER(/LOCKBENCH_LOCK(.kind = 1000, /' "$BARRIER" >unknown.c
    refuses 'its .kind is 1000, which this version of lockbench does not know' check --locks=unknown.c
}
