tests_bin_suite_SOURCES += \
	tests/explain/balance_test.c tests/explain/explained.h \
	tests/explain/command_test.c tests/explain/findings_test.c \
	tests/explain/hotspots_test.c tests/explain/model.c tests/explain/model.h

EXTRA_DIST += tests/explain/beside_perf.py

if HAVE_MPI
tests_bin_suite_SOURCES += tests/explain/real_test.c
check_PROGRAMS += tests/bin/planted
tests_bin_planted_SOURCES = tests/explain/planted.c
tests_bin_planted_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_planted_CFLAGS = $(AM_CFLAGS) -g
tests_bin_planted_LDADD = libbase.la $(MPI_LIBS)

tests_bin_suite_SOURCES += tests/explain/sampling_test.c
check_PROGRAMS += tests/bin/hot
tests_bin_hot_SOURCES = tests/explain/hot.c
tests_bin_hot_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_hot_CFLAGS = $(AM_CFLAGS) -g
tests_bin_hot_LDFLAGS = -export-dynamic
tests_bin_hot_LDADD = $(MPI_LIBS)

tests_bin_suite_SOURCES += tests/explain/places_test.c
check_LTLIBRARIES += tests/bin/libmesh.la
tests_bin_libmesh_la_SOURCES = tests/explain/mesh.c tests/explain/mesh.h
tests_bin_libmesh_la_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_libmesh_la_LDFLAGS = -shared -rpath /nowhere -Wl,--strip-debug
tests_bin_libmesh_la_LIBADD = $(MPI_LIBS)
check_PROGRAMS += tests/bin/layered
tests_bin_layered_SOURCES = tests/explain/layered.c
tests_bin_layered_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_layered_CFLAGS = $(AM_CFLAGS) -g
tests_bin_layered_LDFLAGS = -no-install
tests_bin_layered_LDADD = tests/bin/libmesh.la $(MPI_LIBS)

check_PROGRAMS += tests/bin/bench-explain
tests_bin_bench_explain_SOURCES = tests/explain/benchmark.c tests/explain/model.c $(BENCHING)
tests_bin_bench_explain_LDADD = libsimulate.la libanalysis.la

PHONY += bench-explain
bench-explain: all tests/bin/bench-explain tests/bin/planted
	MPITARE="$(abs_top_builddir)/mpitare" MPIEXEC="$(MPIEXEC)" \
		PLANTED="$(abs_top_builddir)/tests/bin/planted" tests/bin/bench-explain $(PART)
endif
