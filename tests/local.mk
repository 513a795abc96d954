tests_bin_suite_SOURCES += tests/support/run.c tests/support/run.h
tests_bin_suite_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) \
	-DBUILDDIR='"$(abs_top_builddir)"' -DSRCDIR='"$(abs_top_srcdir)"'
tests_bin_suite_LDADD = libanalysis.la $(CRITERION_LIBS)

if HAVE_CRITERION
check_PROGRAMS += tests/bin/suite

# One test at a time: MPI ranks spin, and would starve another test's.
check-local: $(check_PROGRAMS) $(check_LTLIBRARIES) $(check_DATA)
	tests/bin/suite --jobs 1 $(TESTFLAGS)
else
check-local:
	@echo "The tests need Criterion: install it (libcriterion-dev), and configure again." >&2
	@exit 1
endif
