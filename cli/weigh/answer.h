/* A weighing as the document that `weigh` saves, and that document in words. */
#ifndef MPITARE_CLI_WEIGH_ANSWER_H
#define MPITARE_CLI_WEIGH_ANSWER_H

#include "cli/common/sheet.h"
#include "launch/campaign.h"

/* The cheapest monitor comes first. */
json_t *weighing_document(const struct campaign *campaign);

/* The sentence that opens the answer. The caller owns it. */
json_t *weighing_opening(const json_t *document);

/* The sentences that close it: which monitor is cheapest and which dearest. The caller owns them.
 */
json_t *weighing_answer(const json_t *document);

void weighing_print(const json_t *document, enum sheet_format format, bool brief);

#endif
