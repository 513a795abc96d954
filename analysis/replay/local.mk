libanalysis_la_SOURCES += \
	analysis/replay/batch.c analysis/replay/batch.h \
	analysis/replay/calls.c analysis/replay/change.c analysis/replay/collectives.c \
	analysis/replay/engine.h \
	analysis/replay/heap.c analysis/replay/heap.h \
	analysis/replay/lookahead.c analysis/replay/marks.c analysis/replay/messages.c analysis/replay/messages.h \
	analysis/replay/network.c analysis/replay/network.h analysis/replay/polling.c \
	analysis/replay/queue.c analysis/replay/queue.h \
	analysis/replay/replay.c analysis/replay/replay.h \
	analysis/replay/requests.c analysis/replay/requests.h \
	analysis/replay/threads.c analysis/replay/tournament.c analysis/replay/tournament.h \
	analysis/replay/turns.h analysis/replay/unseen.h analysis/replay/windows.c
