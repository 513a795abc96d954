libanalysis_la_SOURCES += \
	analysis/overhead/comparison.c analysis/overhead/comparison.h \
	analysis/overhead/gate.c analysis/overhead/gate.h \
	analysis/overhead/judge.c \
	analysis/overhead/ledger.c analysis/overhead/ledger.h \
	analysis/overhead/pairs.c analysis/overhead/pairs.h \
	analysis/overhead/ranking.c analysis/overhead/ranking.h \
	analysis/overhead/reduce.c \
	analysis/overhead/rows.c analysis/overhead/rows.h \
	analysis/overhead/segments.c analysis/overhead/segments.h \
	analysis/overhead/skampi.c analysis/overhead/skampi.h \
	analysis/overhead/survey.c analysis/overhead/survey.h \
	analysis/overhead/tabulate.c
