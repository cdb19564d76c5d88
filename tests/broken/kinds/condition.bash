# Condition variables with one mistake each. make.sh reads this file.
sequence=condition/sequence-condition queue=condition/queue-condition
lost='lost (or stolen )?signal|signal .*is lost|broadcast misses'
sleep='lb_futex_wait(sequence, read_and_unlock(sequence, lock));'
untimed=('.condition_wait_until = wait_until' '.condition_wait_until = NULL')
# A second word counts the waiters.
two_words=('sizeof(atomic_uint)' '2 * sizeof(atomic_uint)' "${untimed[@]}")
count='(atomic_uint *)sequence + 1'

mutant condition-reads-late explore "$lost" $sequence \
    'return seen;' 'return atomic_load_explicit(sequence, memory_order_relaxed);'
mutant condition-wakes-two explore 'broadcast' $sequence 'wake(sequence, LB_WAKE_ALL);' 'wake(sequence, 2);'
mutant condition-wakes-32 check 'wide broadcast: a broadcast misses' $sequence \
    'wake(sequence, LB_WAKE_ALL);' 'wake(sequence, 32);'
mutant condition-breaks-chain explore 'broadcast' $queue 'if (!gave_up && me->next) sleeper_wake(me->next);' ''

# Each signal is a permit that any waiter may take, also one that came later.
mutant condition-stolen explore 'stolen signal' $sequence "${two_words[@]}" "$sleep" \
    "++*($count); pthread_mutex_unlock(lock); while (!take_one(sequence)) lb_futex_wait(sequence, 0);" \
    'atomic_fetch_add_explicit(sequence, 1, memory_order_relaxed);' \
    "for (int i = 0; i < count; i++) if (take_one($count)) ++*sequence; else break;" \
    'static void wait_for_ever' \
    'static bool take_one(atomic_uint *word) { unsigned n = *word; while (n) if (atomic_compare_exchange_strong(word, &n, n - 1)) return true; return false; } static void wait_for_ever'

# Timeouts.
mutant condition-timeout-swallows explore 'raced a timeout' $sequence \
    'result != 0 && errno == ETIMEDOUT' 'lb_now_ns() >= deadline_ns'
mutant condition-timeout-ignores-signal explore 'raced a timeout' $queue \
    'return !gave_up;' 'return !is_late;' 'bool gave_up = false;' 'bool gave_up = false, is_late = false;' \
    'gave_up = leave_queue(' 'is_late = true; gave_up = leave_queue('
mutant condition-keeps-last explore "$lost" $queue 'if (condition->last == me) condition->last = previous;' \
    'if (condition->last == me && !previous) condition->last = NULL;'
mutant condition-time-of-day check 'condition_wait_until gave up before its deadline' $sequence \
    'FUTEX_WAIT_BITSET_PRIVATE' 'FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME'

# Orders that are too weak. The first two spare the kernel a call when nobody sleeps, which is right
# only if both the signal's update and its load are sequentially consistent.
# spares_call NAME UPDATE_ORDER LOAD_ORDER
spares_call() {
    mutant "$1" explore "$lost" $sequence "${two_words[@]}" "$sleep" \
        "unsigned seen = read_and_unlock(sequence, lock); ++*($count); lb_futex_wait(sequence, seen); --*($count);" \
        'sequence, 1, memory_order_relaxed);' "sequence, 1, $2); if (!atomic_load_explicit($count, $3)) return;"
}
spares_call condition-load-passes-store memory_order_release memory_order_seq_cst
spares_call condition-stale-sleepers memory_order_seq_cst memory_order_acquire
mutant condition-relaxed-wake check 'ThreadSanitizer: .* own state' $queue '&sleeper->asleep, 0, memory_order_release' \
    '&sleeper->asleep, 0, memory_order_relaxed'

# Sizes.
mutant condition-compares-across-wrap explore 'after 4.29 G .* condition_wait' $sequence "${untimed[@]}" "$sleep" \
    'unsigned seen = read_and_unlock(sequence, lock); for (unsigned now; (now = *(atomic_uint *)sequence) <= seen;) lb_futex_wait(sequence, now);' \
    'wake(sequence, 1);' 'wake(sequence, LB_WAKE_ALL);'
mutant condition-small check 'writes outside a condition variable' $sequence 'sizeof(atomic_uint)' 0
