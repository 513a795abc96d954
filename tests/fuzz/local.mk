# make fuzz PARSER=NAME SECONDS=N. It has its own objects, since it needs clang.
PARSER = recording
SECONDS = 600
FUZZ_CC = clang
FUZZ_FLAGS = -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-coverage=trace-cmp

fuzz_folder = tests/bin/fuzz
fuzz_sources = tests/fuzz/targets.c tests/fuzz/targets.h tests/fuzz/unpack.c
fuzz_objects = $(patsubst %.c,$(fuzz_folder)/%.o,$(filter %.c,tests/fuzz/fuzzer.c $(fuzz_sources) \
	$(libanalysis_la_SOURCES) $(libbase_la_SOURCES)))

$(fuzz_folder)/%.o: %.c | $(BUILT_SOURCES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) -std=c11 $(FUZZ_FLAGS) -MMD -MP -I. $(AM_CPPFLAGS) $(CPPFLAGS) \
		-DSRCDIR='"$(abs_top_srcdir)"' -c -o $@ $<

$(fuzz_folder)/fuzzer: $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(FUZZ_FLAGS) $(LDFLAGS) -o $@ $(fuzz_objects) \
		$(filter-out %.la,$(libanalysis_la_LIBADD)) $(LIBS)

-include $(wildcard $(fuzz_objects:.o=.d))

fuzz: $(fuzz_folder)/fuzzer
	$(srcdir)/tests/fuzz/fuzz.sh $(fuzz_folder) '$(PARSER)' -max_total_time='$(SECONDS)'

clean-local: clean-fuzz
clean-fuzz:
	rm -rf $(fuzz_folder)

PHONY += fuzz clean-fuzz
tests_bin_suite_SOURCES += $(fuzz_sources) tests/fuzz/targets_test.c
EXTRA_DIST += tests/fuzz/fuzzer.c tests/fuzz/fuzz.sh tests/fuzz/seed.sh \
	tests/fuzz/seeds
