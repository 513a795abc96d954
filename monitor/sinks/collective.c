/* A buffer that all ranks write together, so that their stalls overlap; alone only if it fills. */
#include "monitor/engine/monitor.h"
#include "monitor/output/buffer.h"

#include <mpi.h>

static void flush_together(struct stream *stream)
{
    int is_half_full = stream_used_bytes(stream) > stream->buffer_bytes / 2, any_is = 0;
    if (!monitor.is_mixed)
        PMPI_Allreduce(&is_half_full, &any_is, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (any_is)
        stream_flush(stream);
}

const struct sink collective_sink = {.name = "collective",
                                     .open = buffer_reopen,
                                     .close = buffer_write_now,
                                     .finish = buffer_finish,
                                     .at_collective = flush_together};
