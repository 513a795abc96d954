#include "cli/recording/input.h"

#include "cli/common/command.h"
#include "cli/recording/heap.h"
#include "cli/recording/presenting.h"
#include "core/files/table.h"

int input_use(const struct shared_options *shared,
              int (*work)(struct input *input, void *context, struct error *error), void *context)
{
    struct error error;
    struct table *table = shared->table ? table_read(shared->table, &error) : NULL;
    if (shared->table && !table)
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    struct input input = {
        .options = shared,
        .recording = recording_open(shared->inputs[0], &error),
        .progress = progress_start(),
        .correcting = {.table = table,
                       .monitor = shared->table_monitor,
                       .output = shared->output,
                       .replace = shared->force,
                       .progress = present_progress,
                       .context = &input.progress},
    };
    int status = -1;
    if (input.recording) {
        heap_prepare(input.recording->stream_count);
        present_warnings(input.recording);
        status = work(&input, context, &error);
        progress_clear(&input.progress);
        present_warnings(input.recording);
    }
    recording_close(input.recording);
    table_destroy(table);
    return status < 0 ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : status;
}
