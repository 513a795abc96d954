tests_bin_suite_SOURCES += \
	tests/replay/properties_test.c tests/replay/rules_test.c \
	tests/replay/stage.c tests/replay/stage.h
EXTRA_DIST += tests/replay/odd-clock.sh

BENCHING = tests/replay/benching.c tests/replay/benching.h
PLAIN_READ = tests/replay/plain_read.c tests/replay/plain_read.h
check_PROGRAMS += tests/bin/bench-replay
tests_bin_bench_replay_SOURCES = tests/replay/benchmark.c $(BENCHING) $(PLAIN_READ)
tests_bin_bench_replay_LDADD = libsimulate.la libanalysis.la

PHONY += bench-replay
if HAVE_MPI
tests_bin_suite_SOURCES += tests/replay/real_test.c
check_PROGRAMS += tests/bin/long-pingpong
tests_bin_long_pingpong_SOURCES = tests/replay/pingpong.c
tests_bin_long_pingpong_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_long_pingpong_LDADD = $(MPI_LIBS)

bench-replay: all tests/bin/bench-replay tests/bin/long-pingpong
	MPITARE="$(abs_top_builddir)/mpitare" MPIEXEC="$(MPIEXEC)" \
		REFERENCE="$(abs_top_srcdir)/data/reference" \
		PINGPONG="$(abs_top_builddir)/tests/bin/long-pingpong" tests/bin/bench-replay $(PART)
else
bench-replay: all tests/bin/bench-replay
	MPITARE="$(abs_top_builddir)/mpitare" tests/bin/bench-replay $(PART)
endif
