#include "tests/foreign/forge.h"

#include "analysis/foreign/otf2/library.h"

enum name {
    INIT,
    FINALIZE,
    SEND,
    RECV,
    IRECV,
    WAIT,
    TEST,
    INITIALIZED,
    BARRIER,
    WORK,
    REGION_COUNT,
    NODE = REGION_COUNT,
    OTHER_HOST,
    NAME_COUNT,
};

enum {
    START_NS = 1000000,
    WORK_NS = 2000,
    CALL_NS = 100,
    FLIGHT_NS = 400,
    THREAD_COUNT = 3,
    WORKER = 2,
};

static const char *const names[NAME_COUNT] = {
    "MPI_Init", "MPI_Finalize",    "MPI_Send",    "MPI_Recv", "MPI_Irecv", "MPI_Wait",
    "MPI_Test", "MPI_Initialized", "MPI_Barrier", "work",     "node",      "other"};
static const uint64_t locations[THREAD_COUNT] = {0, 1073741823, 7};

struct thread {
    const struct forgery *forgery;
    OTF2_EvtWriter *writer;
    uint64_t now_ns, behind_ns;
};

static uint64_t ticks(const struct thread *thread)
{
    return thread->forgery->offset_ticks +
           (thread->now_ns - thread->behind_ns) * thread->forgery->ticks_per_ns;
}

static void enter(struct thread *thread, enum name region, uint64_t cost_ns)
{
    thread->now_ns += cost_ns / 5;
    OTF2_EvtWriter_Enter(thread->writer, NULL, ticks(thread), region);
    thread->now_ns += cost_ns * 3 / 10;
}

static void leave(struct thread *thread, enum name region, uint64_t cost_ns)
{
    thread->now_ns += cost_ns * 3 / 10;
    OTF2_EvtWriter_Leave(thread->writer, NULL, ticks(thread), region);
    thread->now_ns += cost_ns / 5;
}

/* Returns when the message arrives. */
static uint64_t work_and_send(struct thread *thread, uint32_t receiver, uint64_t flush_ns)
{
    const struct forgery *forgery = thread->forgery;
    enter(thread, WORK, forgery->region_ns);
    thread->now_ns += WORK_NS;
    thread->behind_ns += thread->behind_ns ? forgery->drift_ns : 0;
    leave(thread, WORK, forgery->region_ns);
    uint64_t stamp = ticks(thread) + forgery->cost_ns / 5 * forgery->ticks_per_ns;
    if (flush_ns)
        OTF2_EvtWriter_BufferFlush(thread->writer, NULL, stamp,
                                   stamp + flush_ns * forgery->ticks_per_ns);
    enter(thread, SEND, forgery->cost_ns);
    thread->now_ns += flush_ns;
    OTF2_EvtWriter_MpiSend(thread->writer, NULL, ticks(thread), receiver, 0, 5, 8);
    uint64_t arrival_ns = thread->now_ns + FLIGHT_NS;
    thread->now_ns += CALL_NS;
    leave(thread, SEND, forgery->cost_ns);
    return arrival_ns;
}

static void receive(struct thread *thread, uint32_t sender, uint64_t arrival_ns)
{
    const struct forgery *forgery = thread->forgery;
    enum name ending = forgery->polling ? TEST : forgery->nonblocking ? WAIT : RECV;
    if (ending != RECV) {
        enter(thread, IRECV, forgery->cost_ns);
        OTF2_EvtWriter_MpiIrecvRequest(thread->writer, NULL, ticks(thread), 1);
        leave(thread, IRECV, forgery->cost_ns);
    }
    while (ending == TEST && thread->now_ns < arrival_ns) {
        enter(thread, TEST, forgery->cost_ns);
        thread->now_ns += CALL_NS;
        leave(thread, TEST, forgery->cost_ns);
    }
    enter(thread, ending, forgery->cost_ns);
    thread->now_ns = (arrival_ns > thread->now_ns ? arrival_ns : thread->now_ns) + CALL_NS;
    if (ending == RECV)
        OTF2_EvtWriter_MpiRecv(thread->writer, NULL, ticks(thread), sender, 0, 5, 8);
    else if (!forgery->uncompleted)
        OTF2_EvtWriter_MpiIrecv(thread->writer, NULL, ticks(thread), sender, 0, 5, 8, 1);
    leave(thread, ending, forgery->cost_ns);
}

static void meet(struct thread *threads)
{
    threads[0].now_ns = threads[1].now_ns + FLIGHT_NS;
    uint64_t end_ns = threads[0].now_ns + CALL_NS;
    for (struct thread *thread = threads; thread < threads + WORKER; thread++) {
        enter(thread, BARRIER, 0);
        OTF2_EvtWriter_MpiCollectiveBegin(thread->writer, NULL, ticks(thread));
        thread->now_ns = end_ns;
        OTF2_EvtWriter_MpiCollectiveEnd(thread->writer, NULL, ticks(thread),
                                        OTF2_COLLECTIVE_OP_BARRIER, 0, OTF2_UNDEFINED_UINT32, 0, 0);
        leave(thread, BARRIER, 0);
    }
}

static void ask_outside(struct thread *thread)
{
    if (!thread->forgery->asks_outside)
        return;
    thread->now_ns += START_NS;
    enter(thread, INITIALIZED, 0);
    thread->now_ns += CALL_NS;
    leave(thread, INITIALIZED, 0);
    thread->now_ns += START_NS;
}

static void write_events(struct thread *threads)
{
    const struct forgery *forgery = threads->forgery;
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    for (struct thread *thread = threads; thread < threads + WORKER; thread++) {
        ask_outside(thread);
        enter(thread, forgery->unbracketed ? WORK : INIT, 0);
        thread->now_ns += WORK_NS + (thread == threads ? 0 : forgery->init_spread_ns);
        leave(thread, forgery->unbracketed ? WORK : INIT, 0);
        OTF2_AttributeList_AddUint32(attributes, 0, 42);
        OTF2_EvtWriter_Metric(thread->writer, attributes, ticks(thread), 0, 1,
                              &(OTF2_Type){OTF2_TYPE_UINT64},
                              &(OTF2_MetricValue){.unsigned_int = 77});
    }
    OTF2_AttributeList_Delete(attributes);
    for (uint64_t trip = 0; trip < forgery->round_trips; trip++) {
        if (forgery->barriers) {
            meet(threads);
            continue;
        }
        uint32_t rank_1 = forgery->bridged ? 0 : 1;
        receive(&threads[1], 0, work_and_send(&threads[0], rank_1, trip ? 0 : forgery->flush_ns));
        threads[WORKER].now_ns = threads[0].now_ns;
        struct thread *receiver = &threads[forgery->relayed ? WORKER : 0];
        receive(receiver, rank_1, work_and_send(&threads[1], 0, 0));
        threads[0].now_ns = receiver->now_ns;
        threads[WORKER].now_ns = threads[0].now_ns - forgery->cost_ns / 5;
        if (forgery->paused && trip == forgery->round_trips / 2)
            OTF2_EvtWriter_MeasurementOnOff(threads->writer, NULL, ticks(threads),
                                            OTF2_MEASUREMENT_OFF);
        if (forgery->worker)
            OTF2_EvtWriter_ThreadJoin(threads[WORKER].writer, NULL, ticks(&threads[WORKER]),
                                      OTF2_PARADIGM_OPENMP);
    }
    uint64_t end_ns = threads->now_ns + WORK_NS;
    for (struct thread *thread = threads; thread < threads + WORKER && !forgery->unbracketed;
         thread++) {
        enter(thread, FINALIZE, 0);
        thread->now_ns = end_ns;
        leave(thread, FINALIZE, 0);
        ask_outside(thread);
    }
}

static void write_definitions(OTF2_Archive *archive, const struct thread *threads, size_t count)
{
    const struct forgery *forgery = threads->forgery;
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000 * forgery->ticks_per_ns, 0,
                                              ticks(threads), OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t name = 0; name < NAME_COUNT; name++)
        OTF2_GlobalDefWriter_WriteString(writer, name, names[name]);
    for (uint32_t name = 0; name < REGION_COUNT; name++)
        OTF2_GlobalDefWriter_WriteRegion(writer, name, name, name, name, OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_USER, 0, name, 0, 0);
    OTF2_GlobalDefWriter_WriteAttribute(writer, 0, WORK, WORK, OTF2_TYPE_UINT32);
    OTF2_GlobalDefWriter_WriteMetricMember(writer, 0, WORK, WORK, 0, 0, OTF2_TYPE_UINT64, 0, 0,
                                           WORK);
    OTF2_GlobalDefWriter_WriteMetricClass(writer, 0, 1, &(uint32_t){0}, 0, 0);
    for (uint32_t rank = 0; rank < 2; rank++) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(
            writer, rank, rank && (forgery->skew_ns || forgery->init_spread_ns) ? OTHER_HOST : NODE,
            NODE, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, NODE,
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, rank,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (size_t index = 0; index < count; index++) {
        uint64_t events = 0;
        OTF2_EvtWriter_GetNumberOfEvents(threads[index].writer, &events);
        OTF2_GlobalDefWriter_WriteLocation(writer, locations[index], NODE,
                                           OTF2_LOCATION_TYPE_CPU_THREAD,
                                           events + (uint64_t)forgery->miscount, index == 1);
        OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, locations[index]);
        for (uint64_t end = 0; forgery->mapped && end < 2; end++)
            OTF2_DefWriter_WriteClockOffset(local, end * ticks(threads), 0, 0);
        OTF2_Archive_CloseDefWriter(archive, local);
    }
    OTF2_GlobalDefWriter_WriteGroup(writer, 0, NODE, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, 0, 2, locations);
    OTF2_GlobalDefWriter_WriteGroup(writer, 1, NODE, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    0, 2, (uint64_t[]){0, 1});
    for (uint32_t rank = 0; forgery->bridged && rank < 2; rank++)
        OTF2_GlobalDefWriter_WriteGroup(writer, 2 + rank, NODE, OTF2_GROUP_TYPE_COMM_GROUP,
                                        OTF2_PARADIGM_MPI, 0, 1, &(uint64_t){rank});
    if (forgery->bridged)
        OTF2_GlobalDefWriter_WriteInterComm(writer, 0, NODE, 2, 3, OTF2_UNDEFINED_COMM, 0);
    else
        OTF2_GlobalDefWriter_WriteComm(writer, 0, NODE, 1, OTF2_UNDEFINED_COMM, 0);
}

int forge(const char *folder, struct forgery forgery, struct error *error)
{
    OTF2_Archive *archive =
        archive_create(folder, "traces", ARCHIVE_CHUNK_BYTES, ARCHIVE_CHUNK_BYTES, error);
    if (!archive)
        return -1;
    OTF2_Archive_SetCreator(archive, "Score-P 8.0");
    forgery.ticks_per_ns += !forgery.ticks_per_ns;
    struct thread threads[THREAD_COUNT];
    size_t count = forgery.worker || forgery.relayed ? THREAD_COUNT : WORKER;
    for (size_t index = 0; index < THREAD_COUNT; index++)
        threads[index] = (struct thread){
            &forgery, index < count ? OTF2_Archive_GetEvtWriter(archive, locations[index]) : NULL,
            START_NS, .behind_ns = index == 1 ? forgery.skew_ns : 0};
    write_events(threads);
    write_definitions(archive, threads, count);
    return OTF2_Archive_Close(archive) ? archive_fail(error, "cannot write %s", folder) : 0;
}
