mpitare_SOURCES += \
	cli/validation/findings.c cli/validation/findings.h \
	cli/validation/options.c cli/validation/options.h \
	cli/validation/plot.c cli/validation/plot.h \
	cli/validation/shifts.c \
	cli/validation/sweep.c \
	cli/validation/validate.c
