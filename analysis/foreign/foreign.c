#include "analysis/foreign/foreign.h"

#include "config.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int foreign_describe(struct recording *recording, const char *tool, size_t rank_count,
                     struct error *error)
{
    if (!rank_count || rank_count > RECORDING_MAX_RANKS)
        return error_set(error, "it has %zu ranks, and a run may have from 1 to %d", rank_count,
                         RECORDING_MAX_RANKS);
    if (!(recording->ranks = calloc(rank_count, sizeof *recording->ranks)))
        return error_set(error, "out of memory");
    const char *nothing = catalog_text(recording->catalog, text_of(""));
    recording->foreign = true;
    recording->rank_count = rank_count;
    recording->monitor = recording->label = catalog_text(recording->catalog, text_of(tool));
    recording->mpi_library = nothing;
    if (!recording->command)
        recording->command = recording->path;
    for (size_t rank = 0; rank < rank_count; rank++)
        recording->ranks[rank] = (struct rank_info){
            .host = nothing, .processor = nothing, .clock_offset_s = NAN, .clock_drift_ppm = NAN};
    return 0;
}

void foreign_caution(struct recording *recording, const char *kind, const char *format, ...)
{
    struct foreign *foreign = recording->source;
    if (doubts_have(&foreign->cautions, kind))
        return;
    char text[sizeof foreign->cautions.items->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    recording_warn(recording, "%s", text);
    doubts_add(&foreign->cautions, kind, "%c%s.", toupper((unsigned char)*text), text + 1);
}

int foreign_take_table(struct recording *recording, const struct correction_options *options,
                       struct error *error)
{
    struct foreign *foreign = recording->source;
    foreign->region_speed = 1;
    foreign->region_error_share = COSTS_DRIFT_SHARE;
    if (recording->flags & PROCESS_NET)
        return 0;
    if (!options->table)
        return error_set(error,
                         "%s: %s does not record what its probes cost, so give --table; "
                         "'mpitare bench -m preload:LIBRARY -o RESULTS' and "
                         "'mpitare table RESULTS -o FILE' make one",
                         recording->path, recording->label);
    if (costs_choose(&foreign->costs, options->table, options->monitor, recording->label,
                     recording->rank_count, error))
        return error_prefix(error, "%s", recording->path);
    recording->monitor =
        catalog_text(recording->catalog, text_of(table_monitor_name(foreign->costs.monitor)));
    return recording->detail == DETAIL_PROFILE && foreign->costs.has_region
               ? foreign_scale_profile(recording, error)
               : 0;
}

void foreign_conclude(const struct recording *recording, struct correction *correction)
{
    const struct foreign *foreign = recording->source;
    correction->init_monitor_s = correction->finalize_monitor_s = NAN;
    for (size_t index = 0; index < foreign->cautions.count; index++)
        doubts_add_first(&correction->doubts, foreign->cautions.items[index].kind, "%s",
                         foreign->cautions.items[index].text);
    if (recording->flags & PROCESS_NET) {
        doubts_drop(&correction->doubts, "table");
        doubts_add_first(&correction->doubts, "already_net",
                         "These times were already compensated or corrected, so nothing more is "
                         "taken off. Any error of that first correction is still in them.");
        return;
    }
    if (foreign->regions && !foreign->costs.has_region)
        doubts_add_first(
            &correction->doubts, "regions",
            "The table has no cost for a user region, so the probes of %" PRIu64
            " visit%s to such regions remain in the net time. 'mpitare bench' "
            "measures it if the tool, or the driver that it is linked into, has hooks.",
            foreign->regions, foreign->regions == 1 ? "" : "s");
    if (foreign->fixed_region && foreign->costs.has_region)
        doubts_add_first(
            &correction->doubts, "unweighed",
            "The probes of OpenMP and other libraries, such as that of '%.100s', are not "
            "weighed. Each was taken to cost what a function's does, and may cost more.",
            foreign->fixed_region);
    if (foreign->guessed_ns > TELLING_COST_SHARE * foreign->wanted_ns)
        doubts_add_first(
            &correction->doubts, "unmeasured",
            "%.0f%% of the probes' cost is for functions that the table lacks. They were "
            "given the middle function's cost.",
            100 * foreign->guessed_ns / foreign->wanted_ns);
    if (foreign->fitted_ns < (1 - TELLING_COST_SHARE) * foreign->wanted_ns)
        doubts_add_first(
            &correction->doubts, "misfit",
            "%.0f%% of the table's costs did not fit into the recorded times, and was "
            "left out. The tool ran with other settings than the table's, or on a faster "
            "machine.",
            100 - 100 * foreign->fitted_ns / foreign->wanted_ns);
    double factor = foreign->scaled_ns / foreign->tabled_ns;
    if (factor > TELLING_SPEED_FACTOR || factor < 1 / TELLING_SPEED_FACTOR)
        doubts_add_first(
            &correction->doubts, "speed",
            "The file's own times show that the tool took %.2f times as long as when the "
            "table was measured, so its costs were scaled by that.",
            factor);
    factor = foreign->region_speed;
    if (factor > TELLING_SPEED_FACTOR || factor < 1 / TELLING_SPEED_FACTOR)
        doubts_add_first(
            &correction->doubts, "speed",
            "The file's quickest visits show that the hooks took %.2f times as long as "
            "when the table was measured, so their costs were scaled by that.",
            factor);
    if (foreign->costs.doubtful)
        doubts_add_first(
            &correction->doubts, "table",
            "The costs are those of '%s', the table's only choice, which does not look "
            "like %s. If it is the right one, say so with --monitor.",
            recording->monitor, recording->label);
}

struct note foreign_note(const struct recording *recording, const struct correction *correction)
{
    struct note note;
    snprintf(note.text, sizeof note.text,
             "Times corrected by mpitare " PACKAGE_VERSION
             " for the probes of '%.200s': the run took %.6g s gross and %.6g to %.6g s net.",
             recording->monitor, correction->gross_s, correction->net_low_s,
             correction->net_high_s);
    for (char *at = note.text; (at = strpbrk(at, "<>&\""));)
        *at = '?';
    return note;
}
