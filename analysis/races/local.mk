libanalysis_la_SOURCES += \
	analysis/races/calls.c \
	analysis/races/history.c \
	analysis/races/history.h \
	analysis/races/overtaking.c \
	analysis/races/races.c \
	analysis/races/races.h \
	analysis/races/search.c
