libanalysis_la_SOURCES += \
	analysis/model/constants.h \
	analysis/model/survey.c analysis/model/survey.h \
	analysis/model/fit.c \
	analysis/model/model.c \
	analysis/model/model.h \
	analysis/model/probes.h \
	analysis/model/visits.h
