#include "analysis/overhead/skampi.h"

#include "core/files/document.h"
#include "core/files/lines.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LINE_BYTES = 1 << 20, /* a column for each rank */
    MAX_NAME_BYTES = 256,
    DEFAULT_RANK_COLUMNS = 16,
};

enum column {
    COLUMN_BYTES,
    COLUMN_TIME,
    COLUMN_ERROR,
    COLUMN_REPETITIONS,
    COLUMN_FIRST_RANK,
};

/* SKaMPI prints tenths of its unit, and hundredths of a second for a measurement's duration. */
#define DEFAULT_UNIT_NS 1e3
#define STEP_UNITS 0.1
#define DURATION_STEP_NS 1e7

struct reader {
    json_t *rows; /* a ledger by name, variables, bytes and ranks */
    char name[MAX_NAME_BYTES];
    char variables[MAX_NAME_BYTES]; /* of the row under way: a communicator ends its line */
    double loop_ranks;              /* the value of one that counts ranks, or 0 */
    double unit_ns, most_rank_columns;
    double measured_ns; /* the least time that this measurement's rows can have taken */
    bool inside, ranks_capped;
};

struct columns {
    double values[COLUMN_FIRST_RANK];
    size_t count;
    double last_rank_time;
    bool unsorted;
};

static bool is_number(const char *word, double *number)
{
    char *end;
    *number = strtod(word, &end);
    return !*end && fabs(*number) < 1e15;
}

static void add_variable(struct reader *reader, const char *word, const char *value)
{
    size_t length = strlen(reader->variables);
    snprintf(reader->variables + length, sizeof reader->variables - length, " %s%s", word, value);
    if (!fnmatch("@(?(n|num|nr)?(_)@(proc?(s|esses)|nodes|ranks|tasks)|np|p)=*", word,
                 FNM_EXTMATCH | FNM_CASEFOLD))
        reader->loop_ranks = (double)strtol(*value ? value : strchr(word, '=') + 1, NULL, 10);
}

/* A row is `VARIABLE= VALUE`..., then its columns. A value may be a list, with blanks in it. */
static int split_row(struct reader *reader, char *line, struct columns *columns,
                     struct error *error)
{
    for (char *rest, *word = strtok_r(line, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        double number;
        bool is_rank = columns->count >= COLUMN_FIRST_RANK;
        if (!columns->count && strchr(word, '=')) {
            const char *value = strchr(word, '=')[1] ? NULL : strtok_r(NULL, " \t", &rest);
            add_variable(reader, word, value ? value : "");
        } else if (is_number(word, &number)) {
            if (!is_rank)
                columns->values[columns->count] = number;
            columns->unsorted |= is_rank && number < columns->last_rank_time;
            columns->last_rank_time = is_rank ? number : 0;
            columns->count++;
        } else if (is_rank && !strcmp(word, "---")) {
            columns->count++; /* a rank that took part, and has no time of its own */
        } else if (!columns->count && *reader->variables) {
            add_variable(reader, word, "");
        } else {
            return error_set(error, "'%.40s' is not a number as SKaMPI writes them", word);
        }
    }
    return 0;
}

/* With more ranks than columns, those hold quantiles, and only a loop's variable tells the ranks.
 */
static size_t count_ranks(struct reader *reader, const struct columns *columns)
{
    double count = (double)(columns->count - COLUMN_FIRST_RANK);
    if (columns->unsorted || (count != 0 && count != reader->most_rank_columns))
        return (size_t)count;
    reader->ranks_capped |= reader->loop_ranks < count;
    return (size_t)fmax(reader->loop_ranks, count);
}

static int read_row(struct reader *reader, char *line, struct error *error)
{
    struct columns columns = {0};
    const double *values = columns.values;
    if (split_row(reader, line, &columns, error))
        return -1;
    if (!columns.count && reader->variables[strlen(reader->variables) - 1] == ']')
        return 0;
    if (columns.count < COLUMN_FIRST_RANK || values[COLUMN_BYTES] < 0 ||
        values[COLUMN_REPETITIONS] < 1)
        return error_set(error, "a row needs a size, a time, its error and the repetitions");
    size_t ranks = count_ranks(reader, &columns);
    if (!ranks)
        return error_set(error, "the row does not tell its ranks; run SKaMPI without "
                                "set_max_nr_node_times(0)");
    json_t *identity = json_object();
    document_set_text(identity, "op", reader->name);
    document_set_text(identity, "variables", reader->variables);
    document_set_count(identity, "bytes", (size_t)values[COLUMN_BYTES]);
    document_set_count(identity, "ranks", ranks);
    json_t *row = ledger_open(reader->rows, identity);
    if (json_object_get(row, "time_ns"))
        return error_set(error, "this measurement of \"%s\" was given before", reader->name);
    document_set_number(row, "time_ns", reader->unit_ns * values[COLUMN_TIME]);
    document_set_number(row, "error_ns", reader->unit_ns * values[COLUMN_ERROR]);
    document_set_number(row, "step_ns", reader->unit_ns * STEP_UNITS);
    document_set_number(row, "repetitions", values[COLUMN_REPETITIONS]);
    /* The time is a mean of the middle half of the repetitions. */
    reader->measured_ns += reader->unit_ns * values[COLUMN_TIME] * values[COLUMN_REPETITIONS] / 2;
    *reader->variables = '\0';
    reader->loop_ranks = 0;
    return 0;
}

/* What follows `words`, if the text starts with them. */
static const char *after(const char *text, const char *words)
{
    return strncasecmp(text, words, strlen(words)) ? NULL : text + strlen(words);
}

/* The output tells SKaMPI's settings only where it repeats the input, behind "#>". */
static int read_setting(const char *source, const char *name, double *value, struct error *error)
{
    const char *call = after(source + strspn(source, " \t"), name);
    if (!call)
        return 0;
    char *end;
    *value = strtod(call + strspn(call, " \t("), &end);
    if (end[strspn(end, " \t")] != ')' || !(*value >= 0 && *value < 1e15))
        return error_set(error, "%s can be read only with a plain number", name);
    return 1;
}

static int read_source(struct reader *reader, const char *source, struct error *error)
{
    double units_a_second;
    int found = read_setting(source, "set_unit", &units_a_second, error);
    if (found > 0)
        reader->unit_ns = 1e9 / fmax(units_a_second, 1e-6);
    return found ? found
                 : read_setting(source, "set_max_nr_node_times", &reader->most_rank_columns, error);
}

/* Older versions write no '#' before "begin result" and "end result". */
static int read_line(struct reader *reader, char *line, struct error *error)
{
    const char *text = line + strspn(line, "# \t"), *rest;
    if ((rest = after(line, "#>")))
        return read_source(reader, rest, error);
    if (after(text, "end result")) {
        reader->inside = false;
    } else if ((rest = after(text, "begin result"))) {
        rest += strspn(rest, " \t\"");
        snprintf(reader->name, sizeof reader->name, "%.*s", (int)strcspn(rest, "\""), rest);
        reader->inside = true;
        reader->measured_ns = 0;
    } else if ((rest = after(text, "duration ="))) {
        if (reader->measured_ns > 1e9 * strtod(rest, NULL) + DURATION_STEP_NS)
            return error_set(error,
                             "the times of \"%s\" exceed its duration, so they are not in "
                             "microseconds; run SKaMPI without set_unit",
                             reader->name);
    } else if (*line && *line != '#' && reader->inside) {
        return read_row(reader, line, error);
    }
    return 0;
}

static int read_file(const char *path, json_t *rows, struct survey *survey, struct error *error)
{
    struct reader reader = {rows, .unit_ns = DEFAULT_UNIT_NS,
                            .most_rank_columns = DEFAULT_RANK_COLUMNS};
    struct lines lines;
    char *line;
    int status;
    if (lines_open(&lines, path, MAX_LINE_BYTES, error) < 0)
        return -1;
    do {
        status = lines_next(&lines, &line, error);
        if (status > 0 && read_line(&reader, line, error) < 0)
            status = -1;
    } while (status > 0);
    lines_close(&lines);
    if (status < 0)
        return error_prefix(error, "%s:%zu", path, lines.number);
    if (reader.inside)
        return error_set(error, "%s is cut short: \"%s\" has no '# end result'", path, reader.name);
    if (!json_object_size(rows))
        return error_set(error,
                         "%s is neither a folder of results nor SKaMPI's output, which has "
                         "rows after '# begin result'",
                         path);
    if (reader.ranks_capped)
        survey_warn(survey,
                    "%s: rows that are listed with %.0f ranks may have had more, since SKaMPI "
                    "prints no more columns; set_max_nr_node_times raises that",
                    path, reader.most_rank_columns);
    return 0;
}

/* Rounding hides up to half a step of the time, and of its error. */
static struct stats_summary summarize(const json_t *row)
{
    double step_ns = document_number(row, "step_ns");
    return (struct stats_summary){
        .mean = document_number(row, "time_ns"),
        .standard_error = hypot(document_number(row, "error_ns") + step_ns / 2, step_ns / sqrt(12)),
        .freedom = fmax(document_number(row, "repetitions") - 1, 1),
    };
}

static json_t *identify(const char *monitor, const json_t *row, bool with_variables)
{
    json_t *identity = json_deep_copy(account_identity(row));
    if (with_variables)
        json_object_set_new(identity, "op",
                            json_sprintf("%s%s", document_text(identity, "op"),
                                         document_text(identity, "variables")));
    json_object_del(identity, "variables");
    document_set_text(identity, "monitor", monitor);
    document_set_text(identity, "placement", "");
    return identity;
}

/* A loop's variables join the name only where the size does not tell its rows apart. */
static void open_accounts(struct survey *survey, const char *monitor, json_t *bare,
                          json_t *monitored)
{
    const char *key;
    json_t *namesakes = json_object(), *row;
    json_object_foreach (bare, key, row)
        account_add(ledger_open(namesakes, identify(monitor, row, false)), "rows", 1);
    json_object_foreach (bare, key, row) {
        json_t *other = json_object_get(monitored, key);
        if (!other)
            continue;
        bool shared =
            account_count(ledger_find(namesakes, identify(monitor, row, false)), "rows") > 1;
        json_t *account = ledger_open(survey->overheads, identify(monitor, row, shared));
        account_add(account, "bare_ns", document_number(row, "time_ns"));
        json_object_set(account, "bare", row);
        json_object_set(account, "monitored", other);
    }
    json_decref(namesakes);
}

static int compare_runs(struct survey *survey, const char *monitor, json_t *bare, json_t *monitored,
                        struct error *error)
{
    open_accounts(survey, monitor, bare, monitored);
    if (survey_make_cells(survey, error) < 0)
        return -1;
    if (!survey->cell_count)
        return error_set(error, "the two files have no measurement in common");
    for (struct cell *cell = survey->cells; cell < survey->cells + survey->cell_count; cell++) {
        cell->paired = false;
        cell->typical_ns = stats_difference(summarize(json_object_get(cell->account, "monitored")),
                                            summarize(json_object_get(cell->account, "bare")));
    }
    json_object_set_new(survey->monitors, survey->cells->monitor, json_object());
    survey_warn(survey, "SKaMPI's runs are unpaired, one launch each: the intervals leave out the "
                        "change from launch to launch, which can be a factor of 2");
    survey_warn(survey, "SKaMPI rounds to a tenth of its unit, which is taken to be 1 us unless "
                        "the file says otherwise, and its ping-pong is a whole round trip");
    size_t lone = json_object_size(bare) + json_object_size(monitored) - 2 * survey->cell_count;
    if (lone)
        survey_warn(survey, "measurements that only one file has are left out: %zu", lone);
    return 0;
}

struct survey *skampi_read(const char *bare_path, const char *monitored_path, struct error *error)
{
    json_t *bare = json_object(), *monitored = json_object();
    struct survey *survey = survey_create();
    if (!survey)
        error_format(error, "out of memory");
    if (survey && (read_file(bare_path, bare, survey, error) < 0 ||
                   read_file(monitored_path, monitored, survey, error) < 0 ||
                   compare_runs(survey, basename(monitored_path), bare, monitored, error) < 0)) {
        survey_destroy(survey);
        survey = NULL;
    }
    json_decref(bare);
    json_decref(monitored);
    return survey;
}
