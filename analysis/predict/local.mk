libanalysis_la_SOURCES += \
	analysis/predict/advice.c \
	analysis/predict/census.c \
	analysis/predict/census.h \
	analysis/predict/forecast.c \
	analysis/predict/loggopsim.c \
	analysis/predict/loggopsim.h \
	analysis/predict/predict.c \
	analysis/predict/predict.h \
	analysis/predict/price.c \
	analysis/predict/price.h \
	analysis/predict/traits.c \
	analysis/predict/traits.h
mpitare_SOURCES += cli/predict/predict.c
