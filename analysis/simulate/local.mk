libanalysis_la_SOURCES += \
	analysis/simulate/machine.c analysis/simulate/machine.h analysis/simulate/patterns.c \
	analysis/simulate/simulate.h
