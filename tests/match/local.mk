tests_bin_suite_SOURCES += \
	tests/match/growth_test.c tests/match/pairs_test.c tests/match/tournament_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/match/real_test.c
check_PROGRAMS += tests/bin/matching
tests_bin_matching_SOURCES = tests/match/program.c tests/cases/programs/main.c
tests_bin_matching_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_matching_LDADD = $(MPI_LIBS) -lpthread
endif
