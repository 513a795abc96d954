libanalysis_la_SOURCES += analysis/stats/stats.c analysis/stats/stats.h

tests_bin_suite_SOURCES += tests/stats/stats_test.c
