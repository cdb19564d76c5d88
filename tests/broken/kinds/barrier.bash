# Broken barriers, for make.sh.
mutant barrier-relaxed-round check 'data race' barrier/central-spin \
    'round, memory_order_release' 'round, memory_order_relaxed'
mutant barrier-arrival-only-releases explore 'data race' barrier/central-yield \
    memory_order_acq_rel memory_order_release
mutant barrier-relaxed-flag explore 'data race' barrier/tournament \
    'word, memory_order_acquire' 'word, memory_order_relaxed'
mutant barrier-late-reset explore 'deadlock|early departure' examples/barrier \
    'atomic_store_explicit(&barrier->arrivals, 0, memory_order_relaxed);' '' \
    'round + 1, memory_order_release);' 'round + 1, memory_order_release); barrier->arrivals = 0;'
mutant barrier-reads-round-late explore deadlock examples/barrier \
    'if (earlier + 1 ==' 'round = barrier->round; if (earlier + 1 =='
mutant barrier-wakes-one explore 'lost wake-up' barrier/central-sleep LB_WAKE_ALL 1
mutant barrier-misses-sleeper explore 'lost wake-up' barrier/central-sleep \
    'atomic_exchange_explicit(word,' '*word; atomic_store_explicit(word,'
mutant barrier-trusts-wake-up check 'early departure' barrier/central-sleep \
    'while (!is_over(word, round));' 'while (is_over(word, round) && false);'
mutant barrier-false-sleeps check 'claims .sleeps' barrier/central-yield '.name' '.sleeps = true, .name'
mutant barrier-one-step-short explore 'early departure' barrier/dissemination \
    'distance < me->threads' '2 * distance <= me->threads'
mutant barrier-overtaken-flag explore deadlock barrier/dissemination '!= round - 1' '== round'
mutant barrier-short-count explore deadlock barrier/central-spin \
    '+ 1 == round * members' '+ 1 == (uint16_t)round * members'
mutant barrier-compares-across-wrap explore 'calls of wait: early departure' barrier/central-spin \
    '!= round - 1' '>= round'
