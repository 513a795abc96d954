/* A write after every call. */
#include "monitor/output/buffer.h"

const struct sink call_sink = {.name = "call",
                               .open = buffer_reopen,
                               .close = buffer_write_now,
                               .finish = buffer_finish,
                               .flushes_each_call = true};
