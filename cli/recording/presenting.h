/* What the commands that read a recording share in printing it. */
#ifndef MPITARE_CLI_RECORDING_PRESENTING_H
#define MPITARE_CLI_RECORDING_PRESENTING_H

#include "analysis/correct/correct.h"
#include "analysis/recording/recording.h"
#include "cli/common/sheet.h"

/* Prints the recording's warnings that have not been printed yet. */
void present_warnings(struct recording *recording);

/* A callback whose context is a struct progress. */
void present_progress(void *progress, double done);

/* The line that says what ran, where and under what; and the same as JSON fields. */
void present_run(const struct recording *recording);
json_t *present_run_fields(const struct recording *recording);

/* In text they are cautions that open the answer; beside another format, warnings. */
void present_doubts(const struct doubts *doubts, enum sheet_format format);

/* Tells the gauge's part of the tare from the tool's, and of a measured slowing, if it has them. */
void present_tare_parts(const struct correction *correction);

/* The first `most` rows, and how many more there are. */
void present_rows(const struct sheet_column *columns, const json_t *rows, size_t most);

/* Up to `most` ranks; of more, those with the least, the median and the most of `key`. */
void present_ranks(const struct sheet_column *columns, const json_t *ranks, const char *key,
                   size_t most);

json_t *present_count(uint64_t count);
json_t *present_peer(int32_t partner);

#endif
