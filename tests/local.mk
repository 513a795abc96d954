tests_bin_suite_SOURCES += tests/support/run.c tests/support/run.h
tests_bin_suite_CPPFLAGS = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) \
	-DBUILDDIR='"$(abs_top_builddir)"' -DSRCDIR='"$(abs_top_srcdir)"'
tests_bin_suite_LDADD = libsimulate.la libanalysis.la $(CRITERION_LIBS)

if HAVE_CRITERION
check_PROGRAMS += tests/bin/suite

# For a build with sanitizers. Criterion passes a test that leaks unless it aborts; the monitor is
# also preloaded into programs that have no sanitizer; and hwloc's PCI plug-in leaks.
test_environment = ASAN_OPTIONS=abort_on_error=1:verify_asan_link_order=0 \
	UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 HWLOC_COMPONENTS=-pci \
	LSAN_OPTIONS=suppressions='$(abs_top_srcdir)/tests/support/leaks.supp':print_suppressions=0
EXTRA_DIST += tests/support/leaks.supp

# One test at a time: MPI ranks spin, and would starve another test's.
check-local: $(check_PROGRAMS) $(check_LTLIBRARIES) $(check_DATA)
	$(test_environment) tests/bin/suite --jobs 1 $(TESTFLAGS)
else
check-local:
	@echo "The tests need Criterion: install it (libcriterion-dev), and configure again." >&2
	@exit 1
endif
