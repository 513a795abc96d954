/* Text in a cell of CSV (RFC 4180). */
#ifndef MPITARE_CORE_FILES_CSV_H
#define MPITARE_CORE_FILES_CSV_H

#include <stdio.h>

/* Quotes it where needed. Text that a spreadsheet would run as a formula gains an apostrophe. */
void csv_print_text(FILE *out, const char *text);

#endif
