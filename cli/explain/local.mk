mpitare_SOURCES += \
	cli/explain/answer.c cli/explain/answer.h cli/explain/explain.c \
	cli/explain/hotspots.c cli/explain/hotspots.h \
	cli/explain/supposing.c cli/explain/supposing.h \
	cli/explain/words.c cli/explain/words.h
