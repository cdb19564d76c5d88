# shellcheck shell=bash
# Broken seqlocks, and broken reader-writer locks with a line for each reader. make.sh reads this,
# and supplies `mutant`.

mutant seqlock-ignores-odd check 'torn read' rw/seqlock '% 2 == 1) spin_once();' '% 2 == 2) spin_once();'
mutant seqlock-only-odd check 'torn read' rw/seqlock 'memory_order_relaxed) != begun' 'memory_order_relaxed) % 2'
mutant seqlock-counts-down explore 'torn read' rw/seqlock 'odd + 1' 'odd - 1'
mutant seqlock-retries-for-ever explore deadlock rw/seqlock '    return begun;' '    return begun / 2;'

# Sequences that are too narrow.
mutant seqlock-short-sequence check 'long read: torn read' rw/seqlock \
    'return atomic_load_explicit((atomic_sequence *)lock, memory_order_relaxed) != begun' \
    'return (uint16_t)(atomic_load_explicit((atomic_sequence *)lock, memory_order_relaxed) - begun)'
mutant seqlock-truncates explore 'after 2.15 G .*deadlock' rw/seqlock '    return begun;' '    return (uint32_t)begun;'

# Orders that are too weak. None of the first four fails under sequential consistency.
mutant seqlock-no-writer-fence explore 'torn read' rw/seqlock 'atomic_thread_fence(memory_order_release);' ''
mutant seqlock-no-reader-fence explore 'torn read' rw/seqlock 'atomic_thread_fence(memory_order_acquire);' '' \
    'memory_order_relaxed) != begun' 'memory_order_acquire) != begun'
mutant seqlock-relaxed-begin explore 'torn read' rw/seqlock '(sequence, memory_order_acquire)' '(sequence, memory_order_relaxed)'
mutant seqlock-relaxed-release explore 'torn read|data race' rw/seqlock 'odd + 1, memory_order_release' 'odd + 1, memory_order_relaxed'
mutant sharded-load-passes-mark explore 'exclusion' rw/sharded-rw \
    'atomic_store(&(*(struct mark **)self)->is_set, 1);' \
    'atomic_store_explicit(&(*(struct mark **)self)->is_set, 1, memory_order_release);'
mutant sharded-relaxed-leave check 'data race' rw/sharded-rw 'is_set, 0, memory_order_release' 'is_set, 0, memory_order_relaxed'
mutant sharded-skips-last check 'exclusion' rw/sharded-rw 'reader_count = context->threads' 'reader_count = context->threads - 1'
