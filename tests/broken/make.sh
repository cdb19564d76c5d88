#!/bin/bash
# make.sh FOLDER: writes broken locks there, each a real lock with one realistic mistake.
# Prints "NAME COMMAND FINDING" for each: that command must report a failure that matches FINDING.
set -euo pipefail
folder=$1
locks=$(dirname "$0")/../../locks

# with_parts FILE: prints it with each part that it includes, unless $included already has that part
with_parts() {
    local line
    while IFS= read -r line; do
        if [[ ! $line =~ ^#include\ [\"\<](parts/.*|lockbench-mutex.h)[\"\>] ]]; then
            [[ $line == '#pragma once' ]] || printf '%s\n' "$line"
        elif [[ $included != *" ${BASH_REMATCH[1]}"* ]]; then
            included+=" ${BASH_REMATCH[1]}"
            with_parts "${BASH_REMATCH[1]}"
        fi
    done <"$locks/$1"
}

# The lock with its parts, on long lines so that an edit need not know the layout.
flatten() {
    local included=
    with_parts "$1.c" | sed -zE 's/([,=(])\n +/\1 /g'
}

# mutant NAME COMMAND FINDING LOCK RIGHT WRONG [RIGHT WRONG]...
mutant() {
    local name=$1 command=$2 finding=$3 lock=$4 source
    source=$(flatten "$lock")
    for ((i = 5; i < $#; i += 2)); do
        local right=${*:i:1} wrong=${*:i+1:1}
        [[ $source == *"$right"* ]] || { echo "$name: $lock no longer has: $right" >&2 && exit 1; }
        source=${source/"$right"/"$wrong"}
    done
    printf '%s\n' "$source" >"$folder/$name.c"
    echo "$name $command $finding"
}

mutant check-then-set explore 'broken exclusion' spin/ttas \
    'return !atomic_exchange_explicit(held, 1, memory_order_acquire);' \
    'if (*held) return false; *held = 1; return true;'
mutant relaxed-release check 'data race' spin/ttas 'lock, 0, memory_order_release' 'lock, 0, memory_order_relaxed'
mutant relaxed-acquire check 'data race' queue/clh 'busy, memory_order_acquire' 'busy, memory_order_relaxed'
mutant missed-wake-up explore 'lost wake-up' blocking/futex-mutex \
    'MUTEX_CONTENDED, deadline_ns);' 'MUTEX_CONTENDED, deadline_ns); if (mutex_try(word, NULL)) return true;'
mutant loses-patience check 'long hold: broken exclusion' blocking/futex-mutex \
    'mutex_park(lock, NO_DEADLINE);' 'mutex_park(lock, lb_now_ns() + 90000000);'
mutant late-successor explore deadlock queue/mcs \
    'while (!(next = atomic_load_explicit(&node->next, memory_order_acquire))) spin_once();' ''
mutant false-fifo check 'claims .fifo' spin/ttas '.name' '.fifo = true, .name'
mutant false-fifo-simulated explore 'false FIFO' queue/reciprocating '.name' '.fifo = true, .name'
mutant plain-increment explore 'exclusion|deadlock|FIFO' spin/ticket \
    'atomic_fetch_add_explicit(&tickets->next, 1, memory_order_relaxed)' '(*(unsigned *)&tickets->next)++'
mutant small-node check 'writes outside self' queue/mcs 'sizeof(struct mcs_node)' 'sizeof(struct mcs_node *)'
mutant small-lock check 'writes outside the lock' spin/anderson '2 * sizeof(struct slot)' 0
mutant one-node-per-thread check 'two locks' queue/mcs 'static void acquire(void *lock, void *self) {' \
    $'static _Thread_local struct mcs_node only;\n#define mcs_leave(lock, self) mcs_leave(lock, &only)\nstatic void acquire(void *lock, void *self) { self = &only;'
mutant try-keeps-ticket check 'try: .*spinning' spin/ticket \
    '.try_acquire = ticket_try' '.try_acquire = hasty'
sed -i 's/^static void acquire/static bool hasty(void *l, void *s) { return !ticket_place(l, ticket_keep(l, s)); }\n&/' \
    "$folder/try-keeps-ticket.c"
mutant reader-walks-in check '(shared|queued readers): broken exclusion' rw/rw-spin \
    'while (atomic_load_explicit(word, memory_order_acquire) & WRITER) spin_once();' ''
# After a spurious wake-up it enters beside the holder, or after it with nothing to order the two.
mutant trusts-wake-up explore 'exclusion|FIFO|data race' blocking/mcs-park 'while (!mcs_is_granted(node)) lb_futex' 'if (!mcs_is_granted(node)) lb_futex'
mutant reuses-own-node explore 'deadlock|FIFO' queue/clh 'waiter->inherited = previous;' ''

# Orders that are too weak. The first two hang, and pass under sequential consistency.
mutant relaxed-link explore 'deadlock' queue/mcs \
    '&previous->next, node, memory_order_release' '&previous->next, node, memory_order_relaxed'
mutant load-passes-store explore 'lost wake-up' blocking/wait-table 'atomic_exchange((atomic_uchar *)lock, 0);' \
    'atomic_store_explicit((atomic_uchar *)lock, 0, memory_order_release);' \
    '"yields before each sleep", 16' '"yields before each sleep", 0'
mutant fence-after-release explore 'data race' spin/ttas 'lock, 0, memory_order_release);' \
    'lock, 0, memory_order_relaxed); atomic_thread_fence(memory_order_seq_cst);'
mutant fence-before-acquire explore 'data race' spin/ttas 'return !atomic_exchange_explicit(held, 1, memory_order_acquire);' \
    'atomic_thread_fence(memory_order_seq_cst); return !atomic_exchange_explicit(held, 1, memory_order_relaxed);'

# A wake-up is lost when the version wraps, which takes many turns of many threads.
mutant wrap-skips-wake explore 'lost wake-up' blocking/wait-table \
    'atomic_fetch_add(&slot->version, 1);' 'if (atomic_fetch_add(&slot->version, 1) % 16 == 15) return;' \
    '"yields before each sleep", 16' '"yields before each sleep", 0'
mutant looks-after-release explore 'unsafe to free' blocking/futex-mutex \
    '.release = mutex_release' '.release = release, .safe_to_free = true' 'static bool acquire_until' \
    'static void release(void *lock, void *self) { mutex_release(lock, self); if (*(atomic_uint *)lock) lb_yield(); } static bool acquire_until'

# The faults that the original semaphores seem to have.
mutant release-acquires check 'data race' blocking/futex-semaphore \
    '&old, next, memory_order_release' '&old, next, memory_order_acquire'
mutant waker-looks-first explore 'lost wake-up' blocking/wait-table 'atomic_exchange((atomic_uchar *)lock, 0);' \
    'unsigned waiters = slot_of(lock)->waiters; atomic_store((atomic_uchar *)lock, 0); if (!waiters) return;'
mutant permits-twice check 'exclusion|permits' blocking/futex-semaphore 'context->permits * PERMIT' '2 * context->permits * PERMIT'
mutant abandoned-ticket check 'timed: .*no progress' blocking/binary-semaphore \
    'if (is_past(deadline_ns)) return false;' 'if (is_past(deadline_ns)) return ticket_take(&semaphore->queue), false;'
mutant relative-deadline check 'before its deadline' blocking/futex-semaphore \
    'old | SLEEPERS, deadline_ns)' 'old | SLEEPERS, deadline_ns == NO_DEADLINE ? NO_DEADLINE : deadline_ns - lb_now_ns())'
mutant head-never-sleeps check 'claims .sleeps' blocking/binary-semaphore '(place + 1)' 'place'
mutant wake-one-forgets explore 'lost wake-up' blocking/futex-semaphore 'duty = wake_all ? 0 : SLEEPERS;' ''

# Readers. The first takes the lock as a writer would, if it had to wait and then finds it idle.
mutant queued-reader-excludes check 'queued readers: .*inside together' rw/rw-spin \
    'if (!(atomic_fetch_add_explicit(word, READER' \
    'while (*word & WRITER) { lb_yield(); if ((*(bool *)self = try_acquire(lock, self))) return; } if (!(atomic_fetch_add_explicit(word, READER' \
    'lock, READER, memory_order_release);' 'lock, *(bool *)self ? WRITER : READER, memory_order_release); *(bool *)self = false;' \
    '.name' '.thread_size = sizeof(bool), .name'
mutant try-reader-walks-in check 'try shared: broken exclusion' rw/rw-spin 'while (!(old & WRITER))' 'for (;;)'
mutant try-reader-wants-idle check 'try shared: .*only readers hold' rw/rw-spin 'while (!(old & WRITER))' 'while (!old)'
mutant relaxed-try-reader check 'data race on the protected' rw/rw-spin \
    'old + READER, memory_order_acquire' 'old + READER, memory_order_relaxed'

# Counters that are too narrow.
mutant short-serving check 'many uses: .*65536 uses by acquire' spin/ticket \
    'atomic_uint next, serving;' 'atomic_uint next; atomic_ushort serving;' '.try_acquire = ticket_try' '.try_acquire = NULL'
mutant try-truncates check 'many uses: .*by try_acquire' spin/ticket \
    '&serving, serving + 1,' '&serving, (uint16_t)serving + 1u,'
mutant compares-across-wrap check 'many uses: broken exclusion' spin/ticket \
    'ticket_place(lock, ticket) != 0' '(uint16_t)((struct tickets *)lock)->serving < (uint16_t)ticket' \
    '.try_acquire = ticket_try' '.try_acquire = NULL'
mutant byte-of-tickets check 'many waiters: broken exclusion' spin/ticket \
    'ticket_place(lock, ticket) != 0' '(uint8_t)ticket_place(lock, ticket) != 0'
mutant byte-of-sleepers check 'many waiters: lost wake-up' blocking/wait-table \
    'if (atomic_load(&slot->waiters) == 0) return;' 'if ((uint8_t)atomic_load(&slot->waiters) == 0) return;' \
    '&slot->version, LB_WAKE_ALL' '&slot->version, 1' '"yields before each sleep", 16' '"yields before each sleep", 0' \
    '.acquire_until = acquire_until' '.acquire_until = NULL'
mutant waiters-carry check 'many waiters: deadlock.*spinning' spin/ttas \
    'static void acquire(void *lock, void *self) {' \
    'static void acquire(void *lock, void *self) { atomic_uint *waiters = (atomic_uint *)lock + 1; ++*waiters; while (!flag_try(lock, self) || *waiters > 255) spin_once(); --*waiters; return;' \
    '.size = sizeof' '.size = 2 * sizeof'
mutant byte-of-readers check 'many readers: broken exclusion' rw/phase-fair \
    'atomic_load_explicit(&rw->readers_out, memory_order_acquire) != readers' \
    '(atomic_load_explicit(&rw->readers_out, memory_order_acquire) - readers) % (256 * READER) != 0'
mutant byte-of-permits check 'many permits' blocking/futex-semaphore \
    'word_release(lock, permits * PERMIT' 'word_release(lock, (uint8_t)permits * PERMIT'

# Our own mutex. Its annotations for ThreadSanitizer must not hide the first two.
ours=blocking/lockbench-mutex
mutant ours-relaxed-release check 'data race' $ours 'LB_MUTEX_FREE_, __ATOMIC_RELEASE' 'LB_MUTEX_FREE_, __ATOMIC_RELAXED'
mutant ours-relaxed-take check 'data race' $ours 'false, __ATOMIC_ACQUIRE' 'false, __ATOMIC_RELAXED'
sleep='lb_mutex_time_left_ns_(deadline_ns));'
mutant ours-takes-after-sleep explore 'lost wake-up' $ours "CONTENDED_, $sleep" \
    "CONTENDED_, $sleep if ((taken = lb_mutex_take_(mutex))) break;"
mutant ours-leaves-without-mark explore 'lost wake-up' $ours "CONTENDED_, $sleep" \
    "CONTENDED_, $sleep if (!lb_mutex_time_left_ns_(deadline_ns)) break;"
mutant ours-counts-after-unlock explore 'lost signal|broadcast misses|stolen' condition/lockbench-condition \
    '__atomic_fetch_add(&cond->waiters, 1, __ATOMIC_RELAXED);' '' \
    'bool in_time = lb_mutex_sleep_(&cond' \
    '__atomic_fetch_add(&cond->waiters, 1, __ATOMIC_RELAXED); bool in_time = lb_mutex_sleep_(&cond'

# Each further kind of primitive has a file of its own.
for kind in barrier combining condition optimistic; do
    # shellcheck source=/dev/null
    source "$(dirname "$0")/kinds/$kind.bash"
done
