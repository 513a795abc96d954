tests_bin_suite_SOURCES += tests/workers/agreement.c tests/workers/agreement.h tests/workers/turns_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/workers/workers_test.c
check_LTLIBRARIES += tests/bin/mortal.la
tests_bin_mortal_la_SOURCES = tests/workers/mortal.c
tests_bin_mortal_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_mortal_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_mortal_la_LIBADD = $(MPI_LIBS)

check_PROGRAMS += tests/bin/bench-workers
tests_bin_bench_workers_SOURCES = tests/workers/benchmark.c $(BENCHING) $(PLAIN_READ)
tests_bin_bench_workers_LDADD = libsimulate.la libanalysis.la

PHONY += bench-workers
bench-workers: all tests/bin/bench-workers
	MPITARE="$(abs_top_builddir)/mpitare" tests/bin/bench-workers $(PART)
endif
