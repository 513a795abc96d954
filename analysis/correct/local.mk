libanalysis_la_SOURCES += \
	analysis/correct/cautions.c \
	analysis/correct/cautions.h \
	analysis/correct/correct.c \
	analysis/correct/correct.h \
	analysis/correct/doubts.c \
	analysis/correct/doubts.h \
	analysis/correct/slowing.c analysis/correct/slowing.h \
	analysis/correct/flips.c \
	analysis/correct/flips.h \
	analysis/correct/function_sums.c analysis/correct/function_sums.h \
	analysis/correct/hooks.c analysis/correct/hooks.h \
	analysis/correct/net_recording.c \
	analysis/correct/net_recording.h
