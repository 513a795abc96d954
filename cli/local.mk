mpitare_SOURCES += \
	cli/main.c cli/commands.def \
	cli/common/command.c cli/common/command.h \
	cli/common/console.c cli/common/console.h \
	cli/common/memory.c cli/common/memory.h \
	cli/common/options.c cli/common/options.h \
	cli/common/progress.c cli/common/progress.h \
	cli/common/sheet.c cli/common/sheet.h \
	cli/monitors.c \
	cli/record.c
