tests_bin_suite_SOURCES += tests/predict/loggopsim_test.c tests/predict/predict_test.c
EXTRA_DIST += tests/predict/accuracy.py

if HAVE_MPI
tests_bin_suite_SOURCES += tests/predict/live_test.c
check_LTLIBRARIES += tests/bin/span.la
tests_bin_span_la_SOURCES = tests/predict/span.c
tests_bin_span_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_bin_span_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_span_la_LIBADD = libbase.la

check_PROGRAMS += tests/bin/bare_program
tests_bin_bare_program_SOURCES = tests/library/program.c
tests_bin_bare_program_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_bare_program_LDADD = $(MPI_LIBS)
endif
