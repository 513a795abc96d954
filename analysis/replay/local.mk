libanalysis_la_SOURCES += \
	analysis/replay/arithmetic.h \
	analysis/replay/exits.c \
	analysis/replay/network.c \
	analysis/replay/replay.c \
	analysis/replay/replay.h
