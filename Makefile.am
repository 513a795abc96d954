ACLOCAL_AMFLAGS = -I m4

# Unless V=1, make shows only what it builds.
AM_MAKEFLAGS = $(if $(filter 1,$(V)),,--silent)

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(GSL_CFLAGS) $(JANSSON_CFLAGS) $(INIH_CFLAGS) \
	$(ZSTD_CFLAGS) $(LIBDW_CFLAGS) $(OTF2_CFLAGS) $(CUBEX_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion -Wshadow -fvisibility=hidden $(WERROR)
MPI_SIDE_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS) $(HWLOC_CFLAGS)

# Each local.mk adds to these.
bin_PROGRAMS = mpitare
pkglibexec_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES = libbase.la libanalysis.la
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
dist_pkgdata_DATA =
dist_doc_DATA = README.md CONTRIBUTING.md LICENSE
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.png)
BUILT_SOURCES = config.h
CLEANFILES =
EXTRA_DIST = CONTRIBUTING.md bootstrap docs
PHONY =

# core/files and analysis: everything that the command uses, with no MPI.
libanalysis_la_SOURCES =
libanalysis_la_LIBADD = libbase.la $(GSL_LIBS) $(JANSSON_LIBS) $(INIH_LIBS) $(ZSTD_LIBS) \
	$(LIBDW_LIBS) $(OTF2_LIBS) $(CUBEX_LIBS) -lstdc++ -lm

mpitare_SOURCES =
mpitare_LDADD = liblaunch.la libanalysis.la

tests_bin_suite_SOURCES =

include core/base/local.mk
include tests/local.mk
include tests/simulate/local.mk
include analysis/correct/local.mk
include analysis/counters/local.mk
include analysis/explain/local.mk
include analysis/export/local.mk
include analysis/filter/local.mk
include analysis/foreign/local.mk
include analysis/match/local.mk
include analysis/model/local.mk
include analysis/order/local.mk
include analysis/overhead/local.mk
include analysis/predict/local.mk
include analysis/races/local.mk
include analysis/recording/local.mk
include analysis/replay/local.mk
include analysis/report/local.mk
include analysis/stats/local.mk
include analysis/validation/local.mk
include analysis/weigh/local.mk
include analysis/workers/local.mk
include bench/local.mk
include cli/explain/local.mk
include cli/export/local.mk
include cli/local.mk
include cli/manual/local.mk
include cli/overhead/local.mk
include cli/races/local.mk
include cli/recording/local.mk
include cli/report/local.mk
include cli/validation/local.mk
include cli/weigh/local.mk
include core/files/local.mk
include core/timing/local.mk
include core/transport/local.mk
include data/local.mk
include data/report/local.mk
include launch/install.mk
include launch/local.mk
include library/local.mk
include monitor/local.mk
include perturb/local.mk
include tests/bench/local.mk
include tests/cases/local.mk
include tests/explain/local.mk
include tests/export/local.mk
include tests/filter/local.mk
include tests/foreign/local.mk
include tests/install/local.mk
include tests/fuzz/local.mk
include tests/library/local.mk
include tests/match/local.mk
include tests/overhead/local.mk
include tests/perturb/local.mk
include tests/predict/local.mk
include tests/races/local.mk
include tests/recording/local.mk
include tests/regions/local.mk
include tests/replay/local.mk
include tests/report/local.mk
include tests/robust/local.mk
include tests/stored/local.mk
include tests/weigh/local.mk
include tests/workers/local.mk
include .ci/lint.mk

# These go only into convenience libraries, so libtool need not compile each twice.
analysis/%.lo launch/%.lo generated/%.lo: override LIBTOOLFLAGS += --tag=disable-static

# These hold the prefix, which configuring again may change.
relinked_libraries = $(lib_LTLIBRARIES) $(pkglib_LTLIBRARIES)
$(relinked_libraries): config.status

.PHONY: $(PHONY)
