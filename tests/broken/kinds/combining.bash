# shellcheck shell=bash
# Broken combining locks. make.sh reads this, and supplies `mutant`.

# A section runs twice, too late, or beside another.
mutant combining-done-first explore 'before its section' combining/flat-combining \
    'section(record->argument);' \
    'void *argument = record->argument; atomic_store(&record->section, NULL); section(argument); served++; continue;'
mutant combining-runs-own-again check 'ran twice' combining/flat-combining \
    '    combine(combiner);' '    section(argument); atomic_store(&mine->section, NULL); combine(combiner);'
mutant combining-frees-flag-early check 'ran at once|ran twice' combining/flat-combining \
    '    flag_release(&combiner->held, NULL);' '    flag_release(&combiner->held, NULL); run_published(combiner);'
mutant combining-argument-last explore 'not its own|ran twice' combining/flat-combining \
    'mine->argument = argument;' '' '    while (!flag_try(' '    mine->argument = argument; while (!flag_try('

# A waiter is forgotten.
mutant combining-tries-once explore deadlock combining/flat-combining \
    '        spin_once();' '        while (atomic_load(&mine->section)) spin_once();'
mutant combining-batch-ends-done explore 'before its section' combining/cc-synch \
    '&node->state, AT_HEAD,' '&node->state, node->next ? DONE : AT_HEAD,'
mutant combining-link-read-late explore 'deadlock|crash|ran twice|before its section' combining/cc-synch \
    'node = next;' 'node = node->next; if (!node) return;'
mutant combining-false-fifo check 'claims .fifo' combining/flat-combining '.name' '.fifo = true, .name'
mutant combining-false-fifo-simulated explore 'false FIFO' combining/flat-combining '.name' '.fifo = true, .name'
mutant combining-byte-of-records check 'many waiters' combining/flat-combining \
    'records[context->thread_index]' 'records[(uint8_t)context->thread_index]'

# Orders that are too weak: for the argument, for the result, and from one section to the next.
mutant combining-relaxed-request check 'data race|not its own|crash|ran twice' combining/cc-synch \
    '&mine->next, empty, memory_order_release' '&mine->next, empty, memory_order_relaxed'
mutant combining-relaxed-done check 'data race' combining/cc-synch 'DONE, memory_order_release' 'DONE, memory_order_relaxed'
mutant combining-relaxed-wait check 'data race' combining/flat-combining \
    '&mine->section, memory_order_acquire' '&mine->section, memory_order_relaxed'
mutant combining-relaxed-head check 'data race' combining/cc-synch \
    'AT_HEAD, memory_order_release' 'AT_HEAD, memory_order_relaxed'
