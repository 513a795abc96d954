tests_bin_suite_SOURCES += tests/regions/replay_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/regions/hooks_test.c
tests_bin_suite_CPPFLAGS += -DTEST_MPI_LIBS='"$(MPI_LIBS)"' -DTEST_MPIFC='"$(MPIFC)"'
check_PROGRAMS += tests/bin/instrumented tests/bin/instrumented_with_tool tests/bin/planted_regions
check_LTLIBRARIES += tests/bin/libhook_tool.la tests/bin/idle_hooks.la

tests_bin_libhook_tool_la_SOURCES = tests/regions/hook_tool.c tests/regions/marks.h
tests_bin_libhook_tool_la_LDFLAGS = $(linked_tool_flags)

tests_bin_idle_hooks_la_SOURCES = tests/regions/idle_hooks.c
tests_bin_idle_hooks_la_LDFLAGS = $(mock_tool_flags)

instrumented_flags = $(AM_CFLAGS) -g -finstrument-functions
tests_bin_instrumented_SOURCES = tests/regions/instrumented.c tests/monitor/simulated_clock.c
tests_bin_instrumented_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_instrumented_CFLAGS = $(instrumented_flags)
tests_bin_instrumented_LDFLAGS = -export-dynamic
tests_bin_instrumented_LDADD = $(MPI_LIBS)

tests_bin_instrumented_with_tool_SOURCES = $(tests_bin_instrumented_SOURCES)
tests_bin_instrumented_with_tool_CPPFLAGS = $(MPI_SIDE_CPPFLAGS) -DWITH_TOOL
tests_bin_instrumented_with_tool_CFLAGS = $(instrumented_flags)
tests_bin_instrumented_with_tool_LDFLAGS = -export-dynamic -no-install
tests_bin_instrumented_with_tool_LDADD = tests/bin/libhook_tool.la $(MPI_LIBS)

tests_bin_planted_regions_SOURCES = tests/regions/planted.c
tests_bin_planted_regions_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_planted_regions_CFLAGS = $(instrumented_flags)
tests_bin_planted_regions_LDADD = libbase.la $(MPI_LIBS)

PHONY += bench-regions
bench-regions: all tests/bin/planted_regions tests/bin/libhook_tool.la tests/bin/idle_hooks.la
	@python3 $(srcdir)/tests/regions/benchmark.py '$(abs_builddir)' '$(MPIEXEC)' $(PARTS)
endif
EXTRA_DIST += tests/regions/benchmark.py tests/regions/throwing.cpp tests/regions/fortran.f90
