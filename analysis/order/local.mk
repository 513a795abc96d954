libanalysis_la_SOURCES += analysis/order/outcomes.c analysis/order/outcomes.h
