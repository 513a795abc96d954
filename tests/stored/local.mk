tests_bin_suite_SOURCES += tests/stored/stored_test.c
EXTRA_DIST += tests/stored/1 tests/stored/2 tests/stored/README.md tests/stored/counts.sh
