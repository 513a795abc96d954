#include "analysis/correct/net_recording.h"

#include "analysis/recording/sharing.h"
#include "analysis/recording/writer.h"
#include "analysis/workers/shared_output.h"
#include "core/base/container.h"
#include "core/files/output.h"

#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A tick is 1 ns, counted from early enough that MPI_Init's entry is positive too. */
#define ORIGIN_NS 1e13

struct net_recording {
    const struct recording *gross;
    struct output output;
    struct writer_target target;
    struct writer *writers[];
};

static uint64_t ticks_of(double ns)
{
    return ns > 0 && ns < 1e18 ? (uint64_t)(int64_t)(ns + 0.5) : 0;
}

static uint64_t ticks_at(double ns)
{
    return ticks_of(ORIGIN_NS + ns);
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool is_recorded_file(const char *folder, const char *name)
{
    (void)folder;
    const char *suffix = strrchr(name, '.');
    return suffix && !strcmp(suffix, RECORDING_SUFFIX);
}

static int begin_output(struct output *output, struct workers *workers, struct error *error)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", output->path);
    if (same_file(output->path, output->input) || same_file(dirname(copy), output->input))
        return error_set(error, "%s: the output must lie outside the recording that is corrected",
                         output->path);
    return shared_output_begin(output, workers, error);
}

struct net_recording *net_recording_create(const struct recording *gross, const char *path,
                                           bool replace, struct error *error)
{
    struct net_recording *net = calloc(1, sizeof *net + gross->stream_count * sizeof(void *));
    if (!net) {
        error_format(error, "out of memory");
        return NULL;
    }
    net->gross = gross;
    net->output = (struct output){
        .path = path, .input = gross->path, .replace = replace, .belongs = is_recorded_file};
    net->target = (struct writer_target){net->output.staged, gross, WRITER_CHUNK_BYTES, false};
    if (begin_output(&net->output, gross->workers, error)) {
        net_recording_destroy(net);
        return NULL;
    }
    for (size_t index = 0; index < gross->stream_count; index++) {
        const struct stream_info *info = &gross->streams[index];
        if (!recording_owns(gross, info->rank))
            continue;
        net->writers[index] = writer_open(&net->target, info->rank, info->thread, info->lost_start);
        struct record begin = {RECORD_BEGIN,
                               .begin = {DETAIL_TRACE, info->flags & BEGIN_FILTERED, 0}};
        writer_put(net->writers[index], &begin);
    }
    return net;
}

void net_recording_add(struct net_recording *net, const struct replayed_call *call)
{
    writer_put_call(net->writers[call->step->stream],
                    &(struct written_call){.operations = call->call->operations,
                                           .operation_count = call->call->operation_count,
                                           .count = call->call->count,
                                           .enter_ticks = ticks_at(call->net_enter_ns),
                                           .leave_ticks = ticks_at(call->net_leave_ns),
                                           .between_ticks = ticks_of(call->net_between_ns)});
}

static void put_lifecycle(const struct net_recording *net, struct writer *writer,
                          enum record_type type, const struct lifecycle *call, double net_ns)
{
    uint64_t real_ticks = ticks_of(call->leave_ns - call->enter_ns - call->monitor_ns);
    uint64_t enter_ticks = ticks_at(net_ns) - (type == RECORD_STARTED ? real_ticks : 0);
    struct text name = text_of(recording_function(net->gross, call->function)->name);
    writer_put(writer, &(struct record){type, .lifecycle = {name, enter_ticks,
                                                            enter_ticks + real_ticks, real_ticks}});
}

static int write_process(const struct net_recording *net, uint32_t rank, double net_end_ns,
                         struct error *error)
{
    const struct recording *gross = net->gross;
    const struct rank_info *info = &gross->ranks[rank];
    struct writer *writer = writer_open(&net->target, rank, PROCESS_STREAM, false);
    struct process_record process = {.run_id = gross->run_id ^ 1,
                                     .world_size = gross->rank_count,
                                     .flags = gross->flags | PROCESS_NET,
                                     .unix_time_s = gross->unix_time_s,
                                     .monitor = text_of(gross->monitor),
                                     .label = text_of(gross->label),
                                     .host = text_of(info->host),
                                     .boot_id = text_of("net"),
                                     .processor = text_of(info->processor),
                                     .clock = text_of("net"),
                                     .mpi_library = text_of(gross->mpi_library),
                                     .command = text_of(gross->command)};
    writer_put(writer, &(struct record){RECORD_PROCESS, .process = process});
    writer_put(writer, &(struct record){RECORD_RATE, .rate = {1000000000}});
    writer_put(writer,
               &(struct record){RECORD_CLOCK_SYNC, .clock_sync = {ticks_at(0), ticks_at(0), 0}});
    writer_put_modules(writer);
    struct record conditions[RANK_CONDITION_RECORDS];
    for (size_t index = 0, count = rank_condition_records(info, conditions); index < count; index++)
        writer_put(writer, &conditions[index]);
    if (info->start.left)
        put_lifecycle(net, writer, RECORD_STARTED, &info->start, info->start.leave_ns);
    if (info->complete)
        put_lifecycle(net, writer, info->stop.left ? RECORD_STOPPED : RECORD_STOPPING, &info->stop,
                      net_end_ns);
    return writer_close(writer, error);
}

int net_recording_finish(struct net_recording *net, const struct replayed *replay,
                         struct error *error)
{
    for (size_t index = 0; index < net->gross->stream_count; index++) {
        struct writer *writer = net->writers[index];
        net->writers[index] = NULL;
        if (writer && writer_close(writer, error))
            return -1;
    }
    for (uint32_t rank = 0; rank < net->gross->rank_count; rank++)
        if (net->gross->ranks[rank].present && recording_owns(net->gross, rank) &&
            write_process(net, rank, replayed_end_ns(replay, 0, rank)[LINE_BEST], error))
            return -1;
    return shared_output_end(&net->output, net->gross->workers, 0, error);
}

void net_recording_destroy(struct net_recording *net)
{
    if (!net)
        return;
    struct error ignored;
    for (size_t index = 0; index < net->gross->stream_count; index++)
        if (net->writers[index])
            writer_close(net->writers[index], &ignored);
    shared_output_end(&net->output, net->gross->workers, -1, &ignored);
    free(net);
}
