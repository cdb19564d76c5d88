# make            builds ./lockbench and installs nothing
# make demo       installs what is missing, runs a short sweep, plots it, and chooses a lock
# make test       installs what is missing and runs the tests
# make install    honours PREFIX and DESTDIR; also uninstall, dist, lint, strict, format, fuzz, clean
# SANITIZE=address,undefined (or thread) builds and tests in a folder of its own under build/.

VERSION := 0.1.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g1
CXXFLAGS ?= $(CFLAGS)
comma := ,
BUILD ?= build/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),default)
PROGRAM := $(if $(filter build/default,$(BUILD)),lockbench,$(BUILD)/lockbench)

WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
INCLUDES := -D_GNU_SOURCE -Ibench -Ilocks
# Aligned functions keep one lock's speed independent of the files linked before it. Aligned loops
# keep each copy of work() as fast as the calibrated one: across two cache lines it can take 20%
# longer. With no PLT, a library's lock is as many jumps away as in a program that calls it.
CODE := -pthread -falign-functions=64 -falign-loops=32 -fno-plt \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE_C = $(CC) -std=c11 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CODE) $(CFLAGS)
COMPILE_CXX = $(CXX) -std=c++20 -Ilocks $(CPPFLAGS) $(WARNINGS) $(CODE) $(CXXFLAGS)
LINK = $(CC) $(CODE) $(CFLAGS) $(LDFLAGS) -Wl,--dynamic-list=scripts/build/exports.txt
LIBRARIES = -lcsv -lhwloc -ljansson -ldw -lelf -lcrypt -l:libstdc++.so.6 -lm -ldl $(OPTIONAL_LIBRARIES) $(LDLIBS)

files = $(sort $(shell find $(1) -type f \( -name '*.c' -o -name '*.cpp' $(2) \)))
HEADERS := -o -name '*.h'
# Files in a folder named runtime/ are not linked into the program. They are embedded as text, and
# compiled together with a lock when a command needs them.
RUNTIME := $(sort $(shell find bench -type f -path '*/runtime/*'))
SOURCES := $(filter-out $(RUNTIME),$(call files,bench))
LOCKS := $(filter-out locks/examples/%,$(call files,locks))
EMBEDDED := $(wildcard scripts/plot/*.gp) $(filter-out locks/examples/%,$(call files,locks,$(HEADERS))) \
	$(RUNTIME) bench/system/wait.c bench/system/clock.h $(wildcard bench/system/error.[ch] bench/threads/*.[ch])

.PHONY: verified all demo test run-tests install uninstall dist lint strict format fuzz clean FORCE
.DELETE_ON_ERROR:
all: $(PROGRAM)

# Sets LEFT_OUT and OPTIONAL_LIBRARIES. Everything depends on it, so changed flags rebuild.
ifneq ($(filter-out demo test uninstall dist format verified clean,$(or $(MAKECMDGOALS),all)),)
include $(BUILD)/config.mk
endif
# Remade on every run, but only once: make starts over when an included file changes.
$(BUILD)/config.mk: $(if $(MAKE_RESTARTS),,FORCE)
	@CC='$(CC)' CXX='$(CXX)' FLAGS='$(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' VERSION=$(VERSION) \
		COMPILE_C='$(COMPILE_C)' COMPILE_CXX='$(COMPILE_CXX)' LINK='$(LINK)' \
		SHOWN_FLAGS='$(strip $(CFLAGS) $(CODE))' scripts/build/configure.sh $(BUILD) $(LOCKS)

# A folder with build rules of its own keeps them in a rules.mk.
include $(wildcard bench/*/rules.mk)

OBJECTS := $(patsubst %,$(BUILD)/%.o,$(SOURCES) $(filter-out $(LEFT_OUT),$(LOCKS)) identity embedded)
UNIT_OBJECTS := $(patsubst %,$(BUILD)/%.o,$(wildcard tests/unit/*.c))
PARTS := $(filter-out %/main.c.o,$(OBJECTS))
quiet = @mkdir -p $(@D); $(if $(V),set -x;,echo '  $(1)';)

$(PROGRAM): $(OBJECTS)
	$(call quiet,link $@) $(LINK) -o $@ $^ $(LIBRARIES)
$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(PARTS)
	$(call quiet,link $@) $(LINK) -o $@ $^ $(LIBRARIES) -lcmocka
$(BUILD)/locks/%.o: BUILTIN = -DLOCKBENCH_BUILTIN='"$<"'
# No figure and no large job waits for the code in these folders, which compiles sooner this way.
ifeq ($(origin CFLAGS),file)
$(foreach folder,cli contenders output program sampling,$(BUILD)/bench/$(folder)/%.o): private CFLAGS += -Og
endif
$(BUILD)/%.c.o: %.c $(BUILD)/config.mk
	$(call quiet,compile $<) $(COMPILE_C) $(BUILTIN) -MMD -MP -c -o $@ $<
$(BUILD)/%.cpp.o: %.cpp $(BUILD)/config.mk
	$(call quiet,compile $<) $(COMPILE_CXX) $(BUILTIN) -MMD -MP -c -o $@ $<
$(BUILD)/identity.o: $(BUILD)/identity.c
	$(call quiet,compile $<) $(COMPILE_C) -c -o $@ $<
$(BUILD)/embedded.o: $(EMBEDDED) $(BUILD)/config.mk
	$(call quiet,embed scripts and sources) scripts/build/embed.sh $(EMBEDDED) | $(COMPILE_C) -x c -c -o $@ -
-include $(OBJECTS:.o=.d) $(UNIT_OBJECTS:.o=.d)

# On a busy or slow machine `choose` may be unable to tell. It then says so, and exits 3.
demo:
	@scripts/install-deps.sh demo
	@echo 'Building lockbench, which takes about a minute the first time.'
	@$(MAKE) --no-print-directory -j$$(nproc) >/dev/null
	@mkdir -p results
	./lockbench --threads=1,2,1x,2x,4x --cs=100ns,10us --reps=3 --output=results/demo.csv --force
	./lockbench plot results/demo.csv
	./lockbench choose --locks=ticket,atomic-flag,parking-lot --budget=12s \
		--output=results/demo-choice.csv --force || test $$? = 3

test:
	@scripts/install-deps.sh test
	@$(MAKE) --no-print-directory -j$$(nproc) run-tests
run-tests: $(PROGRAM) $(BUILD)/unit-tests
	@LOCKBENCH='$(abspath $(PROGRAM))' SANITIZE='$(SANITIZE)' tests/run.sh $(BUILD)/unit-tests

INSTALLED := bin/lockbench include/lockbench.h include/lockbench-mutex.h share/pkgconfig/lockbench.pc \
	share/man/man1/lockbench.1 share/bash-completion/completions/lockbench
install: $(PROGRAM)
	@scripts/build/install.sh ./$(PROGRAM) '$(DESTDIR)' '$(PREFIX)' $(VERSION)
uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -f $(INSTALLED) && rm -rf share/doc/lockbench

# `choose` trusts the built-in locks in this list, because CI verifies them and fails if it is stale.
verified:
	@sha256sum $(filter-out locks/examples/%,$(call files,locks,$(HEADERS))) >locks/verified.sha256

dist:
	git archive --prefix=lockbench-$(VERSION)/ -o lockbench-$(VERSION).tar.gz HEAD

ALL_CODE = $(call files,bench locks tests scripts,$(HEADERS))
TIDY_FLAGS = -fno-caret-diagnostics
# The programs that test `export` include headers that it writes.
FOR_EXPORT_TESTS = -I$(BUILD)/exported -Itests/fixtures/export/foreign/include
EXPORTED_it = mcs
EXPORTED_meeting = tournament
$(BUILD)/exported/%.h: $(PROGRAM)
	$(call quiet,export $@) $(abspath $<) export $(EXPORTED_$*) --prefix=$* --output=$@ --force >/dev/null
format:
	@clang-format -i $(ALL_CODE)
lint: $(BUILD)/exported/it.h $(BUILD)/exported/meeting.h
	clang-format --dry-run --Werror $(ALL_CODE)
	shellcheck -x .ci/run $(shell find .ci bench scripts tests -name '*.sh' -o -name '*.bats' -o -name '*.bash')
	@printf '%s\n' $(filter-out $(LEFT_OUT),$(filter %.c,$(ALL_CODE))) | \
		xargs -P$$(nproc) -I{} clang-tidy --quiet {} -- -std=c11 $(TIDY_FLAGS) $(INCLUDES) $(FOR_EXPORT_TESTS)
	@printf '%s\n' $(filter-out $(LEFT_OUT),$(filter %.cpp,$(ALL_CODE))) | \
		xargs -P$$(nproc) -I{} clang-tidy --quiet {} -- -std=c++20 $(TIDY_FLAGS) -Ilocks

STRICT := -Werror -Wconversion -Wpedantic -Wundef -Wvla -Wwrite-strings -Wcast-align -Wformat-security
strict:
	@printf '%s\n' $(SOURCES) $(filter %.c,$(RUNTIME) $(filter-out $(LEFT_OUT),$(call files,locks))) | xargs -P$$(nproc) -n20 \
		$(COMPILE_C) $(STRICT) -Wstrict-prototypes -Wmissing-prototypes -fsyntax-only
	@$(COMPILE_CXX) $(STRICT) -fsyntax-only $(filter %.cpp,$(filter-out $(LEFT_OUT),$(call files,locks)))

FUZZ_SECONDS ?= 60
fuzz:
	@$(MAKE) --no-print-directory -j$$(nproc) CC=clang CXX=false BUILD=build/fuzz \
		SANITIZE=fuzzer-no-link,address,undefined build/fuzz/fuzzer
	tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS)
$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/readers.c.o $(PARTS)
	$(call quiet,link $@) $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

clean:
	rm -rf build lockbench
