/* Writes a trace for other tools' viewers, in gross or net time. docs/other-tools.md has the
 * formats. */
#ifndef MPITARE_ANALYSIS_EXPORT_EXPORT_H
#define MPITARE_ANALYSIS_EXPORT_EXPORT_H

#include "analysis/correct/correct.h"

struct export_format;

/* In any letter case. On failure the message lists the choices. */
const struct export_format *export_find_format(const char *name, struct error *error);

/*
 * `options` says where to write, and has no observer. The output appears whole or not at all. The
 * caller owns the correction, whose doubts are the output's too unless that is gross.
 */
struct correction *export_recording(struct recording *recording, const struct export_format *format,
                                    bool gross, const struct correction_options *options,
                                    struct error *error);

/* Whether workers can write it together. */
bool export_is_shareable(const struct export_format *format);

#endif
