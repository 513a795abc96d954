/* Writes the task graph in Graphviz's language. */
#include "analysis/explain/graph.h"
#include "core/base/quantity.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of the path's computation, for a summed task to be drawn as on it. */
#define CRITICAL_SHARE 0.02

/* Of Okabe and Ito's colours, which colour-blind readers can tell apart. */
#define CRITICAL_FILL "#fbe3c8"
#define WAIT_COLOUR "#d55e00"
#define MESSAGE_COLOUR "#0072b2"

static void put_text(FILE *file, const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        if (*byte == '"' || *byte == '\\')
            fprintf(file, "\\%c", *byte);
        else if (*byte == '&')
            fputs("&amp;", file);
        else
            fputc(*byte < ' ' ? '?' : *byte, file);
}

static bool is_critical(const struct explanation *explanation, const struct drawing *drawing,
                        const struct task *task)
{
    if (drawing->level != GRAPH_BY_CALL)
        return task->path_ns * 1e-9 > CRITICAL_SHARE * explanation->path_work_s.value;
    for (size_t index = 0; index < explanation->segment_count; index++) {
        const struct episode *segment = &explanation->segments[index].episode;
        if (segment->rank == task->rank && segment->net_begin_ns < task->end_ns &&
            task->end_ns <= segment->net_end_ns)
            return true;
    }
    return false;
}

static void put_task(FILE *file, const struct explanation *explanation,
                     const struct drawing *drawing, const struct task *task)
{
    fprintf(file, "    t%" PRIu32 " [label=\"", task->number);
    fputs(quantity_spell_time(task->work_ns).text, file);
    if (task->count > 1)
        fprintf(file, " in %" PRIu64 " tasks", task->count);
    fputs(", then\\n", file);
    put_text(file, place_spell(task->place).text);
    fprintf(file, "\"%s];\n",
            is_critical(explanation, drawing, task) ? ", fillcolor=\"" CRITICAL_FILL
                                                      "\", penwidth=2"
                                                    : "");
}

static void put_edge(FILE *file, const struct graph_edge *edge)
{
    fprintf(file, "  t%" PRIu32 " -> t%" PRIu32, edge->from->number, edge->to->number);
    if (edge->kind == GRAPH_EDGE_ORDER) {
        fputs(" [color=gray50, weight=8];\n", file);
        return;
    }
    const char *colour = edge->wait_ns > 0 ? WAIT_COLOUR : MESSAGE_COLOUR;
    fprintf(file, " [color=\"%s\", fontcolor=\"%s\", style=%s, label=\"", colour, colour,
            edge->kind == GRAPH_EDGE_WAIT ? "dashed" : "solid");
    if (edge->kind == GRAPH_EDGE_MESSAGE && edge->count > 1)
        fprintf(file, "%" PRIu64 " x ", edge->count);
    if (edge->kind == GRAPH_EDGE_MESSAGE)
        fprintf(file, "%" PRIu64 " B\\n", edge->bytes / edge->count);
    if (edge->wait_ns > 0) {
        fputs("waited ", file);
        fputs(quantity_spell_time(edge->wait_ns).text, file);
    }
    fputs("\"];\n", file);
}

int explanation_write_graph(const struct explanation *explanation, FILE *file,
                            enum graph_level *level, struct error *error)
{
    const struct drawing *drawing = explanation->graph ? graph_drawing(explanation->graph) : NULL;
    if (!drawing)
        return error_set(error,
                         "at this level the task graph has over %d tasks or %d edges, which is too "
                         "much to draw",
                         GRAPH_MAX_TASKS, GRAPH_MAX_TASKS * GRAPH_EDGES_A_TASK);
    *level = drawing->level;
    fputs("digraph tasks {\n"
          "  graph [fontname=Helvetica, newrank=true, ranksep=0.3, labelloc=b, label=\""
          "Boxes: computation in net time; shaded on the critical path.\\n"
          "Arrows: program order (grey), messages (blue; orange if waited for), "
          "other waits (dashed).\"];\n"
          "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, "
          "fontsize=10];\n"
          "  edge [fontname=Helvetica, fontsize=9];\n",
          file);
    /* Graphviz joins the subgraphs of one name. */
    for (size_t index = 0; index < drawing->task_map.count; index++) {
        const struct task *task = drawing->tasks[index];
        if (drawing->level != GRAPH_BY_LINE)
            fprintf(file,
                    "  subgraph cluster_%" PRIu32 " {\n    label=\"rank %" PRIu32
                    "\"; labelloc=t; color=gray80;\n",
                    task->rank, task->rank);
        put_task(file, explanation, drawing, task);
        if (drawing->level != GRAPH_BY_LINE)
            fputs("  }\n", file);
    }
    for (size_t index = 0; index < drawing->edge_map.count; index++)
        put_edge(file, drawing->edges[index]);
    fputs("}\n", file);
    return 0;
}
