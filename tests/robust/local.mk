tests_bin_suite_SOURCES += tests/robust/damage_test.c tests/robust/limits_test.c \
	tests/robust/memory_test.c tests/robust/outputs_test.c

check_LTLIBRARIES += tests/bin/failing_allocator.la
tests_bin_failing_allocator_la_SOURCES = tests/robust/failing_allocator.c
tests_bin_failing_allocator_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

PHONY += check-memory
check-memory:
	MPITARE_TRIALS=1000000 $(MAKE) check TESTFLAGS="--filter 'memory/*'"

if HAVE_MPI
tests_bin_suite_SOURCES += tests/robust/surroundings_test.c

check_PROGRAMS += tests/bin/hooked
tests_bin_hooked_SOURCES = tests/robust/instrumented.c
tests_bin_hooked_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_hooked_CFLAGS = $(AM_CFLAGS) -g -finstrument-functions
tests_bin_hooked_LDADD = $(MPI_LIBS)
endif
