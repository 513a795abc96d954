/* anchor.xml, through expat. */
#include "analysis/foreign/cube/cube.h"
#include "core/base/array.h"

#include <expat.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The elements whose text is wanted. Each belongs to the definition that was opened last. */
enum field {
    FIELD_NAME,
    FIELD_SYMBOL,
    FIELD_UNIQUE_NAME,
    FIELD_DATA_TYPE,
    FIELD_PARADIGM,
    FIELD_ROLE,
    FIELD_CLASS,
    FIELD_RANK,
    FIELD_TYPE,
    FIELD_COUNT,
};

static const char *const field_tags[FIELD_COUNT] = {
    "name", "mangled_name", "uniq_name", "dtype", "paradigm", "role", "class", "rank", "type"};

static const char *const metric_names[METRIC_COUNT] = {
    "visits",           "time",           "min_time",  "max_time",     "bytes_sent", "bytes_put",
    "io_bytes_written", "bytes_received", "bytes_get", "io_bytes_read"};

struct parsing {
    struct recording *recording;
    struct cube *cube;
    XML_Parser parser;
    struct error *error;
    bool failed;
    size_t depth;
    char text[4096];
    size_t text_length;

    /* A definition's fields come before the definitions inside it, and are taken at the first. */
    int (*take)(struct parsing *parsing);
    const char *fields[FIELD_COUNT];
    uint32_t number;
    const char *metric_type;
    size_t time_depth; /* while the metric `time` is open */
    const char *file;
    int line;

    uint32_t path;
    const char *host;
    uint32_t rank;
    bool in_process;
};

static bool is(const char *text, const char *patterns)
{
    return !fnmatch(patterns, text, FNM_EXTMATCH | FNM_CASEFOLD);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcasecmp(*attributes, name))
            return attributes[1];
    return "";
}

static const char *keep(const struct parsing *parsing, const char *text)
{
    return catalog_text(parsing->recording->catalog, text_of(text));
}

static int read_number(struct parsing *parsing, const char *text, const char *what,
                       uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return end > text && !*end && value < UINT32_MAX
               ? 0
               : error_set(parsing->error, "%s is '%.40s', and should be a number", what, text);
}

static int refuse_remapped(struct parsing *parsing)
{
    return error_set(parsing->error, "its time was split up by square or cube_remap2; name the "
                                     "profile.cubex that Score-P wrote");
}

static int take_metric(struct parsing *parsing)
{
    const char *name = parsing->fields[FIELD_UNIQUE_NAME], *type = parsing->fields[FIELD_DATA_TYPE];
    size_t kind = 0;
    while (kind < METRIC_COUNT && strcmp(name, metric_names[kind]) != 0)
        kind++;
    if (is(name, "@(num_threads|number of threads)") || (kind < METRIC_COUNT && is(type, "TAU_*")))
        return error_set(parsing->error, "it holds sums or tuples of threads; run with "
                                         "SCOREP_PROFILING_FORMAT=cube4");
    if (kind == METRIC_COUNT)
        return 0;
    if (!is(parsing->metric_type, "?(EXCLUSIVE|INCLUSIVE)"))
        return kind <= METRIC_TIME ? refuse_remapped(parsing) : 0;
    if (!is(type, "@(?(U)INT64|INTEGER|FLOAT|?(MIN|MAX)DOUBLE)"))
        return error_set(parsing->error, "the metric %s has the type '%.40s'", name, type);
    parsing->time_depth = kind == METRIC_TIME ? parsing->depth : parsing->time_depth;
    parsing->cube->metrics[kind] = (struct cube_metric){
        true, is(parsing->metric_type, "INCLUSIVE"), is(type, "*INT*"), .number = parsing->number};
    return 0;
}

static int take_region(struct parsing *parsing)
{
    struct cube *cube = parsing->cube;
    const char **fields = parsing->fields, *paradigm = fields[FIELD_PARADIGM];
    if (parsing->number != cube->region_count)
        return error_set(parsing->error, "region %u is out of order", parsing->number);
    if (!array_reserve(&cube->regions, &cube->region_capacity, cube->region_count,
                       sizeof *cube->regions))
        return error_set(parsing->error, "out of memory");
    struct cube_region *region = &cube->regions[cube->region_count++];
    region->region = foreign_region(parsing->recording, fields[FIELD_NAME], fields[FIELD_SYMBOL]);
    region->region.file = parsing->file;
    region->region.line = parsing->line;
    region->region.fixed |= !is(paradigm, "?(user|compiler|unknown)?(:*)");
    region->region.manual = region->region.fixed || is(paradigm, "user*");
    /* A program's own function may have a name like MPI's. */
    if (!is(paradigm, "@(compiler|measurement)*") &&
        foreign_function(parsing->recording, fields[FIELD_NAME], &region->role, &region->function,
                         parsing->error))
        return -1;
    region->has_probe = region->role == ROLE_NOT_MPI && !is(fields[FIELD_ROLE], "artificial") &&
                        !is(paradigm, "@(measurement|sampling)*");
    return 0;
}

/* Score-P puts the class before the name, and a process directly into its host. */
static int take_system_node(struct parsing *parsing)
{
    const char *name = parsing->fields[FIELD_NAME], *class_name = parsing->fields[FIELD_CLASS];
    size_t length = strlen(class_name);
    name += !strncmp(name, class_name, length) && name[length] == ' ' ? length + 1 : 0;
    parsing->host = keep(parsing, is(class_name, "machine") ? "" : name);
    return 0;
}

static int take_process(struct parsing *parsing)
{
    parsing->in_process = is(parsing->fields[FIELD_TYPE], "?(process)");
    return read_number(parsing, parsing->fields[FIELD_RANK], "a process's rank", &parsing->rank);
}

static int take_location(struct parsing *parsing)
{
    struct cube *cube = parsing->cube;
    struct cube_location thread = {parsing->number, parsing->rank, .host = parsing->host};
    cube->column_count++;
    if (!parsing->in_process || !is(parsing->fields[FIELD_TYPE], "?(thread)")) {
        if (!is(parsing->fields[FIELD_TYPE], "metric"))
            foreign_caution(parsing->recording, "accelerators",
                            "what ran on accelerators is left out");
        return 0;
    }
    if (read_number(parsing, parsing->fields[FIELD_RANK], "a thread's rank", &thread.thread))
        return -1;
    if (thread.rank >= RECORDING_MAX_RANKS || cube->thread_count == RECORDING_MAX_STREAMS)
        return error_set(parsing->error, "a run may have at most %d ranks, and as many threads",
                         RECORDING_MAX_RANKS);
    if (!array_reserve(&cube->threads, &cube->thread_capacity, cube->thread_count, sizeof thread))
        return error_set(parsing->error, "out of memory");
    cube->threads[cube->thread_count++] = thread;
    return 0;
}

static int take_open_definition(struct parsing *parsing)
{
    int (*take)(struct parsing *) = parsing->take;
    parsing->take = NULL;
    return take ? take(parsing) : 0;
}

static int open_path(struct parsing *parsing, const char **attributes)
{
    struct cube *cube = parsing->cube;
    struct cube_path path = {.parent = parsing->path};
    if (read_number(parsing, attribute(attributes, "calleeId"), "calleeId", &path.region))
        return -1;
    if (path.region >= cube->region_count)
        return error_set(parsing->error, "region %u is not defined", path.region);
    if (!array_reserve(&cube->paths, &cube->path_capacity, cube->path_count, sizeof path))
        return error_set(parsing->error, "out of memory");
    if (path.parent != PATH_TOP) {
        struct cube_path *parent = &cube->paths[path.parent];
        parent->children++;
        path.in_mpi = parent->in_mpi || cube->regions[parent->region].role != ROLE_NOT_MPI;
    }
    parsing->path = (uint32_t)cube->path_count;
    cube->paths[cube->path_count++] = path;
    return 0;
}

static const struct definition {
    const char *tag;
    int (*take)(struct parsing *parsing);
} definitions[] = {
    {"metric", take_metric},
    {"region", take_region},
    {"systemtreenode", take_system_node},
    {"locationgroup", take_process},
    {"location", take_location},
    {NULL, NULL},
};

static const struct definition *find_definition(const char *tag)
{
    const struct definition *definition = definitions;
    while (definition->tag && strcmp(tag, definition->tag) != 0)
        definition++;
    return definition->tag ? definition : NULL;
}

static int open_element(struct parsing *parsing, const char *tag, const char **attributes)
{
    const struct definition *definition = find_definition(tag);
    if (definition && take_open_definition(parsing))
        return -1;
    if (++parsing->depth > CUBE_MAX_DEPTH)
        return error_set(parsing->error, "elements may be nested %d deep", CUBE_MAX_DEPTH);
    parsing->text_length = 0;
    if (!definition)
        return strcmp(tag, "cnode") ? 0 : open_path(parsing, attributes);
    if (parsing->time_depth)
        return refuse_remapped(parsing);
    const char *file = attribute(attributes, "mod");
    long line = strtol(attribute(attributes, "begin"), NULL, 10);
    parsing->take = definition->take;
    parsing->metric_type = keep(parsing, attribute(attributes, "type"));
    parsing->file = *file ? keep(parsing, file) : NULL;
    parsing->line = line > 0 && line < INT_MAX ? (int)line : 0;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        parsing->fields[field] = keep(parsing, "");
    return read_number(parsing, attribute(attributes, "id"), "an id", &parsing->number);
}

static int close_element(struct parsing *parsing, const char *tag)
{
    for (size_t field = 0; parsing->take && field < FIELD_COUNT; field++)
        if (!strcmp(tag, field_tags[field]))
            parsing->fields[field] = catalog_text(
                parsing->recording->catalog, (struct text){parsing->text, parsing->text_length});
    if (!strcmp(tag, "cnode"))
        parsing->path = parsing->cube->paths[parsing->path].parent;
    int result = find_definition(tag) ? take_open_definition(parsing) : 0;
    if (parsing->depth-- == parsing->time_depth)
        parsing->time_depth = 0;
    return result;
}

static void stop_if(struct parsing *parsing, int failed)
{
    if (failed) {
        parsing->failed = true;
        XML_StopParser(parsing->parser, XML_FALSE);
    }
}

static void on_start(void *context, const char *tag, const char **attributes)
{
    struct parsing *parsing = context;
    stop_if(parsing, !parsing->failed && open_element(parsing, tag, attributes));
}

static void on_end(void *context, const char *tag)
{
    struct parsing *parsing = context;
    stop_if(parsing, !parsing->failed && close_element(parsing, tag));
}

/* A text is cut where the catalog would cut it. */
static void on_text(void *context, const char *text, int length)
{
    struct parsing *parsing = context;
    size_t room = sizeof parsing->text - parsing->text_length;
    size_t taken = (size_t)length < room ? (size_t)length : room;
    memcpy(parsing->text + parsing->text_length, text, taken);
    parsing->text_length += taken;
}

/* Cube writes none, and its entities could multiply the text. */
static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    struct parsing *parsing = context;
    stop_if(parsing, error_set(parsing->error, "it may have no DOCTYPE"));
}

static int parse(struct recording *recording, const struct cube_member *anchor, struct error *error)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return error_set(error, "out of memory");
    struct parsing parsing = {recording, recording->source, parser, error, .path = PATH_TOP};
    parsing.host = keep(&parsing, "");
    XML_SetUserData(parser, &parsing);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    bool whole = XML_Parse(parser, (const char *)anchor->bytes, (int)anchor->size, XML_TRUE);
    if (!whole && !parsing.failed)
        error_format(error, "%s", XML_ErrorString(XML_GetErrorCode(parser)));
    if (!whole)
        error_format_place(error, "%s:%lu", anchor->name,
                           (unsigned long)XML_GetCurrentLineNumber(parser));
    XML_ParserFree(parser);
    return whole ? 0 : -1;
}

int cube_read_definitions(struct recording *recording, struct error *error)
{
    struct cube_member anchor = {.name = "anchor.xml"};
    int result = cube_read_members(recording->source, &anchor, 1, error);
    if (!result && !anchor.bytes)
        result = error_set(error, "it has no anchor.xml, which Score-P writes last: the run may "
                                  "have been killed, or the file cut short");
    if (!result && (cube_unpack_member(&anchor, error) || parse(recording, &anchor, error)))
        result = -1;
    free(anchor.bytes);
    return result;
}
