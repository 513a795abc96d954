mpitare_SOURCES += cli/weigh/answer.c cli/weigh/answer.h cli/weigh/weigh.c
