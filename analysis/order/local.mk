libanalysis_la_SOURCES += \
	analysis/order/orders.c analysis/order/orders.h \
	analysis/order/outcomes.c analysis/order/outcomes.h \
	analysis/order/plan.c analysis/order/plan.h

tests_bin_suite_SOURCES += tests/order/orders_test.c tests/order/outcomes_test.c

if HAVE_MPI
tests_bin_suite_SOURCES += tests/order/replay_test.c
check_PROGRAMS += tests/bin/racer
tests_bin_racer_SOURCES = tests/order/racer.c
tests_bin_racer_CPPFLAGS = $(MPI_SIDE_CPPFLAGS)
tests_bin_racer_LDADD = $(MPI_LIBS)
endif
