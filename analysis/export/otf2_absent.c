#include "analysis/export/format.h"
#include "analysis/foreign/otf2/anchor.h"

static int refuse(struct export *export, struct error *error)
{
    (void)export;
    return error_set(error, WITHOUT_OTF2);
}

const struct export_format otf2_export = {.name = "otf2", .begin = refuse};
