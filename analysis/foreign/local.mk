libanalysis_la_SOURCES += analysis/foreign/formats.def
