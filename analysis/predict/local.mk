libanalysis_la_SOURCES += analysis/predict/loggopsim.c analysis/predict/loggopsim.h
