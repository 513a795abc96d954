#include "analysis/correct/cautions.h"

#include "core/base/quantity.h"
#include "core/files/table.h"

#include <inttypes.h>
#include <string.h>

static void doubt_gaps(struct correction *correction, const struct recording *recording,
                       const struct match_counts *counts)
{
    const char *risk = "Messages are paired by their order, so some pairs may be wrong.";
    if (recording_lost_start(recording))
        doubts_add(
            &correction->doubts, "ring",
            "The ring overwrote the first calls, and their tare is still in the net time. %s",
            risk);
    if (recording_is_filtered(recording) && correction->replayed)
        doubts_add(
            &correction->doubts, "filtered",
            "A filter left calls out, and waits inside those count as the program's work. %s",
            risk);
    if (counts->pauses)
        doubts_add(&correction->doubts, "paused",
                   "MPI_Pcontrol turned recording off for a while. %s", risk);
    if (!recording->complete) {
        char losses[300];
        recording_describe_losses(recording, losses, sizeof losses);
        doubts_add(&correction->doubts, "incomplete",
                   "%s. The figures cover only what was recorded.", losses);
    }
}

static void doubt_matching(struct correction *correction, const struct match_counts *counts)
{
    if (counts->overflows)
        doubts_add(
            &correction->doubts, "overflow",
            "More than %zu messages, requests and collectives were in flight at once, and were "
            "given up as unmatched.",
            MATCH_MAX_IN_FLIGHT);
    if (counts->unmatched || counts->unmatched_collectives)
        doubts_add(&correction->doubts, "unmatched",
                   "Sends or receives with no partner: %" PRIu64
                   "; collectives that lack a member: "
                   "%" PRIu64 ". Time spent waiting for those cannot be corrected.",
                   counts->unmatched, counts->unmatched_collectives);
    if (counts->mismatched)
        doubts_add(
            &correction->doubts, "mismatched",
            "In %" PRIu64 " pairs the two sides disagree on the size or the operation. Calls are "
            "missing, such as the program's own PMPI calls, and the pairs are probably wrong.",
            counts->mismatched);
    if (counts->guessed)
        doubts_add(&correction->doubts, "guessed",
                   "The recording does not tell which message %" PRIu64
                   " open wildcard receives took, "
                   "so later receives may be paired with the wrong sends.",
                   counts->guessed);
    if (counts->ungauged_calls)
        doubts_add(&correction->doubts, "ungauged",
                   "In %" PRIu64
                   " calls the tool never passed the call on, so its cost there is not "
                   "known. The interval allows for their whole time.",
                   counts->ungauged_calls);
}

/* Either name may be cut short, and blanks are no difference. */
static bool names_differ(const char *tabled, const char *recorded)
{
    for (; recorded && *(tabled += strspn(tabled, " \t")) && *(recorded += strspn(recorded, " \t"));
         tabled++, recorded++)
        if (*tabled != *recorded)
            return true;
    return false;
}

static const struct rank_info *first_rank(const struct recording *recording)
{
    const struct rank_info *rank = recording->ranks;
    while (!rank->present)
        rank++;
    return rank;
}

void cautions_compare_table(struct doubts *doubts, const struct recording *recording,
                            const struct table *table)
{
    const struct table_conditions *conditions = table_conditions(table);
    const char *processor = first_rank(recording)->processor;
    if (*conditions->processor && *processor && strcmp(conditions->processor, processor) != 0)
        doubts_add(doubts, "table", "The table is from another machine: %s, not %s.",
                   conditions->processor, processor);
    if (names_differ(conditions->mpi_library, recording->mpi_library))
        doubts_add(doubts, "table", "The table is from another MPI library: %s, not %s.",
                   conditions->mpi_library, recording->mpi_library);
}

static void doubt_table(struct doubts *doubts, const struct recording *recording,
                        const struct table *table)
{
    struct error ignored;
    const char *host = first_rank(recording)->host;
    cautions_compare_table(doubts, recording, table);
    if (!doubts_have(doubts, "table") && *host && !table_has_host(table, host))
        doubts_add(doubts, "table", "The table is from another machine: it was not measured on %s.",
                   host);
    if (isnan(model_slowing(recording, table, recording->label, recording->monitor).value) &&
        !table_find_monitor(table, recording->monitor, &ignored) &&
        !table_find_monitor(table, recording->label, &ignored))
        doubts_add(doubts, "table",
                   "The table is for other monitors than %s: only its network model was used.",
                   recording->monitor);
}

static void doubt_races(struct doubts *doubts, const struct flips *flips)
{
    if (flips->found)
        doubts_add(doubts, "race",
                   "The monitor changed the winner of a race at %s of gross time, and perhaps of "
                   "others. Net times past that point are in doubt: see mpitare races.",
                   quantity_spell_time(flips->time_ns).text);
    else if (flips->unchecked)
        doubts_add(
            doubts, "race",
            "The monitor may have changed which messages the wildcard receives took. Too many "
            "lay between the rivals to check here: use mpitare races.");
}

static void doubt_polls(struct correction *correction)
{
    double doubtful_s = correction->replay ? correction->replay->doubtful_polls_ns * SECONDS : 0;
    if (fmin(doubtful_s, correction->net_s - correction->net_low_s) >
        TELLING_POLLING_SHARE * correction->net_s)
        doubts_add(
            &correction->doubts, "polling",
            "The program polls between pieces of work. Without the monitor other polls may "
            "have succeeded, and the net time is then too high. The interval allows for it.");
}

static void doubt_stalls(struct correction *correction)
{
    const struct corrected_rank *worst = NULL;
    for (const struct corrected_rank *rank = correction->ranks;
         rank < correction->ranks + correction->rank_count; rank++)
        if (rank->stalls >= TELLING_STALLS && (!worst || rank->stalled_s > worst->stalled_s))
            worst = rank;
    if (worst && worst->stalled_s > TELLING_STALLED_SHARE * correction->net_s)
        doubts_add(
            &correction->doubts, "stalled",
            "Rank %td stood still for %s in %" PRIu64 " small calls whose messages had "
            "been sent. Other processes probably took the ranks' cores, and what was lost to "
            "them is still in the net time. Record on idle cores, one for each rank.",
            worst - correction->ranks, quantity_spell_time(worst->stalled_s / SECONDS).text,
            worst->stalls);
}

void cautions_find(struct correction *correction, const struct recording *recording,
                   const struct table *table, const struct flips *flips)
{
    static const struct match_counts none;
    const struct match_counts *counts = correction->replay ? &correction->replay->counts : &none;
    char shared[sizeof correction->doubts.items->text];
    if (recording_describe_shared_cores(recording, shared, sizeof shared))
        doubts_add(&correction->doubts, "cores", "%s", shared);
    doubt_gaps(correction, recording, counts);
    doubt_matching(correction, counts);
    doubt_races(&correction->doubts, flips);
    doubt_polls(correction);
    if (table)
        doubt_table(&correction->doubts, recording, table);
    if (recording->clocks_guessed)
        doubts_add(
            &correction->doubts, "clocks",
            "The ranks' clocks were never synchronised; they are aligned by their starts, and "
            "by the order of their messages.");
    else if (counts->unexplained_repairs)
        doubts_add(&correction->doubts, "clocks",
                   "%" PRIu64
                   " messages ran backwards by more than the clocks' error bound. They were "
                   "repaired, but a clock jumped or drifted unevenly.",
                   counts->unexplained_repairs);
    if (correction->tare_s > DWARFING_TARE * correction->net_s)
        doubts_add(
            &correction->doubts, "heavy",
            "The tare dwarfs the net time (%.0f%% of gross), so a small error in it is a large "
            "one in net. Record with a lighter monitor.",
            100 * correction->tare_s / correction->gross_s);
    doubt_stalls(correction);
    if (!correction->replayed)
        doubts_add(
            &correction->doubts, "bounds",
            "This recording holds sums, not dependencies, so the run's net time has only bounds, "
            "and a function's still holds its waits for other ranks' probes. Use -m trace.");
    if (counts->threaded_guesses)
        doubts_add(
            &correction->doubts, "threads",
            "In %" PRIu64 " pairs the two sides disagree on the size. Threads probably shared a "
            "tag, and MPI saw their calls in another order; missing calls would look the same.",
            counts->threaded_guesses);
    else if (counts->unseen_handovers)
        doubts_add(
            &correction->doubts, "threads",
            "Threads may wait for one another outside MPI, unseen. The interval allows for it.");
}
