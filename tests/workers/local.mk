tests_bin_suite_SOURCES += tests/workers/agreement.c tests/workers/agreement.h tests/workers/turns_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/workers/workers_test.c
check_LTLIBRARIES += tests/bin/mortal.la
tests_bin_mortal_la_SOURCES = tests/workers/mortal.c
tests_bin_mortal_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_mortal_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_mortal_la_LIBADD = $(MPI_LIBS)
endif
