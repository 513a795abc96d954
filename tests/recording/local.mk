tests_bin_suite_SOURCES += tests/recording/commands_test.c tests/recording/reader_test.c \
	tests/recording/cores_test.c tests/recording/source_lines_test.c \
	tests/recording/demangle_test.c tests/recording/symbols_test.c \
	tests/recording/user_frame_test.c
