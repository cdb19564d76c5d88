# `check` compiles the body of a kind beside a lock, for ThreadSanitizer.
EMBEDDED += $(sort $(wildcard bench/kinds/stage.[ch] bench/kinds/scenario.h bench/kinds/*/body.[ch]))
EMBEDDED += bench/system/random.h
EMBEDDED += bench/kinds/condition/scenarios.c bench/kinds/condition/scenarios.h
