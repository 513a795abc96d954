if HAVE_MPI
check_LTLIBRARIES += tests/bin/stall_tool.la
tests_bin_stall_tool_la_SOURCES = tests/perturb/stall_tool.c
tests_bin_stall_tool_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_stall_tool_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_stall_tool_la_LIBADD = $(MPI_LIBS)
endif
