# `check` compiles the body of a kind beside a lock, for ThreadSanitizer.
EMBEDDED += $(sort $(wildcard bench/kinds/stage.[ch] bench/kinds/scenario.h bench/kinds/*/body.[ch]))
EMBEDDED += bench/system/random.h

# The tests link the program again, with a kind of their own.
all run-tests: $(BUILD)/link-arguments
$(BUILD)/link-arguments: $(PROGRAM)
	@printf '%s\n' $(OBJECTS) $(LIBRARIES_FROM)/shared/libraries.o $(LIBRARIES) >$@
