# The libraries that `profile` and `swap` load into a user's program: one for each command, and one
# for each built-in lock. They are built without sanitizers, because the user's program has no
# sanitizer's runtime, and are then embedded in lockbench.
PRELOAD := bench/program/preload
PRELOAD_SOURCES := $(filter $(PRELOAD)/%,$(SOURCES))
SOURCES := $(filter-out $(PRELOAD_SOURCES),$(SOURCES))
PRELOAD_COMMON := $(wildcard $(PRELOAD)/*.[ch]) $(BUILD)/config.mk \
	bench/system/clock.h bench/system/random.h
SHARED_CODE = $(CPPFLAGS) $(WARNINGS) $(filter-out -fsanitize%,$(CODE) $(1)) -fPIC
SHARED_LINK = $(filter-out -fsanitize%,$(LDFLAGS)) -shared -s
# Each library is compiled as one unit, so that a lock call is inlined from end to end.
LINK_PRELOAD = $(CC) -std=c11 $(INCLUDES) $(call SHARED_CODE,$(CFLAGS)) -fvisibility=hidden \
	-ftls-model=initial-exec -static-libgcc -Wl,-z,now \
	$(SHARED_LINK) -o $@ $(filter %.o,$^) $(addprefix -include ,$(filter %.c,$^)) -x c /dev/null -ldl

$(BUILD)/shared/profile.so: $(wildcard $(PRELOAD)/profile/*) $(PRELOAD_COMMON) bench/stats/histogram.h
	$(call quiet,link $@) $(LINK_PRELOAD) -Wl,--wrap=_Unwind_Find_FDE
$(BUILD)/shared/swap.so: $(wildcard $(PRELOAD)/swap/*) $(PRELOAD_COMMON) bench/threads/numa.h \
		$(BUILD)/shared/wait.o
	$(call quiet,link $@) $(LINK_PRELOAD)
# The contender calls these functions, so they are not hidden.
$(BUILD)/shared/wait.o: bench/system/wait.c locks/lockbench.h $(PRELOAD_COMMON)
	$(call quiet,compile $< for swap) $(CC) -std=c11 $(INCLUDES) $(call SHARED_CODE,$(CFLAGS)) -c -o $@ $<

# Of the optional libraries, each lock keeps only those that it calls.
LINK_LOCK = $(SHARED_LINK) -Wl,-Bsymbolic -MMD -MP -MF $@.d -o $@ $< -Wl,--as-needed $(OPTIONAL_LIBRARIES)
$(BUILD)/shared/%.c.so: %.c $(BUILD)/config.mk bench/program/rules.mk
	$(call quiet,compile $< for swap) $(CC) -std=c11 $(INCLUDES) $(call SHARED_CODE,$(CFLAGS) -g0) $(LINK_LOCK)
$(BUILD)/shared/%.cpp.so: %.cpp $(BUILD)/config.mk bench/program/rules.mk
	$(call quiet,compile $< for swap) $(CXX) -std=c++20 -Ilocks $(call SHARED_CODE,$(CXXFLAGS) -g0) $(LINK_LOCK)

SHARED_LIBRARIES := $(patsubst %,$(BUILD)/shared/%.so,profile swap $(filter-out $(LEFT_OUT),$(LOCKS)))
$(BUILD)/shared/libraries.o: $(SHARED_LIBRARIES) bench/program/embed-libraries.sh bench/program/libraries.h
	$(call quiet,embed the libraries) bench/program/embed-libraries.sh $(BUILD)/shared $(SHARED_LIBRARIES) | \
		$(COMPILE_C) -x c -c -o $@ -
# A sanitized build would make the same libraries again, so it may take those of a finished build.
LIBRARIES_FROM ?= $(BUILD)
$(PROGRAM) $(BUILD)/unit-tests $(BUILD)/fuzzer: $(LIBRARIES_FROM)/shared/libraries.o
-include $(SHARED_LIBRARIES:=.d)

.PHONY: strict-preload
strict: strict-preload
strict-preload:
	@$(COMPILE_C) $(STRICT) -Wstrict-prototypes -Wmissing-prototypes -fsyntax-only $(PRELOAD_SOURCES)
