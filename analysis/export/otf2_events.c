#include "analysis/export/otf2.h"

#include "config.h"
#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

/* MPI's handles recur and may be shared, so each request gets a number of its own. */
struct request {
    struct request *older; /* with the same handle */
    uint64_t number;
    struct operation operation;
    OTF2_CommRef communicator; /* or an access's window; undefined if it left no event */
    uint64_t collective_number;
    bool has_twin; /* MPI_Isendrecv: the older one ends with it */
};

static bool all_present(const struct group *group)
{
    for (uint32_t member = 0; group && member < group->size; member++)
        if (group->members[member] < 0)
            return false;
    return true;
}

static bool enlist(struct exported_scope ***list, size_t *count, size_t *capacity,
                   struct exported_scope *scope, uint32_t *ref)
{
    if (!array_reserve(list, capacity, *count, sizeof(void *)))
        return false;
    *ref = (uint32_t)*count;
    (*list)[(*count)++] = scope;
    return true;
}

/* NULL where no event can name it. */
static struct exported_scope *find_scope(const struct pen *pen, const struct scope *scope)
{
    struct exported_archive *state = pen->state;
    if (!scope->local || !scope->local->size)
        return NULL;
    struct map_key key = {scope->identity, scope->remote ? 0 : (uint64_t)scope->local->members[0],
                          0};
    struct exported_scope *known = map_obtain(&state->scopes_by_identity, key, sizeof *known);
    pen->export->out_of_memory |= !known;
    if (known && !known->local) {
        *known = (struct exported_scope){
            scope->local, scope->remote, .window = OTF2_UNDEFINED_RMA_WIN,
            .usable = all_present(scope->local) && all_present(scope->remote)};
        if (!known->usable)
            return NULL;
        known->local_ref = otf2_number_group(pen->export, scope->local);
        known->remote_ref = scope->remote ? otf2_number_group(pen->export, scope->remote) : 0;
        pen->export->out_of_memory |= !enlist(&state->scopes, &state->scope_count,
                                              &state->scope_capacity, known, &known->ref);
    }
    return known && known->usable ? known : NULL;
}

static OTF2_CommRef find_communicator(const struct pen *pen, const struct operation *operation)
{
    const struct exported_scope *scope = find_scope(pen, &operation->scope);
    return scope ? scope->ref : OTF2_UNDEFINED_COMM;
}

static OTF2_RmaWinRef find_window(const struct pen *pen, const struct operation *operation)
{
    struct exported_archive *state = pen->state;
    struct exported_scope *scope = find_scope(pen, &operation->scope);
    if (scope && scope->window == OTF2_UNDEFINED_RMA_WIN)
        pen->export->out_of_memory |= !enlist(&state->windows, &state->window_count,
                                              &state->window_capacity, scope, &scope->window);
    return scope ? scope->window : OTF2_UNDEFINED_RMA_WIN;
}

/*
 * False for those that OTF2 has no name for, a neighbourhood's and a file's, and for those that
 * make or free a handle, on which Scalasca 2.6 aborts.
 */
static bool find_collective(const struct pen *pen, const struct operation *operation,
                            OTF2_CollectiveOp *kind)
{
    /* The first that is part of the name counts. */
    static const struct {
        const char *part;
        OTF2_CollectiveOp kind;
    } kinds[] = {
        {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"barrier", OTF2_COLLECTIVE_OP_BARRIER},
        {"bcast", OTF2_COLLECTIVE_OP_BCAST},
        {"reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
        {"reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        {"reduce", OTF2_COLLECTIVE_OP_REDUCE},
        {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
        {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
        {"gatherv", OTF2_COLLECTIVE_OP_GATHERV},
        {"gather", OTF2_COLLECTIVE_OP_GATHER},
        {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
        {"scatter", OTF2_COLLECTIVE_OP_SCATTER},
        {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
        {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
        {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
        {"exscan", OTF2_COLLECTIVE_OP_EXSCAN},
        {"scan", OTF2_COLLECTIVE_OP_SCAN},
    };
    const struct function_info *function =
        recording_function(pen->export->recording, operation->function);
    if (operation->action == ACTION_NEIGHBOURS || function->function_class == CLASS_IO)
        return false;
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        if (strcasestr(function->name, kinds[index].part)) {
            *kind = kinds[index].kind;
            return true;
        }
    return false;
}

static bool is_send(const struct operation *operation)
{
    return operation->action >= ACTION_SEND && operation->action <= ACTION_BUFFERED_SEND;
}

static bool is_collective(const struct operation *operation)
{
    return operation->action >= ACTION_ALL_TO_ALL && operation->action <= ACTION_NEIGHBOURS;
}

static bool is_access(const struct operation *operation)
{
    return operation->action >= ACTION_PUT && operation->action <= ACTION_ACCUMULATE;
}

/* Undefined unless the operation synchronises one. */
static OTF2_RmaWinRef synchronised_window(const struct pen *pen, const struct operation *operation)
{
    return operation->action >= ACTION_FENCE && operation->action <= ACTION_FLUSH &&
                   operation->peer != PEER_NULL
               ? find_window(pen, operation)
               : OTF2_UNDEFINED_RMA_WIN;
}

static uint32_t root_of(const struct operation *operation)
{
    return operation->peer >= 0           ? (uint32_t)operation->peer
           : operation->peer == PEER_ROOT ? OTF2_COLLECTIVE_ROOT_SELF
           : operation->peer == PEER_NULL ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                          : OTF2_COLLECTIVE_ROOT_NONE;
}

static uint64_t bytes_if(const struct operation *operation, uint32_t flag)
{
    return operation->flags & flag ? operation->bytes : 0;
}

/* Undefined where the operation leaves no event. */
static OTF2_CommRef communicator_of(const struct pen *pen, const struct operation *operation,
                                    OTF2_CollectiveOp *kind)
{
    bool receives =
        operation->action == ACTION_RECEIVE || operation->action == ACTION_MATCHED_PROBE;
    bool tells = is_collective(operation)
                     ? find_collective(pen, operation, kind)
                     : (is_send(operation) || receives) &&
                           (operation->peer >= 0 || (operation->peer == PEER_ANY &&
                                                     (operation->flags & OPERATION_NONBLOCKING)));
    return tells ? find_communicator(pen, operation) : OTF2_UNDEFINED_COMM;
}

static struct request *add_request(const struct pen *pen, const struct operation *operation)
{
    struct exported_archive *state = pen->state;
    const struct operation *main = pen->slice->operations;
    struct map_entry *entry =
        map_place(&state->requests, (struct map_key){pen->rank, operation->handle, 0});
    struct request *request = entry ? malloc(sizeof *request) : NULL;
    pen->export->out_of_memory |= !request;
    if (!request)
        return NULL;
    *request = (struct request){entry->value, ++state->request_count, *operation,
                                .has_twin = operation->action == ACTION_RECEIVE && is_send(main) &&
                                            main->handle == operation->handle};
    map_fill(&state->requests, entry, request);
    return request;
}

static void start_request(const struct pen *pen, const struct operation *operation)
{
    OTF2_CollectiveOp kind;
    struct request *request = add_request(pen, operation);
    if (!request)
        return;
    request->communicator = communicator_of(pen, operation, &kind);
    uint64_t time = pen->slice->begin_ns;
    if (request->communicator == OTF2_UNDEFINED_COMM)
        return;
    if (is_collective(operation))
        request->collective_number = otf2_received_number(pen->export, pen->rank, operation);
    if (is_send(operation))
        OTF2_EvtWriter_MpiIsend(pen->writer, NULL, time, (uint32_t)operation->peer,
                                request->communicator, (uint32_t)operation->tag, operation->bytes,
                                request->number);
    else if (is_collective(operation))
        OTF2_EvtWriter_NonBlockingCollectiveRequest(pen->writer, NULL, time, request->number);
    else
        OTF2_EvtWriter_MpiIrecvRequest(pen->writer, NULL, time, request->number);
}

static void put_completion(const struct pen *pen, const struct request *request,
                           const struct operation *outcome)
{
    const struct operation *start = &request->operation;
    uint64_t time = pen->slice->end_ns;
    OTF2_CollectiveOp kind;
    bool wildcard =
        start->peer == PEER_ANY || (start->flags & (OPERATION_ANY_SOURCE | OPERATION_ANY_TAG));
    const struct operation *envelope = wildcard ? outcome : start;
    if (is_access(start))
        OTF2_EvtWriter_RmaOpCompleteNonBlocking(pen->writer, NULL, time, request->communicator,
                                                request->number);
    else if (outcome->flags & OPERATION_CANCELLED)
        OTF2_EvtWriter_MpiRequestCancelled(pen->writer, NULL, time, request->number);
    else if (is_send(start))
        OTF2_EvtWriter_MpiIsendComplete(pen->writer, NULL, time, request->number);
    else if (is_collective(start) && find_collective(pen, start, &kind))
        OTF2_EvtWriter_NonBlockingCollectiveComplete(
            pen->writer, NULL, time, kind, request->communicator, root_of(start),
            bytes_if(start, OPERATION_SENDS),
            otf2_received_bytes(pen->export, start, kind, request->collective_number),
            request->number);
    else if (outcome->action == ACTION_COMPLETION && envelope->peer >= 0)
        OTF2_EvtWriter_MpiIrecv(pen->writer, NULL, time, (uint32_t)envelope->peer,
                                request->communicator, (uint32_t)envelope->tag, outcome->bytes,
                                request->number);
}

static void end_request(const struct pen *pen, const struct operation *outcome)
{
    struct map *requests = &pen->state->requests;
    struct map_entry *entry = map_find(requests, (struct map_key){pen->rank, outcome->handle, 0});
    if (!entry)
        return;
    struct request *request = entry->value;
    for (bool more = true; more && request;) {
        struct request *older = request->older;
        if (request->communicator != OTF2_UNDEFINED_COMM)
            put_completion(pen, request, outcome);
        more = request->has_twin;
        free(request);
        request = older;
    }
    if (request)
        entry->value = request;
    else
        map_remove(requests, entry);
}

static void put_access(const struct pen *pen, const struct operation *operation)
{
    OTF2_RmaWinRef window =
        operation->peer >= 0 ? find_window(pen, operation) : OTF2_UNDEFINED_RMA_WIN;
    struct request *request =
        operation->flags & OPERATION_NONBLOCKING ? add_request(pen, operation) : NULL;
    if (request)
        request->communicator = window;
    if (window != OTF2_UNDEFINED_RMA_WIN)
        otf2_put_access(pen, operation, window,
                        request ? request->number : ++pen->state->request_count);
}

static void put_opening(const struct pen *pen, const struct operation *operation)
{
    uint64_t time = pen->slice->begin_ns;
    OTF2_CollectiveOp kind;
    OTF2_CommRef ref;
    if (is_access(operation))
        put_access(pen, operation);
    else if ((ref = synchronised_window(pen, operation)) != OTF2_UNDEFINED_RMA_WIN)
        otf2_open_synchronisation(pen, operation, ref);
    else if (!is_send(operation) && !is_collective(operation) &&
             operation->action != ACTION_RECEIVE)
        return;
    else if (operation->flags & OPERATION_NONBLOCKING)
        start_request(pen, operation);
    else if (is_collective(operation) &&
             communicator_of(pen, operation, &kind) != OTF2_UNDEFINED_COMM)
        OTF2_EvtWriter_MpiCollectiveBegin(pen->writer, NULL, time);
    else if (is_send(operation) &&
             (ref = communicator_of(pen, operation, &kind)) != OTF2_UNDEFINED_COMM)
        OTF2_EvtWriter_MpiSend(pen->writer, NULL, time, (uint32_t)operation->peer, ref,
                               (uint32_t)operation->tag, operation->bytes);
}

static void put_closing(const struct pen *pen, const struct operation *operation)
{
    uint64_t time = pen->slice->end_ns;
    OTF2_CollectiveOp kind = OTF2_COLLECTIVE_OP_BARRIER;
    uint32_t ref;
    if (operation->action == ACTION_COMPLETION || operation->action == ACTION_FREE_REQUEST)
        end_request(pen, operation);
    else if ((ref = synchronised_window(pen, operation)) != OTF2_UNDEFINED_RMA_WIN)
        otf2_close_synchronisation(pen, operation, ref);
    else if ((operation->flags & OPERATION_NONBLOCKING) || is_send(operation) ||
             (ref = communicator_of(pen, operation, &kind)) == OTF2_UNDEFINED_COMM)
        return;
    else if (is_collective(operation))
        OTF2_EvtWriter_MpiCollectiveEnd(
            pen->writer, NULL, time, kind, ref, root_of(operation),
            bytes_if(operation, OPERATION_SENDS),
            otf2_received_bytes(pen->export, operation, kind,
                                otf2_received_number(pen->export, pen->rank, operation)));
    else
        OTF2_EvtWriter_MpiRecv(pen->writer, NULL, time, (uint32_t)operation->peer, ref,
                               (uint32_t)operation->tag, operation->bytes);
}

/* A recording keeps only the sums of a loop's polls, so they are spread evenly over it. */
static void put_polls(const struct pen *pen)
{
    const struct slice *slice = pen->slice;
    double each_ns = (double)(slice->end_ns - slice->begin_ns) / (double)slice->count;
    uint64_t time = slice->begin_ns;
    for (uint64_t poll = 1; poll <= slice->count && !archive_has_failed(); poll++) {
        OTF2_EvtWriter_Enter(pen->writer, NULL, time, slice->operations->function);
        time = poll < slice->count ? slice->begin_ns + (uint64_t)(each_ns * (double)poll)
                                   : slice->end_ns;
        OTF2_EvtWriter_Leave(pen->writer, NULL, time, slice->operations->function);
    }
}

static void enter_call(struct export *export, uint32_t rank, const struct call *call)
{
    const struct operation *end = call->operations + call->operation_count;
    struct pen pen = {export, export->state, .rank = rank};
    OTF2_CollectiveOp kind;
    for (const struct operation *operation = call->operations; operation < end; operation++)
        if (is_collective(operation) && !(operation->flags & OPERATION_FAILED) &&
            communicator_of(&pen, operation, &kind) != OTF2_UNDEFINED_COMM)
            otf2_received_enter(export, rank, operation);
}

static void put_slice(struct export *export, const struct slice *slice)
{
    struct exported_archive *state = export->state;
    const struct operation *main = slice->operations, *end = main + slice->operation_count;
    struct pen pen = {export, state, slice, state->writers[slice->timeline],
                      .rank = export->timelines[slice->timeline].rank};
    if (main->function >= state->function_count)
        state->function_count = main->function + 1;
    if (archive_has_failed())
        return;
    if (slice->count > 1 || (main->flags & OPERATION_EMPTY)) {
        put_polls(&pen);
        return;
    }
    OTF2_EvtWriter_Enter(pen.writer, NULL, slice->begin_ns, main->function);
    for (const struct operation *operation = main; operation < end; operation++)
        if (!(operation->flags & OPERATION_FAILED))
            put_opening(&pen, operation);
    for (const struct operation *operation = main; operation < end; operation++)
        if (!(operation->flags & OPERATION_FAILED) || operation->action == ACTION_COMPLETION)
            put_closing(&pen, operation);
    OTF2_EvtWriter_Leave(pen.writer, NULL, slice->end_ns, main->function);
}

static int begin(struct export *export, struct error *error)
{
    struct exported_archive *state = export->state = calloc(1, sizeof *state);
    if (!state || !(state->writers = calloc(export->timeline_count, sizeof(void *))))
        return error_set(error, "out of memory");
    /* A list of all locations must fit into one chunk. */
    uint64_t definition_bytes = OTF2_CHUNK_SIZE_MIN + 10 * export->timeline_count;
    if (!(state->archive = archive_create(export->output.staged, "traces", OTF2_CHUNK_SIZE_MIN,
                                          definition_bytes, error)))
        return -1;
    for (size_t index = 0; index < export->timeline_count; index++)
        if (!(state->writers[index] = OTF2_Archive_GetEvtWriter(state->archive, index)))
            return archive_fail(error, "cannot write %s", export->output.path);
    /* Scalasca gives the work between two calls to the region around them, so there must be one. */
    for (size_t rank = 0; rank < export->recording->rank_count; rank++)
        OTF2_EvtWriter_ProgramBegin(state->writers[rank], NULL, 0, PROGRAM_STRING, 0, NULL);
    const char *note = export->net ? "Net time: the monitor's probes are taken off."
                                   : "Gross time: each call holds its probe.";
    OTF2_Archive_SetCreator(state->archive, "mpitare " PACKAGE_VERSION);
    OTF2_Archive_SetDescription(state->archive, note);
    if (*export->recording->label)
        OTF2_Archive_SetProperty(state->archive, ARCHIVE_MONITOR_PROPERTY, export->recording->label,
                                 true);
    if (export->net)
        OTF2_Archive_SetProperty(state->archive, ARCHIVE_NET_PROPERTY, note, true);
    return 0;
}

static void free_requests(void *newest)
{
    for (struct request *request = newest, *older; request; request = older) {
        older = request->older;
        free(request);
    }
}

static int end(struct export *export, int result, struct error *error)
{
    struct exported_archive *state = export->state;
    if (!state)
        return result;
    if (!result && !export->out_of_memory)
        otf2_write_definitions(export);
    bool unclosed = state->archive && OTF2_Archive_Close(state->archive);
    if (!result && (unclosed || archive_has_failed()))
        result = archive_fail(error, "cannot write %s", export->output.path);
    map_clear(&state->requests, free_requests);
    map_clear(&state->scopes_by_identity, free);
    map_clear(&state->group_numbers, free);
    map_clear(&state->series, free);
    map_clear(&state->gifts, free);
    map_clear(&state->epochs, otf2_free_epochs);
    free(state->groups);
    free(state->scopes);
    free(state->windows);
    free(state->writers);
    free(state);
    return result;
}

const struct export_format otf2_export = {.name = "otf2",
                                          .belongs = archive_owns,
                                          .begin = begin,
                                          .enter = enter_call,
                                          .slice = put_slice,
                                          .end = end};
