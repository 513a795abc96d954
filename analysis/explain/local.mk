libanalysis_la_SOURCES += \
	analysis/explain/allocate.c \
	analysis/explain/allocate.h \
	analysis/explain/balance.c \
	analysis/explain/balance.h \
	analysis/explain/blame.c \
	analysis/explain/estimates.h \
	analysis/explain/explain.c \
	analysis/explain/explain.h \
	analysis/explain/findings.c \
	analysis/explain/findings.h \
	analysis/explain/graph.c \
	analysis/explain/graph.h \
	analysis/explain/graphviz.c \
	analysis/explain/json.c \
	analysis/explain/path.c \
	analysis/explain/path.h \
	analysis/explain/places.c \
	analysis/explain/places.h \
	analysis/explain/steps.c \
	analysis/explain/steps.h \
	analysis/explain/totals.c \
	analysis/explain/totals.h \
	analysis/explain/what_if.c \
	analysis/explain/what_if.h
