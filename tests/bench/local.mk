EXTRA_DIST += tests/bench/two-hosts.sh
tests_bin_suite_SOURCES += tests/bench/jumps_test.c bench/jumps.c

if HAVE_MPI
tests_bin_suite_SOURCES += \
	tests/bench/bench.h \
	tests/bench/command_test.c \
	tests/bench/mock.h \
	tests/bench/operations_test.c \
	tests/bench/tools_test.c \
	tests/bench/topology_test.c bench/topology.c
tests_bin_suite_CPPFLAGS += $(HWLOC_CFLAGS)
tests_bin_suite_LDADD += $(HWLOC_LIBS)

check_LTLIBRARIES += tests/bin/mock_hooks.la tests/bin/mock_tool.la tests/bin/yield.la
BENCH_TOOL_FLAGS = -module -shared -avoid-version -rpath /nowhere

tests_bin_mock_tool_la_SOURCES = tests/bench/mock_tool.c
tests_bin_mock_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_mock_tool_la_LDFLAGS = $(BENCH_TOOL_FLAGS)
tests_bin_mock_tool_la_LIBADD = $(MPI_LIBS)

tests_bin_mock_hooks_la_SOURCES = tests/bench/mock_hooks.c
tests_bin_mock_hooks_la_LDFLAGS = $(BENCH_TOOL_FLAGS)

tests_bin_yield_la_SOURCES = tests/bench/yield.c
tests_bin_yield_la_LDFLAGS = $(BENCH_TOOL_FLAGS)

check_PROGRAMS += tests/bin/linked_driver
tests_bin_linked_driver_SOURCES = tests/bench/mock_tool.c
tests_bin_linked_driver_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_linked_driver_LDADD = $(mpitare_driver_LDADD)

check_PROGRAMS += tests/bin/walking_driver
tests_bin_walking_driver_SOURCES =
tests_bin_walking_driver_LDFLAGS = -no-install
tests_bin_walking_driver_LDADD = libmpitare-driver.la tests/bin/libwalking_tool.la $(MPI_LIBS) \
	$(HWLOC_LIBS) $(JANSSON_LIBS) -lm

check_PROGRAMS += tests/bin/bench-tools
tests_bin_bench_tools_SOURCES = tests/bench/benchmark.c tests/support/run.c
tests_bin_bench_tools_CPPFLAGS = $(tests_bin_suite_CPPFLAGS)
tests_bin_bench_tools_LDADD = libanalysis.la $(CRITERION_LIBS)

PHONY += bench-tools
bench-tools: all-am tests/bin/bench-tools tests/bin/libdeep_tool.la tests/bin/mock_tool.la
	tests/bin/bench-tools --jobs 1
endif

if HAVE_MPIFC
tests_bin_suite_SOURCES += tests/bench/fortran_test.c
endif
