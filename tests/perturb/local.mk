tests_bin_suite_SOURCES += tests/perturb/score_test.c tests/perturb/sensitivity_test.c \
	perturb/truth.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/perturb/twin_test.c tests/perturb/validate_test.c
check_LTLIBRARIES += tests/bin/stall_tool.la tests/bin/faulty_tool.la

tests_bin_stall_tool_la_SOURCES = tests/perturb/stall_tool.c
tests_bin_stall_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_stall_tool_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_stall_tool_la_LIBADD = $(MPI_LIBS)

tests_bin_faulty_tool_la_SOURCES = tests/perturb/faulty_tool.c
tests_bin_faulty_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_faulty_tool_la_LDFLAGS = $(tests_bin_stall_tool_la_LDFLAGS)
tests_bin_faulty_tool_la_LIBADD = $(MPI_LIBS)
endif
