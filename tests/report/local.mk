tests_bin_suite_SOURCES += tests/report/page_test.c tests/report/timeline_test.c
EXTRA_DIST += \
	tests/report/benchmark.js tests/report/browser.js tests/report/figures.js \
	tests/report/fixtures.js tests/report/page.test.js tests/report/program-checks.js \
	tests/report/recording-checks.js tests/report/results-checks.js \
	tests/report/timeline-checks.js

check_PROGRAMS += tests/bin/simulated-run
tests_bin_simulated_run_SOURCES = tests/report/simulated_run.c
tests_bin_simulated_run_LDADD = libsimulate.la libanalysis.la

PHONY += bench-report
bench-report: mpitare$(EXEEXT) tests/bin/simulated-run
	MPITARE_BUILD='$(abs_top_builddir)' node $(srcdir)/tests/report/benchmark.js $(CASES)
