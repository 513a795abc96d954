mpitare_SOURCES += \
	cli/validation/campaign.c cli/validation/campaign.h \
	cli/validation/findings.c cli/validation/findings.h \
	cli/validation/options.c \
	cli/validation/plot.c cli/validation/plot.h \
	cli/validation/sandbox.c cli/validation/sandbox.h \
	cli/validation/shifts.c \
	cli/validation/sweep.c \
	cli/validation/validate.c
