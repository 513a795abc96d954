libanalysis_la_SOURCES += \
	analysis/validation/evidence.c analysis/validation/evidence.h \
	analysis/validation/slowings.c analysis/validation/slowings.h \
	analysis/validation/score.c analysis/validation/score.h \
	analysis/validation/sensitivity.c analysis/validation/sensitivity.h \
	analysis/validation/shift.c analysis/validation/shift.h
