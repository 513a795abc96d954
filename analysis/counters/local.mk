libanalysis_la_SOURCES += analysis/counters/counters.c analysis/counters/counters.h
mpitare_SOURCES += cli/counters/counters_view.c cli/counters/counters_view.h

tests_bin_suite_SOURCES += tests/counters/arithmetic_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/counters/events_test.c tests/counters/can_count.h
check_PROGRAMS += tests/bin/can_count
tests_bin_can_count_SOURCES = tests/counters/can_count.c
tests_bin_can_count_CPPFLAGS = $(AM_CPPFLAGS) $(PAPI_CFLAGS)
tests_bin_can_count_LDADD = $(PAPI_LIBS)

check_PROGRAMS += tests/bin/toucher
tests_bin_toucher_SOURCES = tests/counters/toucher.c
tests_bin_toucher_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_toucher_LDADD = $(MPI_LIBS)
endif
