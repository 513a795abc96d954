tests_bin_suite_SOURCES += \
	tests/files/suite_test.c \
	tests/overhead/compare_test.c \
	tests/overhead/pairs_test.c \
	tests/overhead/simulated.c tests/overhead/simulated.h
