libanalysis_la_SOURCES += \
	analysis/foreign/costs.c \
	analysis/foreign/foreign.c \
	analysis/foreign/names.c \
	analysis/foreign/regions.c \
	analysis/foreign/report.c \
	analysis/foreign/sums.c \
	analysis/foreign/costs.h \
	analysis/foreign/foreign.h \
	analysis/foreign/report.h \
	analysis/foreign/speed.h \
	analysis/foreign/sums.h \
	analysis/recording/formats.def \
	analysis/foreign/cube/file.c \
	analysis/foreign/cube/file.h \
	analysis/foreign/mpip/mpip.h \
	analysis/foreign/mpip/read.c \
	analysis/foreign/mpip/reading.h \
	analysis/foreign/mpip/totals.c \
	analysis/foreign/mpip/write.c \
	analysis/foreign/tau/file.c \
	analysis/foreign/tau/folder.c \
	analysis/foreign/tau/regions.c \
	analysis/foreign/tau/tare.c \
	analysis/foreign/tau/tau.h \
	analysis/foreign/otf2/anchor.c \
	analysis/foreign/otf2/anchor.h

if HAVE_CUBEX
libanalysis_la_SOURCES += \
	analysis/foreign/cube/cube.c \
	analysis/foreign/cube/cube.h \
	analysis/foreign/cube/definitions.c \
	analysis/foreign/cube/members.c \
	analysis/foreign/cube/values.c
endif

if HAVE_OTF2
libanalysis_la_SOURCES += \
	analysis/foreign/otf2/archive.h \
	analysis/foreign/otf2/calls.c \
	analysis/foreign/otf2/clocks.c \
	analysis/foreign/otf2/copy.c \
	analysis/foreign/otf2/definitions.c \
	analysis/foreign/otf2/fields.h \
	analysis/foreign/otf2/library.c \
	analysis/foreign/otf2/library.h \
	analysis/foreign/otf2/operations.c \
	analysis/foreign/otf2/otf2.c \
	analysis/foreign/otf2/probes.c \
	analysis/foreign/otf2/records.def \
	analysis/foreign/otf2/region_speed.c \
	analysis/foreign/otf2/regions.c \
	analysis/foreign/otf2/regions.h \
	analysis/foreign/otf2/rewrite.c \
	analysis/foreign/otf2/rewrite.h \
	analysis/foreign/otf2/scopes.c \
	analysis/foreign/otf2/shares.c \
	analysis/foreign/otf2/speed.c \
	analysis/foreign/otf2/stream.h \
	analysis/foreign/otf2/survey.c \
	analysis/foreign/otf2/track.c \
	analysis/foreign/otf2/track.h
endif
