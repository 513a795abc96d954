#include "analysis/overhead/skampi.h"

#include "core/files/document.h"
#include "core/files/lines.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LINE_BYTES = 1 << 20, /* a column for each rank */
    MAX_NAME_BYTES = 256,
};

enum column {
    COLUMN_BYTES,
    COLUMN_TIME,
    COLUMN_ERROR,
    COLUMN_REPETITIONS,
    COLUMN_FIRST_RANK,
};

/* SKaMPI prints tenths of a microsecond. */
static const double step_ns = 100;

struct reader {
    json_t *rows; /* a ledger by name, variables, bytes and ranks */
    char name[MAX_NAME_BYTES];
    bool inside;
};

/* A row is `VARIABLE= VALUE`..., then its columns. */
static int read_row(struct reader *reader, char *line, struct error *error)
{
    char variables[MAX_NAME_BYTES] = "";
    double columns[COLUMN_FIRST_RANK];
    size_t count = 0;
    for (char *rest, *end, *word = strtok_r(line, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        if (!count && strchr(word, '=')) {
            const char *value = strchr(word, '=')[1] ? "" : strtok_r(NULL, " \t", &rest);
            size_t length = strlen(variables);
            snprintf(variables + length, sizeof variables - length, " %s%s", word,
                     value ? value : "");
            continue;
        }
        double number = strtod(word, &end);
        if (*end || !(fabs(number) < 1e15))
            return error_set(error, "'%.40s' is not a number as SKaMPI writes them", word);
        if (count < COLUMN_FIRST_RANK)
            columns[count] = number;
        count++;
    }
    if (count <= COLUMN_FIRST_RANK || columns[COLUMN_BYTES] < 0 || columns[COLUMN_REPETITIONS] < 1)
        return error_set(error, "a row needs a size, a time, its error, the repetitions and a time "
                                "for each rank");
    json_t *identity = json_object();
    document_set_text(identity, "op", reader->name);
    document_set_text(identity, "variables", variables);
    document_set_count(identity, "bytes", (size_t)columns[COLUMN_BYTES]);
    document_set_count(identity, "ranks", count - COLUMN_FIRST_RANK);
    json_t *row = ledger_open(reader->rows, identity);
    if (json_object_get(row, "time_ns"))
        return error_set(error, "this measurement of \"%s\" was given before", reader->name);
    document_set_number(row, "time_ns", 1e3 * columns[COLUMN_TIME]);
    document_set_number(row, "error_ns", 1e3 * columns[COLUMN_ERROR]);
    document_set_number(row, "repetitions", columns[COLUMN_REPETITIONS]);
    return 0;
}

static int read_line(struct reader *reader, char *line, struct error *error)
{
    if (*line != '#')
        return *line && reader->inside ? read_row(reader, line, error) : 0;
    if (strcasestr(line, "end result")) {
        reader->inside = false;
    } else if (strcasestr(line, "begin result")) {
        const char *name = strcasestr(line, "begin result") + strlen("begin result");
        name += strspn(name, " \t\"");
        snprintf(reader->name, sizeof reader->name, "%.*s", (int)strcspn(name, "\""), name);
        reader->inside = true;
    }
    return 0;
}

static int read_file(const char *path, json_t *rows, struct error *error)
{
    struct reader reader = {.rows = rows};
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
    return 0;
}

/* Rounding hides up to half a step of the time, and of its error. */
static struct stats_summary summarize(const json_t *row)
{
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
    survey_warn(survey, "SKaMPI rounds to 100 ns, and its ping-pong is a whole round trip");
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
    if (survey &&
        (read_file(bare_path, bare, error) < 0 || read_file(monitored_path, monitored, error) < 0 ||
         compare_runs(survey, basename(monitored_path), bare, monitored, error) < 0)) {
        survey_destroy(survey);
        survey = NULL;
    }
    json_decref(bare);
    json_decref(monitored);
    return survey;
}
