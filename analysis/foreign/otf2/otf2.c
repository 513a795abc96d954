/* OTF2 archives as recordings. */
#include "analysis/foreign/otf2/anchor.h"
#include "analysis/foreign/otf2/regions.h"
#include "analysis/foreign/otf2/rewrite.h"

#include <inttypes.h>
#include <stdlib.h>

static int open_archive(struct recording *recording, struct error *error)
{
    struct archive *archive = recording->source = calloc(1, sizeof *archive);
    if (!archive)
        return error_set(error, "out of memory");
    archive->recording = recording;
    if (anchor_find(recording->path, archive->anchor, error) ||
        !(archive->reader = archive_open_reader(archive->anchor, error)))
        return -1;
    recording->command = catalog_text(recording->catalog, text_of(archive->anchor));
    if (definitions_read(archive, error) || definitions_prepare(archive, archive->reader, error) ||
        survey_locations(archive, error))
        return error_prefix(error, "%s", archive->anchor);
    recording->has_regions_in_time = archive->has_user_regions;
    return 0;
}

static void close_archive(struct recording *recording)
{
    struct archive *archive = recording->source;
    if (!archive)
        return;
    if (archive->reader)
        OTF2_Reader_Close(archive->reader);
    if (archive->region_reader)
        OTF2_Reader_Close(archive->region_reader);
    definitions_free(archive);
    free(archive->streams);
    free(archive->untold.bytes);
    free(archive);
}

static int next_tally(struct stream *stream, struct tally *tally, struct error *error)
{
    (void)stream, (void)tally, (void)error;
    return 0;
}

static void on_call(void *rewrite, const struct replayed_call *event)
{
    rewrite_call(rewrite, event);
}

/* The replay's gross times reach out to the probes' ends; these are the archive's own. */
static void restore_gross_times(const struct archive *archive, struct correction *correction)
{
    for (uint32_t number = 0; number < archive->function_count; number++)
        for (size_t index = 0; index < correction->function_count; index++)
            if (correction->functions[index].name ==
                    recording_function(archive->recording, number)->name &&
                !correction->functions[index].outside_run)
                correction->functions[index].gross_s =
                    archive->functions[number].recorded_ns * SECONDS;
}

/*
 * On one host, a message that runs backwards is mostly one that the table's costs left no time to
 * travel. The repair then gives part of a probe back, and is no part of the gross time.
 */
static void reckon_repairs(const struct archive *archive, struct correction *correction)
{
    const struct recording *recording = archive->recording;
    if (!archive->several_hosts)
        correction->clock_error_s = correction->clock_repairs ? NAN : 0;
    if (!correction->clock_repairs || archive->several_hosts || !archive->has_costs ||
        !recording->complete)
        return;
    double first_ns, last_ns;
    recording_span_ns(recording, &first_ns, &last_ns);
    correction->gross_s = (last_ns - first_ns) * SECONDS;
    correction->tare_s = correction->gross_s - correction->net_s;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        correction->ranks[rank].gross_s = (info->stop.enter_ns - info->start.leave_ns) * SECONDS;
    }
}

/* Repairs within a tick, or within the error of two hosts' clocks, are to be expected. */
static void doubt_repairs(const struct archive *archive, struct correction *correction)
{
    double expected_s =
        archive->several_hosts ? 2 * correction->clock_error_s : archive->tick_ns * SECONDS;
    doubts_drop(&correction->doubts, "clocks");
    if (correction->clock_repairs > correction->calls / 100 &&
        (correction->largest_repair_s > expected_s || archive->clocks_drift))
        doubts_add_first(&correction->doubts, "clocks",
                         "%" PRIu64 " calls would have ended before what they waited for, and were "
                         "repaired. The ranks' clocks disagree, or the table's costs are too high.",
                         correction->clock_repairs);
}

static void add_doubts(struct archive *archive, struct correction *correction)
{
    char names[160];
    archive->foreign.regions = correction->regions->sums.visits;
    for (size_t number = 0; number < correction->regions->region_count; number++)
        if (correction->regions->regions[number].fixed)
            archive->foreign.fixed_region = correction->regions->regions[number].name;
    if (archive->loses_extras)
        doubts_add_first(
            &correction->doubts, "extras",
            "The archive's snapshots, thumbnails and markers are in gross time, and were "
            "left out of the output.");
    foreign_conclude(archive->recording, correction);
    if (archive->paused)
        doubts_add_first(&correction->doubts, "paused",
                         "Measurement was switched off for a while. Messages are paired by their "
                         "order, so some pairs may be wrong. The interval allows for it.");
    if (calls_are_blind(archive, names, sizeof names))
        doubts_add_first(&correction->doubts, "dependencies",
                         "The trace does not hold the dependencies of %s. Waits that go with those "
                         "calls count as work, so the net time may be far off. The interval allows "
                         "for it.",
                         names);
    if (archive->open_receives > 0)
        doubts_add_first(&correction->doubts, "dependencies",
                         "The trace holds no completion for %" PRId64
                         " of its receives, so what they "
                         "waited for is not known. The interval allows for it.",
                         archive->open_receives);
}

static int scale_region_costs(struct archive *archive, struct error *error)
{
    struct foreign *foreign = &archive->foreign;
    double tabled_ns = foreign->costs.region.record_ns, record_ns;
    if (tabled_ns > 0) {
        if (speed_region_record_ns(archive, &record_ns, error))
            return -1;
        foreign_scale_regions(foreign, record_ns / tabled_ns);
    }
    for (size_t rank = 0; rank < archive->recording->rank_count; rank++)
        archive->recording->ranks[rank].hooks_error_share = foreign->region_error_share;
    return 0;
}

/* Streams that were read before the table was known are summed afresh. */
static int take_table(struct recording *recording, const struct correction_options *options,
                      struct error *error)
{
    struct archive *archive = recording->source;
    if (foreign_take_table(recording, options, error))
        return -1;
    struct tabled_probe price =
        costs_price(&archive->foreign.costs, (struct table_query){.function = "MPI_Send"});
    archive->has_costs =
        price.before_ns + price.after_ns + foreign_visits_ns(&archive->foreign, 1, 0) > 0;
    archive->foreign.wanted_ns = archive->foreign.fitted_ns = archive->foreign.guessed_ns = 0;
    archive->foreign.tabled_ns = archive->foreign.scaled_ns = 0;
    archive->summed_streams = 0;
    archive->open_receives = 0;
    for (uint32_t number = 0; number < archive->function_count; number++) {
        price = costs_price(
            &archive->foreign.costs,
            (struct table_query){.function = recording_function(recording, number)->name});
        archive->functions[number] = (struct function_sums){
            .outside_ns =
                (price.before_ns + price.after_ns) *
                (1 - (isnan(price.inside_share) ? OTF2_INSIDE_SHARE : price.inside_share))};
    }
    for (size_t index = 0; index < archive->location_count; index++)
        archive->locations[index].summed = false;
    archive->untold.size_bytes = 0;
    return scale_region_costs(archive, error);
}

struct correction *otf2_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    struct archive *archive = recording->source;
    struct rewrite *rewrite = NULL;
    if (options->output && recording->workers) {
        recording_need_order(recording, "one process writes an OTF2 archive", error);
        return NULL;
    }
    /* Before the table, whose costs would shorten the calls that bound the clocks. */
    if ((archive->several_hosts && !archive->foreign.costs.monitor &&
         clocks_bound(archive, error)) ||
        take_table(recording, options, error) ||
        (options->output &&
         !(rewrite = rewrite_begin(archive, options->output, options->replace, error))))
        return NULL;
    struct replay_observer observer = {rewrite, .call = on_call, .next = options->observer};
    struct correction_options plain = *options;
    plain.output = NULL;
    plain.observer = rewrite ? &observer : options->observer;
    struct correction *correction = correction_weigh(recording, &plain, error);
    if (correction) {
        restore_gross_times(archive, correction);
        reckon_repairs(archive, correction);
        doubt_repairs(archive, correction);
        add_doubts(archive, correction);
    }
    if (!rewrite || !rewrite_end(rewrite, correction, error))
        return correction;
    correction_destroy(correction);
    return NULL;
}

static void measure(const char *path, struct recording_extent *extent)
{
    char anchor[PATH_MAX];
    struct error unused;
    if (anchor_find(path, anchor, &unused))
        return;
    *strrchr(anchor, '.') = '\0';
    sharing_measure(anchor, ".evt", extent);
}

const struct recording_format otf2_format = {
    .claims = anchor_claims,
    .open = open_archive,
    .close = close_archive,
    .open_stream = calls_open,
    .close_stream = calls_close,
    .next_call = calls_next,
    .next_tally = next_tally,
    .read_regions = walk_read_regions,
    .next_activity = calls_next_activity,
    .measure = measure,
    .end_pass = shares_end_pass,
};
