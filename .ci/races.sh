#!/bin/bash
# races.sh PROGRAM: runs each workload, in a build with ThreadSanitizer, with the contenders that
# it can judge. A report ends the trial, which then counts as crashed.
set -euo pipefail
export TSAN_OPTIONS=halt_on_error=1

# Some versions of ThreadSanitizer cannot start in a fully randomised address space.
sweep() {
    setarch -R "$program" --threads=1,3 --reps=1 --duration=20ms --output=- "$@" >/dev/null 2>"$log"
}

clean() {
    sweep "$@" || { cat "$log" && return 1; }
    echo "clean: $*"
}

program=$1 log=build/races.log
clean --cs=100 --locks=spin,queue,blocking,combining
clean --cs=100 --locks=rw --reads=50% --lock-count=3 --lines=2
clean --workload=steal --locks=packed-cas,futex-mutex,atomic-flag --loop-length=64
clean --workload=reduce --locks=per-thread,atomics,futex-mutex
clean --workload=refcount --locks=lock-free,futex-mutex
clean --locks=barrier --think=1us
clean --workload=condition
clean --workload=condition --producers=2 --timeout=50us
clean --workload=handoff
clean --workload=handoff --rate=10k --burst=4
clean --workload=handoff --locks=blocking --producers=2 --permits=3 --timeout=50us

# It must also be able to object: `none` leaves the data unprotected.
if sweep --cs=100 --locks=none; then exit 1; fi
grep -m1 'data race' "$log"
