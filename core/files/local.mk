libanalysis_la_SOURCES += \
	core/files/document.c core/files/document.h \
	core/files/folder.c core/files/folder.h \
	core/files/table.c core/files/table.h
