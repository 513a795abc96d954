tests_bin_suite_SOURCES += tests/match/tournament_test.c
