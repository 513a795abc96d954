/* A metric's two files. Their numbers have the byte order of the machine that wrote them. */
#include "analysis/foreign/cube/cube.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    INDEX_SPARSE = 1,
    INDEX_DENSE = 3,
    VALUE_BYTES = 8,
};

#define LARGEST_VALUE 1e18

struct cursor {
    const uint8_t *at, *end;
    bool big_endian, overrun;
};

static struct cursor cursor_on(const struct cube_member *member, bool big_endian)
{
    return (struct cursor){member->bytes, member->bytes + member->size, .big_endian = big_endian};
}

static size_t left_bytes(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static bool take_mark(struct cursor *cursor, const char *mark)
{
    bool found = left_bytes(cursor) >= strlen(mark) && !memcmp(cursor->at, mark, strlen(mark));
    cursor->at += found ? strlen(mark) : 0;
    return found;
}

static uint64_t take_number(struct cursor *cursor, size_t size)
{
    uint64_t number = 0;
    if ((cursor->overrun |= left_bytes(cursor) < size))
        return 0;
    for (size_t at = 0; at < size; at++)
        number = number << 8 | cursor->at[cursor->big_endian ? at : size - 1 - at];
    cursor->at += size;
    return number;
}

/*
 * An index numbers the paths in the XML's order, unless the metric is inclusive. Then the children
 * of each path in turn are numbered together.
 */
static uint32_t *list_paths(const struct cube *cube, bool inclusive)
{
    uint32_t *paths = calloc(2 * cube->path_count + 1, sizeof *paths), next = 0;
    for (uint32_t path = 0; paths && path < cube->path_count; path++) {
        uint32_t *next_child = paths + cube->path_count, parent = cube->paths[path].parent;
        paths[!inclusive ? path : parent == PATH_TOP ? next++ : next_child[parent]++] = path;
        next_child[path] = next;
        next += cube->paths[path].children;
    }
    return paths;
}

static int read_index(const struct cube *cube, struct cube_metric *metric, struct cursor *index,
                      size_t *row_count, struct error *error)
{
    bool marked = take_mark(index, "CUBEX.INDEX");
    index->big_endian = take_number(index, 4) != 1;
    uint64_t version = take_number(index, 2), form = take_number(index, 1);
    *row_count = form == INDEX_SPARSE ? take_number(index, 4) : cube->path_count;
    if (!marked || version || (form != INDEX_SPARSE && form != INDEX_DENSE))
        return error_set(error, "it is damaged, or of a newer kind");
    uint32_t *paths = list_paths(cube, metric->inclusive);
    if (!paths || !(metric->rows = malloc((cube->path_count + 1) * sizeof *metric->rows))) {
        free(paths);
        return error_set(error, "out of memory");
    }
    memset(metric->rows, 0xff, cube->path_count * sizeof *metric->rows);
    bool sound = !index->overrun;
    for (uint32_t row = 0; sound && row < *row_count; row++) {
        uint64_t place = form == INDEX_SPARSE ? take_number(index, 4) : row;
        sound = !index->overrun && place < cube->path_count &&
                metric->rows[paths[place]] == CUBE_NO_ROW;
        if (sound)
            metric->rows[paths[place]] = row;
    }
    free(paths);
    return sound ? 0 : error_set(error, "it does not fit the %zu call paths", cube->path_count);
}

/* A list gives each row's place, and the place and size of its packed form behind the list. */
static int inflate_rows(struct cursor *data, uint8_t *rows, size_t row_count, size_t row_bytes,
                        struct error *error)
{
    uint64_t count = take_number(data, 8);
    if (count > row_count || count * 3 * 8 > left_bytes(data))
        return error_set(error, "its list of rows is damaged");
    const uint8_t *packed = data->at + count * 3 * 8;
    size_t packed_bytes = (size_t)(data->end - packed);
    for (; count; count--) {
        uint64_t place = take_number(data, 8), from = take_number(data, 8);
        uint64_t size = take_number(data, 8);
        uLongf got_bytes = row_bytes;
        int status = !size ? Z_OK
                     : place > (row_count - 1) * row_bytes || from > packed_bytes ||
                             size > packed_bytes - from
                         ? Z_DATA_ERROR
                         : uncompress(rows + place, &got_bytes, packed + from, size);
        if (status != Z_OK || got_bytes != row_bytes)
            return error_set(error, status == Z_MEM_ERROR ? "out of memory" : "a row is damaged");
    }
    return 0;
}

static int read_data(const struct cube *cube, struct cube_metric *metric, struct cursor *data,
                     size_t row_count, struct error *error)
{
    size_t count = row_count * cube->column_count;
    bool packed = take_mark(data, "ZCUBEX.DATA");
    if (!packed && (!take_mark(data, "CUBEX.DATA") || left_bytes(data) != count * VALUE_BYTES))
        return error_set(error, "it should hold %zu rows of %zu values", row_count,
                         cube->column_count);
    if (!(metric->values = calloc(count + 1, sizeof *metric->values)))
        return error_set(error, "out of memory");
    uint8_t *rows = (uint8_t *)metric->values;
    if (packed && inflate_rows(data, rows, row_count, cube->column_count * VALUE_BYTES, error))
        return -1;
    if (packed)
        *data = (struct cursor){rows, rows + count * VALUE_BYTES, .big_endian = data->big_endian};
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = take_number(data, VALUE_BYTES);
        double value = (double)(int64_t)bits;
        if (!metric->integral)
            memcpy(&value, &bits, sizeof value);
        /* A minimum or maximum of no visits may be any extreme. */
        bool extreme = metric == &cube->metrics[METRIC_LEAST_TIME] ||
                       metric == &cube->metrics[METRIC_MOST_TIME];
        if (!(fabs(value) < LARGEST_VALUE) && !extreme)
            return error_set(error, "it holds the value %g", value);
        metric->values[index] = fabs(value) < LARGEST_VALUE ? value : NAN;
    }
    return 0;
}

/* Cube writes no files for a metric that is 0 everywhere. */
static int read_metric(const struct cube *cube, struct cube_metric *metric,
                       const struct cube_member files[2], struct error *error)
{
    if (!files[0].bytes && !files[1].bytes)
        return 0;
    if (!files[0].bytes || !files[1].bytes)
        return error_set(error, "it has no %s", files[!files[1].bytes].name);
    struct cursor index = cursor_on(&files[0], false);
    size_t row_count;
    if (read_index(cube, metric, &index, &row_count, error))
        return error_prefix(error, "%s", files[0].name);
    struct cursor data = cursor_on(&files[1], index.big_endian);
    return read_data(cube, metric, &data, row_count, error)
               ? error_prefix(error, "%s", files[1].name)
               : 0;
}

int cube_read_values(struct cube *cube, struct error *error)
{
    uint64_t most = CUBE_FREE_VALUES + CUBE_VALUES_A_BYTE * cube->file_bytes;
    if ((uint64_t)cube->path_count * cube->column_count > most)
        return error_set(
            error,
            "it defines %zu call paths on %zu locations, and is too small to hold their values",
            cube->path_count, cube->column_count);
    struct cube_member files[2 * METRIC_COUNT] = {0};
    for (size_t kind = 0; kind < METRIC_COUNT; kind++)
        for (size_t part = 0; cube->metrics[kind].defined && part < 2; part++)
            snprintf(files[2 * kind + part].name, sizeof files->name, "%u.%s",
                     cube->metrics[kind].number, part ? "data" : "index");
    int result = cube_read_members(cube, files, 2 * METRIC_COUNT, error);
    for (size_t kind = 0; kind < METRIC_COUNT; kind++) {
        if (!result && cube->metrics[kind].defined)
            result = read_metric(cube, &cube->metrics[kind], &files[2 * kind], error);
        free(files[2 * kind].bytes);
        free(files[2 * kind + 1].bytes);
    }
    if (!result && (!cube->metrics[METRIC_VISITS].rows || !cube->metrics[METRIC_TIME].rows))
        return error_set(error, "it lacks the values of the metrics visits and time");
    return result;
}

void cube_split_values(const struct cube *cube, enum cube_metric_kind kind,
                       const struct cube_location *thread, double *inclusive, double *exclusive)
{
    for (size_t path = 0; path < cube->path_count; path++)
        inclusive[path] = exclusive[path] = cube_value(cube, kind, path, thread);
    for (size_t path = cube->path_count; path--;) {
        uint32_t parent = cube->paths[path].parent;
        if (parent != PATH_TOP && cube->metrics[kind].inclusive)
            exclusive[parent] -= inclusive[path];
        else if (parent != PATH_TOP)
            inclusive[parent] += inclusive[path];
    }
}
