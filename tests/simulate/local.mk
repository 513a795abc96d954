check_LTLIBRARIES += libsimulate.la
libsimulate_la_SOURCES = tests/simulate/author.h tests/simulate/machine.c tests/simulate/machine.h \
	tests/simulate/network.c tests/simulate/patterns.c tests/simulate/program.h \
	tests/simulate/simulate.h
