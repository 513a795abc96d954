tests_bin_suite_SOURCES += tests/filter/filter_test.c tests/filter/syntax_test.c
EXTRA_DIST += tests/filter/accuracy.py tests/filter/names.cpp

if HAVE_MPI
tests_bin_suite_SOURCES += tests/filter/live_test.c
endif
