libanalysis_la_SOURCES += \
	analysis/weigh/contrast.c analysis/weigh/contrast.h \
	analysis/weigh/weighing.c analysis/weigh/weighing.h \
	analysis/weigh/windows.c analysis/weigh/windows.h
