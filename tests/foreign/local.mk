tests_bin_suite_SOURCES += \
	tests/foreign/mpip_test.c tests/foreign/support.c tests/foreign/support.h \
	tests/foreign/tau_test.c

if HAVE_CUBEX
tests_bin_suite_SOURCES += tests/foreign/cube_test.c
endif

EXTRA_DIST += tests/foreign/accuracy.py tests/foreign/agreement.py

PHONY += bench-otf2
if HAVE_OTF2
tests_bin_suite_SOURCES += tests/foreign/forge.c tests/foreign/forge.h tests/foreign/otf2_test.c

check_PROGRAMS += tests/bin/bench-otf2
tests_bin_bench_otf2_SOURCES = tests/foreign/benchmark.c tests/foreign/forge.c
tests_bin_bench_otf2_LDADD = libanalysis.la

bench-otf2: all tests/bin/bench-otf2
	tests/bin/bench-otf2 "$(abs_top_builddir)/mpitare"
else
bench-otf2:
	@echo "This build has no OTF2: install its library, and configure again." >&2
	@exit 1
endif
