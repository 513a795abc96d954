#include "tests/replay/stage.h"

#include "analysis/recording/format.h"
#include "core/base/container.h"
#include "core/files/folder.h"

#include <sys/stat.h>

enum {
    MOST_RANKS = 4,
    MOST_THREADS = 3,
};

static struct {
    struct stage_setting setting;
    struct recording names;
    struct writer_target target;
    const struct group *world;
    struct writer *writers[MOST_RANKS][MOST_THREADS];
    uint64_t ends_ns[MOST_RANKS];
} stage;

static struct error error;
static struct recording *recording;
static struct correction *correction;

struct stage_setting *stage_begin(uint32_t ranks)
{
    cr_assert_leq(ranks, MOST_RANKS);
    folder_remove(STAGED);
    cr_assert_eq(mkdir(STAGED, 0777), 0);
    memset(&stage, 0, sizeof stage);
    stage.setting = (struct stage_setting){DETAIL_TRACE, .monitor = "trace"};
    stage.names.catalog = catalog_create();
    stage.target = (struct writer_target){STAGED, &stage.names, WRITER_CHUNK_BYTES, false};
    stage.world =
        catalog_group(stage.names.catalog, &(struct member_run){0, 1, ranks}, 1, ranks, &error);
    return &stage.setting;
}

struct operation staged(const char *function, enum action action, int32_t peer, uint64_t bytes)
{
    struct operation operation = {.action = action, .peer = peer, .bytes = bytes};
    operation.scope = (struct scope){1, .local = stage.world};
    catalog_function(stage.names.catalog, text_of(function), 0, &operation.function, &error);
    return operation;
}

struct operation with(struct operation operation, uint32_t flags, uint64_t handle)
{
    operation.flags = flags;
    operation.handle = handle;
    return operation;
}

static struct writer *writer_of(uint32_t rank)
{
    const struct stage_setting *setting = &stage.setting;
    struct writer **writer = &stage.writers[rank][setting->thread];
    if (!*writer) {
        *writer = writer_open(&stage.target, rank, setting->thread, setting->lost_start);
        writer_put(*writer, &(struct record){RECORD_BEGIN,
                                             .begin = {setting->detail, setting->begin_flags, 0}});
    }
    return *writer;
}

void stage_operations(uint32_t rank, uint64_t probe_ns, uint64_t enter_ns, uint64_t leave_ns,
                      const struct operation *operations, size_t count)
{
    struct operation own[8];
    for (size_t index = 0; index < count; index++) {
        own[index] = operations[index];
        own[index].scope.rank = rank;
    }
    writer_put_call(writer_of(rank),
                    &(struct written_call){own, count, 1, START_TICKS + enter_ns,
                                           START_TICKS + leave_ns, .before_ticks = probe_ns});
    if (leave_ns > stage.ends_ns[rank])
        stage.ends_ns[rank] = leave_ns;
}

void stage_record(uint32_t rank, struct record record)
{
    writer_put(writer_of(rank), &record);
    stage.ends_ns[rank] = STAGED_SUMS_NS;
}

void stage_end(void)
{
    for (uint32_t rank = 0; rank < stage.world->size; rank++) {
        struct writer *writer = writer_open(&stage.target, rank, PROCESS_STREAM, false);
        static const char *const hosts[MOST_RANKS] = {"host", "second", "third", "fourth"};
        struct text monitor = text_of(stage.setting.monitor);
        struct text host = text_of(hosts[stage.setting.own_hosts ? rank : 0]);
        uint64_t end_ticks = START_TICKS + stage.ends_ns[rank];
        const struct record records[] = {
            {RECORD_PROCESS, .process = {7, stage.world->size, .monitor = monitor, .label = monitor,
                                         .host = host, .boot_id = host}},
            {RECORD_RATE, .rate = {1000000000}},
            {RECORD_STARTED, .lifecycle = {text_of("MPI_Init"), 0, START_TICKS, START_TICKS}},
            {RECORD_STOPPED, .lifecycle = {text_of("MPI_Finalize"), end_ticks, end_ticks, 0}},
        };
        for (size_t index = 0; index < sizeof records / sizeof *records; index++)
            writer_put(writer, &records[index]);
        cr_assert_eq(writer_close(writer, &error), 0, "%s", error.text);
        for (size_t thread = 0; thread < MOST_THREADS; thread++)
            if (stage.writers[rank][thread])
                cr_assert_eq(writer_close(stage.writers[rank][thread], &error), 0);
    }
    catalog_destroy(stage.names.catalog);
}

static void forget_correction(void)
{
    correction_destroy(correction);
    recording_close(recording);
    correction = NULL;
    recording = NULL;
}

const struct correction *corrected(const char *folder)
{
    forget_correction();
    recording = recording_open(folder, &error);
    cr_assert(recording, "%s", error.text);
    correction = correction_create(recording, NULL, &error);
    cr_assert(correction, "%s", error.text);
    return correction;
}

void stage_forget(void)
{
    forget_correction();
    scratch_leave();
}

double staged_tare_ns(uint32_t rank)
{
    const struct corrected_rank *result = &corrected(STAGED)->ranks[rank];
    return (result->gross_s - result->net_s) * 1e9;
}

bool has_doubt(const struct correction *result, const char *kind)
{
    return doubts_have(&result->doubts, kind);
}

struct simulated_truth simulated(const char *folder, struct simulation simulation)
{
    struct simulated_truth truth;
    folder_remove(folder);
    cr_assert_eq(simulate(&simulation, folder, &truth, &error), 0, "%s", error.text);
    return truth;
}
