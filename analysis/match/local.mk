libanalysis_la_SOURCES += \
	analysis/match/batch.c \
	analysis/match/batch.h \
	analysis/match/calls.c \
	analysis/match/collectives.c \
	analysis/match/match.c \
	analysis/match/match.h \
	analysis/match/matcher.h \
	analysis/match/messages.c \
	analysis/match/messages.h \
	analysis/match/points.c \
	analysis/match/polling.c \
	analysis/match/postings.c \
	analysis/match/prefetch.c \
	analysis/match/queue.c \
	analysis/match/queue.h \
	analysis/match/requests.c \
	analysis/match/requests.h \
	analysis/match/scout.c \
	analysis/match/step.h \
	analysis/match/threads.c \
	analysis/match/tournament.c \
	analysis/match/tournament.h \
	analysis/match/turns.h \
	analysis/match/windows.c
