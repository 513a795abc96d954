#include "cli/recording/input.h"

#include "cli/common/command.h"
#include "cli/recording/presenting.h"
#include "core/files/table.h"

struct job {
    const struct shared_options *shared;
    struct sharing *sharing; /* or NULL */
    int (*work)(struct input *input, void *context, struct error *error);
    void *context;
};

static int attempt(void *context, struct error *error)
{
    const struct job *job = context;
    const struct shared_options *shared = job->shared;
    struct table *table = shared->table ? table_read(shared->table, error) : NULL;
    if (shared->table && !table)
        return -1;
    struct input input = {
        .options = shared,
        .recording = sharing_open(job->sharing, shared->inputs[0], error),
        .progress = progress_start(),
        .correcting = {.table = table,
                       .monitor = shared->table_monitor,
                       .output = shared->output,
                       .replace = shared->force,
                       .progress = sharing_progress(job->sharing),
                       .context = &input.progress},
    };
    int status = -1;
    if (input.recording) {
        if (job->sharing && job->sharing->is_retry)
            input.recording->warning_count = 0;
        present_warnings(input.recording);
        status = job->work(&input, job->context, error);
        progress_clear(&input.progress);
        if (!input.recording->needs_order)
            present_warnings(input.recording);
    }
    sharing_close(job->sharing, input.recording);
    table_destroy(table);
    return status;
}

int input_use(const struct shared_options *shared,
              int (*work)(struct input *input, void *context, struct error *error), void *context)
{
    struct error error;
    int status = attempt(&(struct job){shared, NULL, work, context}, &error);
    return status < 0 ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : status;
}

int input_share(const struct shared_options *shared, struct sharing *sharing,
                int (*work)(struct input *input, void *context, struct error *error), void *context)
{
    return sharing_run(sharing, shared, shared->inputs[0], attempt,
                       &(struct job){shared, sharing, work, context});
}
