/* The user regions of an archive: summed by call path, or by region between one call and the next.
 */
#include "analysis/foreign/otf2/regions.h"

#include "analysis/recording/regions.h"
#include "core/base/array.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a thread did on one path; with no tree, in one region. */
struct place {
    uint64_t visits, inner_visits;
    double gross_ns;
    double others_ns; /* of that, flushes and the outer parts of its MPI calls' probes */
    bool listed;
};

struct walk {
    struct archive *archive;
    const struct location *location;
    struct regions *tree; /* NULL: it stops at each call */
    OTF2_EvtReader *reader;
    struct error *error;
    bool failed, ended;
    uint64_t events_left, last_ticks, gap_start_ticks;
    uint64_t call_depth; /* of regions in the MPI call under way, its own included */
    double flush_ns;     /* that the last event set off */
    double coming_flush_ns;

    uint32_t *stack, *listed; /* of places: those entered, and those with sums */
    struct place *places;
    size_t depth, stack_capacity, listed_count, listed_capacity, place_capacity;
};

static struct place *top_of(struct walk *walk)
{
    return walk->depth ? &walk->places[walk->stack[walk->depth - 1]] : NULL;
}

static bool list_top(struct walk *walk)
{
    struct place *top = top_of(walk);
    if (!top || top->listed)
        return true;
    if (!array_reserve(&walk->listed, &walk->listed_capacity, walk->listed_count,
                       sizeof *walk->listed))
        return false;
    walk->listed[walk->listed_count++] = walk->stack[walk->depth - 1];
    return top->listed = true;
}

/* The time since the last event belongs to the innermost region, unless a call was under way. */
static bool pass_time(struct walk *walk, uint64_t ticks)
{
    struct place *top = walk->call_depth ? NULL : top_of(walk);
    if (top && ticks > walk->last_ticks) {
        top->gross_ns += (double)(ticks - walk->last_ticks) * walk->archive->tick_ns;
        top->others_ns += walk->flush_ns;
    }
    walk->flush_ns = walk->coming_flush_ns;
    walk->coming_flush_ns = 0;
    walk->last_ticks = ticks;
    return !top || list_top(walk);
}

static OTF2_CallbackCode run_out_of_memory(struct walk *walk)
{
    walk->failed = error_set(walk->error, "out of memory");
    return OTF2_CALLBACK_INTERRUPT;
}

static int number_region(struct walk *walk, struct defined_region *definition)
{
    struct archive *archive = walk->archive;
    if (definition->numbered_in == archive->region_readings)
        return 0;
    struct region region =
        foreign_region(archive->recording, definitions_string(archive, definition->name),
                       definitions_string(archive, definition->canonical_name));
    bool is_taus_function = region.file;
    const char *file = definitions_string(archive, definition->file);
    if (*file && !region.file) {
        region.file = catalog_text(archive->recording->catalog, text_of(file));
        region.line = definition->line <= INT_MAX ? (int)definition->line : 0;
    }
    region.fixed |= definition->is_runtimes;
    region.manual = region.fixed || (definition->is_manual && !is_taus_function);
    if (region.manual)
        region.name = region.symbol;
    definition->numbered_in = archive->region_readings;
    return regions_define(walk->tree, &region, &definition->number, walk->error);
}

static bool push(struct walk *walk, struct defined_region *definition)
{
    uint32_t parent = walk->depth ? walk->stack[walk->depth - 1] : PATH_TOP;
    uint32_t place = definition->number;
    if ((walk->tree &&
         (number_region(walk, definition) ||
          regions_define_path(walk->tree, parent, definition->number, &place, walk->error))) ||
        !array_reserve(&walk->places, &walk->place_capacity, place, sizeof *walk->places) ||
        !array_reserve(&walk->stack, &walk->stack_capacity, walk->depth, sizeof *walk->stack))
        return false;
    if (walk->depth)
        walk->places[parent].inner_visits++;
    walk->stack[walk->depth++] = place;
    walk->places[place].visits++;
    return list_top(walk);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct walk *walk = context;
    if (!pass_time(walk, time))
        return run_out_of_memory(walk);
    if (walk->call_depth) {
        walk->call_depth++;
        return OTF2_CALLBACK_SUCCESS;
    }
    const struct defined_region *definition = archive_region(walk->archive, ref);
    if (definition->is_user)
        return push(walk, (struct defined_region *)definition) ? OTF2_CALLBACK_SUCCESS
                                                               : run_out_of_memory(walk);
    if (definition->role == ROLE_NOT_MPI)
        return OTF2_CALLBACK_SUCCESS;
    walk->call_depth = 1;
    if (walk->depth && definition->role == ROLE_CALL)
        top_of(walk)->others_ns += walk->archive->functions[definition->function].outside_ns;
    if (walk->depth && walk->tree)
        walk->tree->paths[walk->stack[walk->depth - 1]].calls_mpi = true;
    return walk->tree ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct walk *walk = context;
    if (!pass_time(walk, time))
        return run_out_of_memory(walk);
    if (!walk->call_depth)
        walk->depth -= walk->depth && archive_region(walk->archive, ref)->is_user;
    else if (!--walk->call_depth)
        walk->gap_start_ticks = time;
    return OTF2_CALLBACK_SUCCESS;
}

/* It comes before the event that set it off, and lies after it. */
static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop)
{
    struct walk *walk = context;
    if (stop > time)
        walk->coming_flush_ns += (double)(stop - time) * walk->archive->tick_ns;
    return OTF2_CALLBACK_SUCCESS;
}

void walk_close(struct walk *walk)
{
    if (!walk)
        return;
    if (walk->reader)
        OTF2_Reader_CloseEvtReader(walk->archive->region_reader, walk->reader);
    free(walk->stack);
    free(walk->listed);
    free(walk->places);
    free(walk);
}

OTF2_Reader *walk_reader(struct archive *archive, struct error *error)
{
    if (archive->region_reader)
        return archive->region_reader;
    OTF2_Reader *reader = archive_open_reader(archive->anchor, error);
    if (reader && definitions_prepare(archive, reader, error))
        OTF2_Reader_Close(reader);
    else
        archive->region_reader = reader;
    return archive->region_reader;
}

static struct walk *start_walk(struct archive *archive, const struct location *location,
                               struct regions *tree, struct error *error)
{
    if (!walk_reader(archive, error))
        return NULL;
    struct walk *walk = malloc(sizeof *walk);
    OTF2_EvtReaderCallbacks *callbacks = walk ? OTF2_EvtReaderCallbacks_New() : NULL;
    if (!callbacks) {
        free(walk);
        error_format(error, "out of memory");
        return NULL;
    }
    *walk = (struct walk){archive,
                          location,
                          tree,
                          definitions_open_events(archive->region_reader, location),
                          .events_left = location->events,
                          .gap_start_ticks = location->first_ticks};
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    bool ready = walk->reader && !OTF2_EvtReader_SetCallbacks(walk->reader, callbacks, walk);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    if (ready)
        return walk;
    archive_fail(error, "%s: cannot read location %" PRIu64, archive->anchor, location->ref);
    walk_close(walk);
    return NULL;
}

static int walk_on(struct walk *walk, struct error *error)
{
    uint64_t count = 0;
    walk->error = error;
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(walk->reader, walk->events_left, &count);
    walk->events_left -= count;
    walk->ended = !code || !walk->events_left;
    if (code && code != OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
        return archive_fail(error, "%s: location %" PRIu64 " is damaged", walk->archive->anchor,
                            walk->location->ref);
    return walk->failed ? -1 : 0;
}

/* Takes the sums of the last place that is listed, and gives its number. */
static uint32_t take_sums(struct walk *walk, struct region_sums *sums)
{
    uint32_t number = walk->listed[--walk->listed_count];
    struct place *place = &walk->places[number];
    *sums = (struct region_sums){place->visits, .gross_ns = place->gross_ns};
    foreign_price_region(walk->archive->recording, sums, place->inner_visits, place->others_ns);
    *place = (struct place){0};
    return number;
}

static int sum_location(struct archive *archive, const struct location *location, uint32_t thread,
                        struct regions *tree, struct error *error)
{
    struct walk *walk = start_walk(archive, location, tree, error);
    int result = walk ? walk_on(walk, error) : -1;
    while (!result && walk->listed_count) {
        struct region_share share = {
            .rank = location->rank, .thread = thread, .aside = !location->has_calls};
        share.path = take_sums(walk, &share.sums);
        result = regions_add(tree, &share, error);
    }
    walk_close(walk);
    return result;
}

/* As the streams are, and then the threads that call no MPI. */
static int compare_locations(const void *left, const void *right)
{
    const struct location *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->has_calls != b->has_calls)
        return b->has_calls - a->has_calls;
    return a->leads != b->leads ? b->leads - a->leads : (a > b) - (a < b);
}

int walk_read_regions(struct recording *recording, struct regions *regions, struct error *error)
{
    struct archive *archive = recording->source;
    if (!archive->has_user_regions)
        return 0;
    const struct location **sorted = calloc(archive->location_count, sizeof(void *));
    if (!sorted)
        return error_set(error, "out of memory");
    size_t count = 0;
    for (size_t index = 0; index < archive->location_count; index++)
        if (archive->locations[index].rank != NO_RANK && archive->locations[index].events &&
            shares_owns(archive, &archive->locations[index]))
            sorted[count++] = &archive->locations[index];
    qsort(sorted, count, sizeof(void *), compare_locations);
    archive->region_readings++;
    int result = 0;
    uint32_t thread = 0;
    for (size_t index = 0; !result && index < count; index++) {
        thread = index && sorted[index - 1]->rank == sorted[index]->rank ? thread + 1 : 0;
        result = sum_location(archive, sorted[index], thread, regions, error);
    }
    free(sorted);
    return result;
}

struct walk *walk_open(struct archive *archive, const struct location *location,
                       struct error *error)
{
    /* Reading them gives the regions their numbers. */
    if (!archive->region_readings) {
        struct regions *regions = recording_regions(archive->recording, error);
        if (!regions)
            return NULL;
        regions_destroy(regions);
    }
    return start_walk(archive, location, NULL, error);
}

int walk_next_activity(struct walk *walk, struct activity *activity, struct error *error)
{
    while (!walk->listed_count && !walk->ended)
        if (walk_on(walk, error))
            return -1;
    if (!walk->listed_count)
        return 0;
    struct region_sums sums;
    uint32_t region = take_sums(walk, &sums);
    *activity = (struct activity){
        .at_ns = (archive_ns(walk->archive, walk->gap_start_ticks) +
                  archive_ns(walk->archive, walk->last_ticks)) /
                 2,
        .ns = sums.gross_ns - fmax(sums.tare_ns, 0),
        .region = region,
    };
    return 1;
}
