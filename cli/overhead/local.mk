mpitare_SOURCES += \
	cli/overhead/bench.c \
	cli/overhead/cells.c cli/overhead/cells.h \
	cli/overhead/compare.c \
	cli/overhead/table.c \
	cli/overhead/verdict.c cli/overhead/verdict.h
