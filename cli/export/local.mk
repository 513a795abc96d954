mpitare_SOURCES += cli/export/export.c
