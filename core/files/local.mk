libanalysis_la_SOURCES += \
	core/files/catalogue.c core/files/catalogue.def core/files/catalogue.h \
	core/files/csv.c core/files/csv.h \
	core/files/document.c core/files/document.h \
	core/files/folder.c core/files/folder.h \
	core/files/lines.c core/files/lines.h \
	core/files/output.c core/files/output.h \
	core/files/results.c core/files/results.h \
	core/files/suite.c core/files/suite.h core/files/suite_file.c core/files/suite_monitors.c \
	core/files/table.c core/files/table.h core/files/table_index.c core/files/table_index.h \
	core/files/table_lookup.c
