libanalysis_la_SOURCES += \
	analysis/export/csv.c analysis/export/export.c analysis/export/export.h \
	analysis/export/format.h analysis/export/perfetto.c

if HAVE_OTF2
libanalysis_la_SOURCES += \
	analysis/export/otf2.h analysis/export/otf2_definitions.c analysis/export/otf2_events.c \
	analysis/export/otf2_received.c analysis/export/otf2_windows.c
else
libanalysis_la_SOURCES += analysis/export/otf2_absent.c
endif
