mpitare_SOURCES += cli/launch/launcher.c cli/launch/launcher.h
