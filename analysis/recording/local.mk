libanalysis_la_SOURCES += \
	analysis/recording/sharing.c analysis/recording/sharing.h analysis/recording/native/shares.c \
	analysis/recording/call_sites.c analysis/recording/call_sites.h analysis/recording/regions_sharing.c \
	analysis/recording/one_sided.c analysis/recording/one_sided.h \
	analysis/recording/catalog.c analysis/recording/events.h analysis/recording/format.h \
	analysis/recording/conditions.c analysis/recording/conditions.h analysis/recording/cores.c \
	analysis/recording/interrupts.c analysis/recording/interrupts.h \
	analysis/recording/debug_units.h \
	analysis/recording/demangle.c analysis/recording/demangle.h \
	analysis/recording/user_frame.c analysis/recording/user_frame.h \
	analysis/recording/symbols.c analysis/recording/symbols.h \
	analysis/recording/tail_calls.c analysis/recording/tail_calls.h \
	analysis/recording/profile.c analysis/recording/profile.h \
	analysis/recording/source_lines.c analysis/recording/source_lines.h \
	analysis/recording/recording.c analysis/recording/recording.h \
	analysis/recording/regions.c analysis/recording/regions.h \
	analysis/recording/writer.c analysis/recording/writer.h \
	analysis/recording/native/calls.c analysis/recording/native/clocks.c \
	analysis/recording/native/cursor.c analysis/recording/native/cursor.h \
	analysis/recording/native/definitions.c analysis/recording/native/definitions.h \
	analysis/recording/native/files.c \
	analysis/recording/native/foresee.c \
	analysis/recording/native/native.c analysis/recording/native/native.h \
	analysis/recording/native/paths.c \
	analysis/recording/native/run.c \
	analysis/recording/native/samples.c analysis/recording/activity.h \
	analysis/recording/native/slices.c \
	analysis/recording/native/stream.c analysis/recording/native/stream.h
