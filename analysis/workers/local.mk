libanalysis_la_SOURCES += \
	analysis/workers/parcel.c \
	analysis/workers/parcel.h \
	analysis/workers/shared_output.c \
	analysis/workers/shared_output.h \
	analysis/workers/total.h \
	analysis/workers/workers.c \
	analysis/workers/workers.h
