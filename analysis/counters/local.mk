libanalysis_la_SOURCES += analysis/counters/counters.c analysis/counters/counters.h
mpitare_SOURCES += cli/counters/counters_view.c cli/counters/counters_view.h
