mpitare_SOURCES += \
	cli/recording/correction_json.c cli/recording/correction_json.h \
	cli/recording/correct.c \
	cli/recording/heap.c cli/recording/heap.h \
	cli/recording/input.c cli/recording/input.h \
	cli/recording/sharing.c cli/recording/sharing.h \
	cli/recording/one_sided.c cli/recording/one_sided.h \
	cli/recording/regions_view.c cli/recording/regions_view.h \
	cli/recording/presenting.c cli/recording/presenting.h cli/recording/show.c
