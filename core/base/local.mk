libbase_la_SOURCES = \
	core/base/array.c core/base/array.h \
	core/base/clock.c core/base/clock.h \
	core/base/container.c core/base/container.h \
	core/base/counts.h \
	core/base/encoding.h \
	core/base/environment.h \
	core/base/error.c core/base/error.h \
	core/base/estimate.h \
	core/base/hooks.def core/base/hooks.h \
	core/base/interfaces.c core/base/interfaces.h \
	core/base/linkage.c core/base/linkage.h \
	core/base/loaded.c core/base/loaded.h \
	core/base/map.c core/base/map.h \
	core/base/prefetch.h \
	core/base/operations.h core/base/outcomes.h \
	core/base/quantity.c core/base/quantity.h \
	core/base/random.h \
	core/base/ranges.c core/base/ranges.h \
	core/base/records.c core/base/records.h \
	core/base/spec.c core/base/spec.h \
	core/base/strategies.c core/base/strategies.def core/base/strategies.h \
	core/base/switching.h \
	core/base/transport.h \
	core/base/word.h

if HAVE_MPI
libbase_la_SOURCES += core/base/functions.c core/base/functions.h
endif

tests_bin_suite_SOURCES += tests/core/map_test.c tests/core/records_test.c tests/core/sheet_test.c \
	tests/core/spec_test.c cli/common/sheet.c
