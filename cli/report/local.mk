mpitare_SOURCES += \
	cli/report/findings.c \
	cli/report/findings.h \
	cli/report/parts.h \
	cli/report/recording_part.c \
	cli/report/report.c \
	cli/report/results_part.c \
	cli/report/weighing_part.c
