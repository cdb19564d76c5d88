# Condition variables with one mistake each. make.sh reads this file.
sequence=condition/sequence-condition queue=condition/queue-condition
reads_sequence='unsigned seen = atomic_load_explicit(&condition->sequence, memory_order_relaxed);'
lost='lost (or stolen )?signal|signal .*is lost|broadcast misses'

mutant condition-reads-late explore "$lost" $sequence "$reads_sequence" '' \
    'pthread_mutex_unlock(lock);
    atomic_fetch_add(' "pthread_mutex_unlock(lock); $reads_sequence atomic_fetch_add("
mutant condition-wakes-two explore 'broadcast' $sequence 'wake(condition, LB_WAKE_ALL);' 'wake(condition, 2);'
mutant condition-wakes-32 check 'wide broadcast: a broadcast misses' $sequence \
    'wake(condition, LB_WAKE_ALL);' 'wake(condition, 32);'
mutant condition-breaks-chain check 'a broadcast misses' $queue 'if (!gave_up && me->next) sleeper_wake(me->next);' ''

# Signals are permits that any waiter may take, also one that came later.
mutant condition-stolen explore 'stolen signal' $sequence \
    "$reads_sequence" 'atomic_fetch_add(&condition->sleepers, 1);' \
    'unlock(lock);
    atomic_fetch_add(&condition->sleepers, 1);' 'unlock(lock);' \
    'bool is_woken = sleep_until(&condition->sequence, seen, deadline_ns);' \
    'bool is_woken = true; for (unsigned n; !(n = condition->sequence) || !atomic_compare_exchange_strong(&condition->sequence, &n, n - 1);) sleep_until(&condition->sequence, 0, deadline_ns);' \
    'atomic_fetch_sub_explicit(&condition->sleepers, 1, memory_order_relaxed);' '' \
    'atomic_fetch_add(&condition->sequence, 1);' \
    'for (unsigned n; count > 0 && (n = condition->sleepers);) if (atomic_compare_exchange_strong(&condition->sleepers, &n, n - 1)) count--, condition->sequence++, lb_futex_wake(&condition->sequence, 1); return;' \
    '.condition_wait_until = wait_until' '.condition_wait_until = NULL' 'wake(condition, LB_WAKE_ALL);' 'wake(condition, 1000);'

# Timeouts.
mutant condition-timeout-swallows explore 'raced a timeout' $sequence \
    'return is_woken;' 'return is_woken && !is_past(deadline_ns);'
mutant condition-timeout-ignores-signal explore 'raced a timeout' $queue \
    'return !gave_up;' 'return !is_late;' 'bool gave_up = false;' 'bool gave_up = false, is_late = false;' \
    'gave_up = leave_queue(' 'is_late = true; gave_up = leave_queue('
mutant condition-keeps-last explore "$lost" $queue 'if (condition->last == me) condition->last = previous;' \
    'if (condition->last == me && !previous) condition->last = NULL;'
mutant condition-time-of-day check 'condition_wait_until gave up before its deadline' $sequence \
    'FUTEX_WAIT_BITSET_PRIVATE' 'FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME'

# Orders that are too weak.
mutant condition-load-passes-store explore "$lost" $sequence 'atomic_fetch_add(&condition->sequence, 1);' \
    'atomic_fetch_add_explicit(&condition->sequence, 1, memory_order_release);'
mutant condition-stale-sleepers explore "$lost" $sequence 'atomic_load(&condition->sleepers)' \
    'atomic_load_explicit(&condition->sleepers, memory_order_acquire)'
mutant condition-relaxed-wake check 'data race' $queue '&sleeper->asleep, 0, memory_order_release' \
    '&sleeper->asleep, 0, memory_order_relaxed'

# Sizes.
mutant condition-short-sequence check 'many waits: .*65536 uses by condition_wait' $sequence \
    'bool is_woken = sleep_until(&condition->sequence, seen, deadline_ns);' \
    'bool is_woken = true; for (unsigned now; is_woken && (uint16_t)(now = condition->sequence) <= (uint16_t)seen;) is_woken = sleep_until(&condition->sequence, now, deadline_ns);' \
    'wake(condition, 1);' 'wake(condition, LB_WAKE_ALL);'
mutant condition-small check 'writes outside a condition variable' $sequence 'sizeof(struct condition)' 'sizeof(atomic_uint)'
