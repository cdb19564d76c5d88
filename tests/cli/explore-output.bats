#!/usr/bin/env bats
# How much `explore` prints.
# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "of many locks each that passes gets one line, unless all is asked for" {
    flags=("--locks=ttas,ticket,mcs,clh,futex-mutex,pthread-mutex" --schedule=1)
    exits 0 lockbench explore "${flags[@]}"
    ((${#lines[@]} == 6))
    says '^pthread-mutex +short schedule 1 ok, only modelled'
    exits 0 lockbench explore "${flags[@]}" --all
    says '^  remark: only modelled'
}
