tests_bin_suite_SOURCES += tests/robust/damage_test.c tests/robust/limits_test.c \
	tests/robust/memory_test.c tests/robust/outputs_test.c

check_LTLIBRARIES += tests/bin/failing_allocator.la
tests_bin_failing_allocator_la_SOURCES = tests/robust/failing_allocator.c
tests_bin_failing_allocator_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

PHONY += check-memory
check-memory: all tests/bin/suite tests/bin/failing_allocator.la
	$(test_environment) MPITARE_TRIALS=1000000 tests/bin/suite --filter 'memory/*'

if HAVE_MPI
tests_bin_suite_SOURCES += tests/robust/surroundings_test.c
endif
