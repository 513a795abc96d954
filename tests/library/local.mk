tests_bin_suite_SOURCES += tests/library/lookup_test.c tests/library/packaging_test.c \
	tests/library/script.c tests/library/script.h
tests_bin_suite_LDADD += libmpitare.la
# make lint takes these flags, and the example includes the header as a user does.
tests_bin_suite_CPPFLAGS += -I$(srcdir)/library
EXTRA_DIST += tests/library/from_the_page.py tests/library/table.json tests/library/user.cpp

check_PROGRAMS += tests/bin/bench-lookup
tests_bin_bench_lookup_SOURCES = tests/library/benchmark.c
tests_bin_bench_lookup_LDADD = libmpitare.la libanalysis.la

PHONY += bench-lookup
bench-lookup: tests/bin/bench-lookup
	tests/bin/bench-lookup

if HAVE_MPI
tests_bin_suite_SOURCES += tests/library/example_test.c
check_LTLIBRARIES += tests/bin/example_profiler.la
tests_bin_example_profiler_la_SOURCES = library/example/profiler.c
tests_bin_example_profiler_la_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/library
tests_bin_example_profiler_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_bin_example_profiler_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_example_profiler_la_LIBADD = libmpitare.la $(MPI_LIBS)

check_PROGRAMS += tests/bin/example_program
tests_bin_example_program_SOURCES = tests/library/program.c library/example/profiler.c
tests_bin_example_program_CPPFLAGS = $(tests_bin_example_profiler_la_CPPFLAGS)
tests_bin_example_program_LDFLAGS = -no-install
tests_bin_example_program_LDADD = libmpitare.la $(MPI_LIBS)
endif
