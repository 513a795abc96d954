tests_bin_suite_SOURCES += tests/weigh/contrast_test.c tests/weigh/slowing_test.c
EXTRA_DIST += tests/weigh/bench.sh

if HAVE_MPI
tests_bin_suite_SOURCES += tests/weigh/weigh_test.c
check_PROGRAMS += tests/bin/mixer tests/bin/resident
check_LTLIBRARIES += tests/bin/strict_tool.la

tests_bin_mixer_SOURCES = tests/weigh/mixer.c
tests_bin_mixer_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_mixer_CFLAGS = $(AM_CFLAGS) -finstrument-functions
tests_bin_mixer_LDADD = $(MPI_LIBS)

tests_bin_resident_SOURCES = tests/weigh/resident.c
tests_bin_resident_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_resident_LDADD = $(MPI_LIBS)

tests_bin_strict_tool_la_SOURCES = tests/weigh/strict_tool.c
tests_bin_strict_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_strict_tool_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_bin_strict_tool_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_strict_tool_la_LIBADD = $(MPI_LIBS)

PHONY += bench-weigh
bench-weigh: all tests/bin/resident
	@MPIEXEC=$(call quoted,$(MPIEXEC)) $(srcdir)/tests/weigh/bench.sh $(or $(PROGRAM),data/example/heat)
endif
