mpitare_SOURCES += cli/races/parting.c cli/races/parting.h cli/races/races.c
