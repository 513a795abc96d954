tests_bin_suite_SOURCES += tests/export/export_test.c tests/export/waits_test.c
