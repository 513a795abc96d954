#include "analysis/workers/shared_output.h"

#include <errno.h>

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

FILE *shared_output_open(const struct output *output, const struct workers *workers)
{
    char path[PATH_MAX + 16];
    if (workers_lead(workers))
        return fopen(output->staged, "we");
    snprintf(path, sizeof path, "%s.%u", output->staged, workers->own);
    return fopen(path, "w+e");
}

static int copy_part(const struct output *output, FILE *part, off_t offset, struct error *error)
{
    char bytes[1 << 16];
    FILE *whole = fopen(output->staged, "r+e");
    bool copied = whole && !fseeko(whole, offset, SEEK_SET) && !fseeko(part, 0, SEEK_SET);
    for (size_t size; copied && (size = fread(bytes, 1, sizeof bytes, part));)
        copied = fwrite(bytes, 1, size, whole) == size;
    if (output_close(output, whole, error))
        return -1;
    return copied && !ferror(part)
               ? 0
               : error_set(error, "cannot write %s: %s", output->path, strerror(errno));
}

int shared_output_join(const struct output *output, FILE *part, struct workers *workers,
                       struct error *error)
{
    off_t size = fflush(part) || ferror(part) ? -1 : ftello(part), offset = 0;
    if (size < 0)
        return error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    PARCEL_PUT(&workers->common, size);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < (workers->own ? workers->own : workers->count); worker++) {
        DELIVERY_TAKE(&workers->incoming[worker], size);
        offset += size;
    }
    if (!workers_lead(workers))
        return copy_part(output, part, offset, error);
    return fseeko(part, offset, SEEK_SET)
               ? error_set(error, "cannot write %s: %s", output->path, strerror(errno))
               : 0;
}

int shared_output_end(struct output *output, struct workers *workers, int result,
                      struct error *error)
{
    /* After a failure the others may still be writing. Whoever ends them clears up. */
    if (workers && (result || workers_share(workers, error)))
        return -1;
    return workers_lead(workers) ? output_end(output, result, error) : 0;
}
