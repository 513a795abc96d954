#include "analysis/explain/graph.h"

#include "analysis/explain/places.h"
#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

/* An edge whose end is the next task of its stream. */
struct loose_edge {
    struct task *from;
    enum graph_edge_kind kind;
    uint64_t bytes;
    double wait_ns;
};

struct loose_edges {
    struct loose_edge *items;
    size_t count, capacity;
};

struct graph {
    const struct recording *recording;
    struct places *places;
    struct drawing drawings[GRAPH_LEVELS];
};

struct graph *graph_create(const struct recording *recording, struct places *places,
                           enum graph_level wanted)
{
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return NULL;
    graph->recording = recording;
    graph->places = places;
    for (enum graph_level level = 0; level < GRAPH_LEVELS; level++) {
        struct drawing *drawing = &graph->drawings[level];
        drawing->level = level;
        drawing->most_tasks =
            level == wanted || level == GRAPH_BY_LINE ? GRAPH_MAX_TASKS : GRAPH_LEGIBLE_TASKS;
        drawing->loose = calloc(recording->stream_count + 1, sizeof *drawing->loose);
        drawing->given_up = !drawing->loose || (wanted != GRAPH_LEVELS && level != wanted);
    }
    return graph;
}

void graph_destroy(struct graph *graph)
{
    for (int level = 0; graph && level < GRAPH_LEVELS; level++) {
        struct drawing *drawing = &graph->drawings[level];
        for (size_t index = 0; drawing->loose && index <= graph->recording->stream_count; index++)
            free(drawing->loose[index].items);
        free(drawing->loose);
        map_clear(&drawing->task_map, free);
        map_clear(&drawing->edge_map, free);
        free(drawing->tasks);
        free(drawing->edges);
    }
    free(graph);
}

/* The task that ends at that net time. NULL once the drawing is given up. */
static struct task *find_task(struct drawing *drawing, uint32_t rank, double end_ns,
                              const struct place *place)
{
    if (drawing->given_up || (drawing->given_up = !place))
        return NULL;
    struct map_key key = {place->number, drawing->level < GRAPH_BY_LINE ? rank : 0, 0};
    if (drawing->level == GRAPH_BY_CALL)
        memcpy(&key.c, &end_ns, sizeof key.c);
    size_t count = drawing->task_map.count;
    struct task *task = map_obtain(&drawing->task_map, key, sizeof *task);
    if (task && task->place)
        return task;
    drawing->given_up =
        !task || count == drawing->most_tasks ||
        !array_reserve(&drawing->tasks, &drawing->task_capacity, count, sizeof(void *));
    if (drawing->given_up)
        return NULL;
    *task = (struct task){place, (uint32_t)count, rank, .end_ns = end_ns};
    return drawing->tasks[count] = task;
}

static struct task *find_cause(const struct graph *graph, struct drawing *drawing,
                               struct caller cause, double net_ns)
{
    return find_task(drawing, cause.rank, net_ns,
                     places_find(graph->places, cause.function, cause.site));
}

static void add_loose(struct drawing *drawing, struct loose_edges *loose, struct loose_edge edge)
{
    drawing->given_up = drawing->given_up ||
                        !array_reserve(&loose->items, &loose->capacity, loose->count, sizeof edge);
    if (!drawing->given_up)
        loose->items[loose->count++] = edge;
}

static void add_edge(struct drawing *drawing, const struct loose_edge *loose, const struct task *to)
{
    size_t count = drawing->edge_map.count;
    struct map_key key = {loose->from->number, to->number, loose->kind};
    struct graph_edge *edge = map_obtain(&drawing->edge_map, key, sizeof *edge);
    if (!edge || !edge->count)
        drawing->given_up =
            drawing->given_up || !edge || count >= GRAPH_EDGES_A_TASK * drawing->most_tasks ||
            !array_reserve(&drawing->edges, &drawing->edge_capacity, count, sizeof(void *));
    if (drawing->given_up)
        return;
    if (!edge->count)
        drawing->edges[count] = edge;
    *edge = (struct graph_edge){loose->from,
                                to,
                                loose->kind,
                                edge->count + 1,
                                edge->bytes + loose->bytes,
                                edge->wait_ns + loose->wait_ns};
}

static struct task *add_task(struct drawing *drawing, struct loose_edges *loose, uint32_t rank,
                             double end_ns, const struct place *place, double work_ns)
{
    struct task *task = find_task(drawing, rank, end_ns, place);
    if (!task)
        return NULL;
    task->count++;
    task->work_ns += work_ns;
    for (size_t index = 0; index < loose->count; index++)
        add_edge(drawing, &loose->items[index], task);
    loose->count = 0;
    return task;
}

void graph_add_call(struct graph *graph, const struct replayed_call *event,
                    const struct place *place, double work_ns)
{
    const struct step *step = event->step;
    for (struct drawing *drawing = graph->drawings; drawing < graph->drawings + GRAPH_LEVELS;
         drawing++) {
        if (drawing->given_up)
            continue;
        struct loose_edges *loose = &drawing->loose[step->stream];
        struct task *task =
            add_task(drawing, loose, step->rank, event->entry_ns[LINE_BEST], place, work_ns);
        struct task *late = event->net_wait_ns > 0 ? find_cause(graph, drawing, *event->net_caller,
                                                                event->needed_ns[LINE_BEST])
                                                   : NULL;
        add_loose(drawing, loose, (struct loose_edge){task, GRAPH_EDGE_ORDER, 0, 0});
        for (size_t index = 0; index < step->message_count; index++) {
            const struct message *message = step->messages[index];
            struct task *sender =
                find_cause(graph, drawing, message->sent->caller, replayed_sent_ns(message));
            add_loose(drawing, loose,
                      (struct loose_edge){sender, GRAPH_EDGE_MESSAGE, message->bytes,
                                          sender == late ? event->net_wait_ns : 0});
            late = sender == late ? NULL : late;
        }
        if (late)
            add_loose(drawing, loose,
                      (struct loose_edge){late, GRAPH_EDGE_WAIT, 0, event->net_wait_ns});
    }
}

void graph_end_rank(struct graph *graph, uint32_t rank, double end_ns, const struct place *place,
                    double work_ns)
{
    const struct rank_info *info = &graph->recording->ranks[rank];
    for (int level = 0; level < GRAPH_LEVELS; level++) {
        struct drawing *drawing = &graph->drawings[level];
        size_t stream = info->stream_count ? info->first_stream : graph->recording->stream_count;
        if (!drawing->given_up)
            add_task(drawing, &drawing->loose[stream], rank, end_ns, place, work_ns);
    }
}

void graph_add_path(struct graph *graph, uint32_t rank, const struct place *place, double path_ns)
{
    for (int level = GRAPH_BY_RANK; level < GRAPH_LEVELS; level++) {
        struct map_key key = {place->number, level < GRAPH_BY_LINE ? rank : 0, 0};
        struct task *task = map_get(&graph->drawings[level].task_map, key);
        if (task)
            task->path_ns += path_ns;
    }
}

const struct drawing *graph_drawing(const struct graph *graph)
{
    for (int level = 0; level < GRAPH_LEVELS; level++)
        if (!graph->drawings[level].given_up)
            return &graph->drawings[level];
    return NULL;
}
