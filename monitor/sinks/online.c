/* A buffer that is sent to the node's collecting rank when it is full. */
#include "monitor/output/buffer.h"

const struct sink online_sink = {.name = "online",
                                 .open = buffer_reopen,
                                 .close = buffer_write_now,
                                 .finish = buffer_finish,
                                 .uses_collector = true};
