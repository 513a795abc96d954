tests_bin_suite_SOURCES += tests/install/manual_test.c
EXTRA_DIST += tests/install/installcheck.sh

if HAVE_MPI
installed_launcher = $(MPIEXEC)

tests_bin_suite_SOURCES += tests/install/configure_test.c tests/install/several_test.c
EXTRA_DIST += tests/install/programs/abi_mpi.h tests/install/programs/jump.c \
	tests/install/programs/other_monitor.c
check_LTLIBRARIES += tests/bin/barrier_tool.la tests/bin/newer.la

tests_bin_barrier_tool_la_SOURCES = tests/install/programs/barrier_tool.c
tests_bin_barrier_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_barrier_tool_la_LDFLAGS = $(mock_tool_flags)

tests_bin_newer_la_SOURCES = tests/install/programs/newer.c
tests_bin_newer_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_newer_la_LDFLAGS = $(mock_tool_flags)
tests_bin_newer_la_LIBADD = $(MPI_LIBS)
endif

installcheck-local:
	@MPITARE_MPI='$(MPI_INTERFACE)' $(srcdir)/tests/install/installcheck.sh '$(bindir)' \
		'$(pkgconfigdir)' '$(CC) $(CFLAGS) $(LDFLAGS)' '$(installed_launcher)'

EXTRA_DIST += tests/install/documents.sh tests/install/hurry.bash tests/install/stand-ins
PHONY += check-documents coverage

check-documents: all
	@MPICC='$(MPICC)' MPIEXEC='$(MPIEXEC)' $(srcdir)/tests/install/documents.sh $(srcdir) \
		$(PAGES)

# Builds again, from what the tarball would hold.
# The link lets the tests find the samples. The wrappers are left out, as counting would end their
# tail calls, and gcov's own names are kept out of the libraries' exports.
coverage: distdir
	rm -rf covered && mkdir covered && mv $(distdir) covered/
	ln -s '$(abs_top_srcdir)/../shared' covered/shared
	cd covered/$(distdir) && ./configure --quiet MPICC='$(MPICC)' CXX='c++ --coverage' \
			CFLAGS='-O0 -g1 -fprofile-arcs -ftest-coverage' \
			LDFLAGS='-Wl,--exclude-libs,libgcov.a' && \
		$(MAKE) $(AM_MAKEFLAGS) check \
			WRAPPER_OPTIMIZATION='-O1 -foptimize-sibling-calls -fno-profile-arcs' && \
		gcovr --gcov-ignore-parse-errors --sort-uncovered --print-summary \
			--filter core/ --filter analysis/ core analysis
	rm -rf covered
