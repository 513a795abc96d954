libanalysis_la_SOURCES += \
	analysis/filter/choose.c \
	analysis/filter/filter.c \
	analysis/filter/filter.h \
	analysis/filter/gcc.c \
	analysis/filter/rules.c \
	analysis/filter/rules.h \
	analysis/filter/scorep.c \
	analysis/filter/syntax.h \
	analysis/filter/tau.c \
	analysis/filter/weights.c \
	analysis/filter/weights.h
mpitare_SOURCES += cli/filter/filter.c
