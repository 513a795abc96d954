/* A buffer that the calling thread writes when it is full. */
#include "monitor/output/buffer.h"

const struct sink full_sink = {
    .name = "full", .open = buffer_reopen, .close = buffer_write_now, .finish = buffer_finish};
