mpitare_SOURCES += cli/export/commands.def cli/export/export.c
