#include "analysis/correct/slowing.h"

#include "analysis/replay/replay.h"

#define LEAST_GAIN 0.2 /* below it there is hardly any work, and more would not come off */

static int replay_tare(const struct model *model, struct recording *recording, double *tare_s,
                       struct error *error)
{
    size_t warning_count = recording->warning_count;
    struct replayed *replayed = replay_run(recording, model, NULL, 0, NULL, error);
    recording->warning_count = warning_count;
    if (!replayed)
        return -1;
    struct replayed_span span = replayed_span(replayed, 0);
    *tare_s = (span.gross_end_ns - span.net_end_ns[LINE_BEST]) * SECONDS;
    replayed_destroy(replayed);
    return 0;
}

int slowing_spread(struct model *model, struct recording *recording, double *seen_s,
                   struct error *error)
{
    double share = model->slowing.share.value, tried_s;
    *seen_s = NAN;
    if (share == 0)
        return 0;
    if (replay_tare(model, recording, seen_s, error) < 0)
        return -1;
    model->work_slowing = share;
    if (replay_tare(model, recording, &tried_s, error) < 0)
        return -1;
    model->work_slowing = share / fmax((tried_s - *seen_s) / (share * *seen_s), LEAST_GAIN);
    return 0;
}
