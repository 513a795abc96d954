/* The report's one HTML file: its style, scripts and plotting library, around content in JSON. */
#ifndef MPITARE_ANALYSIS_REPORT_PAGE_H
#define MPITARE_ANALYSIS_REPORT_PAGE_H

#include "core/base/error.h"

#include <jansson.h>
#include <stdbool.h>

struct page;

/* Reads the folder data/report. Fails if the plotting library was never installed there. */
struct page *page_create(const char *assets_folder, struct error *error);
void page_destroy(struct page *page);

/* `parts` is as data/report/content.d.ts describes it. The file is written whole or not at all. */
int page_write(const struct page *page, json_t *parts, const char *path, bool replace,
               struct error *error);

#endif
