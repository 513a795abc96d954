tests_bin_suite_SOURCES += tests/races/search_test.c
if HAVE_MPI
tests_bin_suite_SOURCES += tests/races/command_test.c
endif

check_PROGRAMS += tests/bin/bench-races
tests_bin_bench_races_SOURCES = tests/races/benchmark.c
tests_bin_bench_races_LDADD = libsimulate.la libanalysis.la

PHONY += bench-races
bench-races: tests/bin/bench-races
	tests/bin/bench-races
