tests_bin_suite_SOURCES += tests/races/search_test.c
