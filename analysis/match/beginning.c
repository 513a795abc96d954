/* Where a pass over only the first calls ends. */
#include "analysis/match/match.h"
#include "analysis/recording/sharing.h"

/* When the stream has made that many calls, and given its share of its bytes. */
static int read_until(struct recording *recording, size_t index, double calls, double share,
                      double *until_ns, struct error *error)
{
    double least_bytes = share * (double)recording->streams[index].size_bytes;
    struct stream *stream = stream_open(recording, index, error);
    struct call call;
    int found = stream ? 1 : -1;
    for (uint64_t count = 0;
         found > 0 && (found = stream_next_call(stream, &call, error)) > 0 &&
         ((double)count < calls || (double)stream_position_bytes(stream) < least_bytes);)
        count++;
    *until_ns = found > 0 ? call.probe_leave_ns : 0;
    stream_close(stream);
    return found < 0 ? -1 : 0;
}

/* The largest stream stands for all. */
int match_find_time(struct recording *recording, double calls, double share, double *until_ns,
                    struct error *error)
{
    const struct stream_info *largest = recording->streams;
    double size_bytes = 1;
    *until_ns = 0;
    if (!recording->stream_count)
        return 0;
    for (size_t index = 0; index < recording->stream_count; index++) {
        const struct stream_info *info = &recording->streams[index];
        size_bytes += (double)info->size_bytes;
        largest = info->size_bytes > largest->size_bytes ? info : largest;
    }
    if (recording_owns(recording, largest->rank) &&
        read_until(recording, (size_t)(largest - recording->streams),
                   calls * (double)largest->size_bytes / size_bytes, share, until_ns, error))
        return -1;
    if (!recording->workers)
        return 0;
    PARCEL_PUT(&recording->workers->common, *until_ns);
    if (workers_share(recording->workers, error))
        return -1;
    DELIVERY_TAKE(&recording->workers->incoming[recording->ranks[largest->rank].worker], *until_ns);
    return 0;
}
