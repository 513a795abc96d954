tests_bin_suite_SOURCES += \
	tests/monitor/attach_test.c tests/monitor/gauge_test.c tests/monitor/sinks_test.c \
	tests/monitor/strategies_test.c tests/monitor/subject.h tests/monitor/tags_test.c

check_PROGRAMS += tests/bin/subject tests/bin/subject_shared tests/bin/subject_static
check_LTLIBRARIES += tests/bin/busy_tool.la tests/bin/idle_tool.la

tests_bin_subject_SOURCES = tests/monitor/subject.c
tests_bin_subject_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_CFLAGS = $(AM_CFLAGS) -g
tests_bin_subject_LDADD = $(MPI_LIBS)

tests_bin_subject_shared_SOURCES = tests/monitor/subject.c
tests_bin_subject_shared_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_shared_LDFLAGS = -no-install
tests_bin_subject_shared_LDADD = libmpitare-monitor.la $(MPI_LIBS)

tests_bin_subject_static_SOURCES = tests/monitor/subject.c
tests_bin_subject_static_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_static_LDFLAGS = -static
tests_bin_subject_static_LDADD = libmpitare-monitor.la $(MPI_LIBS)

check_PROGRAMS += tests/bin/subject_short_queue
tests_bin_subject_short_queue_SOURCES = tests/monitor/subject.c tests/monitor/short_queue.c
tests_bin_subject_short_queue_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_short_queue_LDFLAGS = -export-dynamic
tests_bin_subject_short_queue_LDADD = $(MPI_LIBS)

check_PROGRAMS += tests/bin/subject_simulated_clock
tests_bin_subject_simulated_clock_SOURCES = tests/monitor/subject.c tests/monitor/simulated_clock.c
tests_bin_subject_simulated_clock_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_simulated_clock_LDFLAGS = -export-dynamic
tests_bin_subject_simulated_clock_LDADD = $(MPI_LIBS)

tests_bin_suite_SOURCES += tests/monitor/stacks_test.c
check_PROGRAMS += tests/bin/climber
tests_bin_climber_SOURCES = tests/monitor/climber.c tests/monitor/climber.h
tests_bin_climber_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_climber_LDADD = $(MPI_LIBS)

mock_tool_flags = -module -shared -avoid-version -rpath /nowhere

tests_bin_busy_tool_la_SOURCES = tests/monitor/busy_tool.c
tests_bin_busy_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_busy_tool_la_LDFLAGS = $(mock_tool_flags)
tests_bin_busy_tool_la_LIBADD = $(MPI_LIBS)

# One mock for each way of attaching, as a library and linked into the subject.
check_LTLIBRARIES += tests/bin/libwalking_tool.la tests/bin/libdeep_tool.la tests/bin/librewriting_tool.la
check_PROGRAMS += tests/bin/subject_walking tests/bin/subject_deep tests/bin/subject_with_tool_inside
linked_tool_flags = -shared -avoid-version -rpath /nowhere

tests_bin_libwalking_tool_la_SOURCES = tests/monitor/walking_tool.c
tests_bin_libwalking_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_libwalking_tool_la_LDFLAGS = $(linked_tool_flags)
tests_bin_libwalking_tool_la_LIBADD = $(MPI_LIBS)

tests_bin_libdeep_tool_la_SOURCES = tests/monitor/deep_tool.c
tests_bin_libdeep_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_libdeep_tool_la_LDFLAGS = $(linked_tool_flags)
tests_bin_libdeep_tool_la_LIBADD = $(MPI_LIBS)

tests_bin_librewriting_tool_la_SOURCES = tests/monitor/rewriting_tool.c
tests_bin_librewriting_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_librewriting_tool_la_LDFLAGS = $(linked_tool_flags)

tests_bin_subject_walking_SOURCES = tests/monitor/subject.c
tests_bin_subject_walking_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_walking_LDFLAGS = -no-install
tests_bin_subject_walking_LDADD = tests/bin/libwalking_tool.la $(MPI_LIBS)

tests_bin_subject_deep_SOURCES = tests/monitor/subject.c
tests_bin_subject_deep_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_deep_LDFLAGS = -no-install
tests_bin_subject_deep_LDADD = tests/bin/libdeep_tool.la $(MPI_LIBS)

tests_bin_subject_with_tool_inside_SOURCES = tests/monitor/subject.c tests/monitor/walking_tool.c
tests_bin_subject_with_tool_inside_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_subject_with_tool_inside_LDADD = $(MPI_LIBS)

tests_bin_idle_tool_la_SOURCES = tests/monitor/idle_tool.c
tests_bin_idle_tool_la_LDFLAGS = $(mock_tool_flags)

check_PROGRAMS += tests/bin/footprint
tests_bin_footprint_SOURCES = tests/monitor/footprint.c tests/monitor/footprint.h
tests_bin_footprint_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_footprint_LDADD = $(MPI_LIBS)

check_PROGRAMS += tests/bin/three_ways
tests_bin_three_ways_SOURCES = tests/monitor/three_ways.c
tests_bin_three_ways_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_three_ways_LDADD = libbase.la $(MPI_LIBS)

EXTRA_DIST += tests/monitor/bench.sh
PHONY += bench-monitors
bench-monitors: all tests/bin/footprint tests/bin/racer tests/bin/subject tests/bin/three_ways \
		tests/bin/toucher
	@$(srcdir)/tests/monitor/bench.sh '$(abs_builddir)' '$(MPIEXEC)' $(PARTS)
