EXTRA_DIST += tests/cases/programs/bindings.F90
tests_bin_suite_SOURCES += tests/cases/slurm_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += \
	tests/cases/expect.c tests/cases/expect.h \
	tests/cases/collectives_test.c \
	tests/cases/lifetimes_test.c \
	tests/cases/messages_test.c \
	tests/cases/outside_test.c \
	tests/cases/processes_test.c \
	tests/cases/requests_test.c \
	tests/cases/scopes_test.c \
	tests/cases/staging_test.c

check_PROGRAMS += tests/bin/scenarios tests/bin/loader tests/bin/stranger
check_LTLIBRARIES += tests/bin/scenarios_module.la tests/bin/libother_mpi.la

tests_bin_scenarios_SOURCES = \
	tests/cases/programs/main.c tests/cases/programs/scenario.h \
	tests/cases/programs/collectives.c \
	tests/cases/programs/lifetimes.c \
	tests/cases/programs/messages.c \
	tests/cases/programs/processes.c \
	tests/cases/programs/racing.c \
	tests/cases/programs/requests.c \
	tests/cases/programs/scopes.c \
	tests/cases/programs/staged.c
tests_bin_scenarios_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_scenarios_CFLAGS = $(AM_CFLAGS) -g
tests_bin_scenarios_LDADD = $(MPI_LIBS)

check_LTLIBRARIES += tests/bin/remote_fs.la
tests_bin_remote_fs_la_SOURCES = tests/cases/remote_fs.c
tests_bin_remote_fs_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

tests_bin_loader_SOURCES = tests/cases/programs/loader.c
tests_bin_scenarios_module_la_SOURCES = tests/cases/programs/main.c tests/cases/programs/processes.c
tests_bin_scenarios_module_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_scenarios_module_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere
tests_bin_scenarios_module_la_LIBADD = $(MPI_LIBS)

tests_bin_libother_mpi_la_SOURCES = tests/cases/programs/other_mpi.c
tests_bin_libother_mpi_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_bin_libother_mpi_la_LDFLAGS = -shared -avoid-version -rpath /nowhere
tests_bin_stranger_SOURCES = tests/cases/programs/stranger.c
tests_bin_stranger_LDFLAGS = -no-install
tests_bin_stranger_LDADD = tests/bin/libother_mpi.la
endif

if HAVE_MPIFC
tests_bin_suite_SOURCES += tests/cases/fortran_test.c
fortran_cases = tests/bin/fortran_include tests/bin/fortran_module tests/bin/fortran_f08
check_DATA += $(fortran_cases)
CLEANFILES += $(fortran_cases)

$(fortran_cases): tests/cases/programs/bindings.F90
	@$(MKDIR_P) tests/bin
	$(AM_V_GEN)$(MPIFC) -DBINDING_$(@:tests/bin/fortran_%=%) $(LDFLAGS) -o $@ \
		$(srcdir)/tests/cases/programs/bindings.F90
endif
