#include "analysis/workers/shared_output.h"

int shared_output_begin(struct output *output, struct workers *workers, struct error *error)
{
    if (workers_lead(workers) && output_begin(output, error))
        return -1;
    if (!workers)
        return 0;
    if (workers_lead(workers)) {
        parcel_put_text(&workers->common, output->scratch);
        parcel_put_text(&workers->common, output->staged);
    }
    if (workers_share(workers, error))
        return -1;
    snprintf(output->scratch, sizeof output->scratch, "%s", delivery_take_text(workers->incoming));
    snprintf(output->staged, sizeof output->staged, "%s", delivery_take_text(workers->incoming));
    return 0;
}

int shared_output_end(struct output *output, struct workers *workers, int result,
                      struct error *error)
{
    /* After a failure the others may still be writing. Whoever ends them clears up. */
    if (workers && (result || workers_share(workers, error)))
        return -1;
    return workers_lead(workers) ? output_end(output, result, error) : 0;
}
