#include "cli/recording/presenting.h"

#include "cli/common/command.h"
#include "cli/common/progress.h"
#include "core/base/map.h"
#include "core/base/quantity.h"

#include <stdlib.h>
#include <string.h>

enum {
    COMMAND_COLUMNS = 48,
};

void present_warnings(struct recording *recording)
{
    size_t count = recording->warning_count;
    for (size_t index = 0; index < count && index < RECORDING_MAX_WARNINGS; index++)
        command_warn("%s", recording->warnings[index]);
    if (count > RECORDING_MAX_WARNINGS)
        command_warn("and %zu more like these", count - RECORDING_MAX_WARNINGS);
    recording->warning_count = 0;
}

void present_progress(void *progress, double done)
{
    progress_update(progress, done, "reading the recording");
}

/* 0 if some rank does not name its host. */
static size_t count_hosts(const struct recording *recording)
{
    struct map hosts = {0};
    bool named = true;
    for (size_t rank = 0; named && rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        named = !info->present ||
                (*info->host && map_obtain(&hosts, map_word((uintptr_t)info->host), 1));
    }
    size_t count = named ? hosts.count : 0;
    map_clear(&hosts, free);
    return count;
}

void present_run(const struct recording *recording)
{
    size_t hosts = count_hosts(recording);
    const char *command = recording->command, *name = command + strcspn(command, " ");
    while (name > command && name[-1] != '/')
        name--;
    printf("%.*s%s: %s rank%s", COMMAND_COLUMNS, name, strlen(name) > COMMAND_COLUMNS ? "..." : "",
           sheet_spell(UNIT_COUNT, (double)recording->rank_count).text,
           recording->rank_count == 1 ? "" : "s");
    if (hosts)
        printf(" on %zu host%s", hosts, hosts == 1 ? "" : "s");
    printf(", %s %s\n",
           recording->flags & PROCESS_NET ? "in net time, already corrected for" : "under",
           strcmp(recording->label, "linked") ? recording->label : "its linked tool");
}

json_t *present_run_fields(const struct recording *recording)
{
    size_t hosts = count_hosts(recording);
    return json_pack("{si so so so so sb sb}", "version", 1, "command",
                     sheet_string(recording->command), "monitor", sheet_string(recording->label),
                     "mpi_library", sheet_string(recording->mpi_library), "hosts",
                     hosts ? present_count(hosts) : json_null(), "already_net",
                     (recording->flags & PROCESS_NET) != 0, "complete", recording->complete);
}

void present_doubts(const struct doubts *doubts, enum sheet_format format)
{
    for (size_t index = 0; index < doubts->count; index++)
        if (format == SHEET_TEXT)
            sheet_paragraph("Caution: ", "%s", doubts->items[index].text);
        else
            command_warn("%s", doubts->items[index].text);
    if (doubts->count && format == SHEET_TEXT)
        putchar('\n');
}

#define SPELL(time_s) quantity_spell_time((time_s) / SECONDS).text

static void present_gauge(const struct correction *correction)
{
    struct estimate gauge_s = correction->gauge_s;
    if (gauge_s.value == 0)
        return;
    double tool_s = correction->tare_s - gauge_s.value;
    if (isnan(tool_s))
        sheet_paragraph("", "The tare includes that of the gauge, which weighed the tool. This "
                            "recording does not tell how much.");
    else
        sheet_paragraph(
            "",
            "Of the tare, %s (%s to %s) is the gauge's, which weighed the tool. The tool "
            "alone costs %s (%s to %s), %s of net.",
            SPELL(gauge_s.value), SPELL(gauge_s.low), SPELL(gauge_s.high), SPELL(tool_s),
            SPELL(correction->gross_s - correction->net_high_s - gauge_s.high),
            SPELL(correction->gross_s - correction->net_low_s - gauge_s.low),
            sheet_spell(UNIT_PERCENT, 100 * tool_s / correction->net_s).text);
}

void present_tare_parts(const struct correction *correction)
{
    struct estimate slowing = correction->slowing;
    present_gauge(correction);
    if (!isnan(slowing.value))
        sheet_paragraph(
            "",
            "The tare includes the slowing that no probe sees, as the table measured it on this "
            "program: %.1f%% of the probes (%.1f to %.1f).",
            100 * slowing.value, 100 * slowing.low, 100 * slowing.high);
}

void present_rows(const struct sheet_column *columns, const json_t *rows, size_t most)
{
    json_t *shown = json_array();
    size_t count = json_array_size(rows);
    if (count - 1 == most)
        most++;
    for (size_t index = 0; index < count && index < most; index++)
        json_array_append(shown, json_array_get(rows, index));
    putchar('\n');
    sheet_print(stdout, SHEET_TEXT, columns, shown);
    if (count > most)
        printf("... and %s more: --all lists them\n",
               sheet_spell(UNIT_COUNT, (double)(count - most)).text);
    json_decref(shown);
}

static int compare_by_key(const void *left, const void *right, void *key)
{
    double a = json_number_value(json_object_get(*(json_t *const *)left, key));
    double b = json_number_value(json_object_get(*(json_t *const *)right, key));
    return (a > b) - (a < b);
}

void present_ranks(const struct sheet_column *columns, const json_t *ranks, const char *key,
                   size_t most)
{
    size_t count = json_array_size(ranks);
    json_t **sorted = count > most ? calloc(count, sizeof(void *)) : NULL;
    if (!sorted) {
        present_rows(columns, ranks, SIZE_MAX);
        return;
    }
    for (size_t index = 0; index < count; index++)
        sorted[index] = json_array_get(ranks, index);
    qsort_r(sorted, count, sizeof(void *), compare_by_key, (void *)key);
    json_t *shown = json_pack("[OOO]", sorted[0], sorted[count / 2], sorted[count - 1]);
    present_rows(columns, shown, SIZE_MAX);
    while (columns[1].key && strcmp(columns->key, key) != 0)
        columns++;
    printf("These ranks have the least, the median and the most %s of %s: --all lists them\n",
           columns->title, sheet_spell(UNIT_COUNT, (double)count).text);
    json_decref(shown);
    free(sorted);
}

json_t *present_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *present_peer(int32_t partner)
{
    if (partner >= 0)
        return json_integer(partner);
    return partner == PEER_ANY    ? json_string("any")
           : partner == PEER_NULL ? json_string("null")
                                  : json_null();
}
