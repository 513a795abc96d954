#include "cli/validation/plot.h"

#include "cli/common/sheet.h"

#include <string.h>

/* Whole powers of ten. What lies beyond an end is drawn at that end. */
struct scale {
    int low, high;
};

static double share_of(struct scale scale, double value)
{
    double power = value > 0 ? log10(value) : scale.low;
    return fmin(fmax((power - scale.low) / (scale.high - scale.low), 0), 1);
}

static struct scale scale_slowdowns(const struct sensitivity_point *points, size_t count)
{
    double most = 10;
    for (size_t index = 0; index < count; index++)
        most = fmax(
            most, fmax(points[index].slowdown_percent.value, points[index].slowdown_percent.high));
    return (struct scale){-1, (int)ceil(log10(fmin(most, 1e6)))};
}

static struct scale scale_costs(const struct sensitivity_point *points, size_t count)
{
    double least = 1e12, most = 1;
    for (size_t index = 0; index < count; index++) {
        least = fmin(least, fmax(points[index].cost_ns.value, 1));
        most = fmax(most, points[index].cost_ns.value);
    }
    return (struct scale){(int)floor(log10(least)), (int)floor(log10(most)) + 1};
}

enum {
    BAR_COLUMNS = 56,
    LABEL_COLUMNS = 12,
};

static size_t column_of(struct scale scale, double value)
{
    return (size_t)lround(share_of(scale, value) * BAR_COLUMNS);
}

static void print_trimmed(FILE *out, const char *label, const char *line, size_t length)
{
    while (length && line[length - 1] == ' ')
        length--;
    fprintf(out, "%9s  %.*s\n", label, (int)length, line);
}

void plot_text(FILE *out, const struct sensitivity_point *points, size_t count)
{
    struct scale scale = scale_slowdowns(points, count);
    char line[BAR_COLUMNS + LABEL_COLUMNS];
    for (const struct sensitivity_point *point = points; point < points + count; point++) {
        struct estimate slowdown = point->slowdown_percent;
        memset(line, ' ', sizeof line);
        for (int power = scale.low; power <= scale.high; power++)
            line[column_of(scale, pow(10, power))] = '.';
        size_t from = column_of(scale, slowdown.low);
        if (!isnan(slowdown.low))
            memset(line + from, '-', column_of(scale, slowdown.high) - from + 1);
        if (slowdown.low < pow(10, scale.low))
            line[0] = '<';
        line[column_of(scale, slowdown.value)] = 'o';
        print_trimmed(out, sheet_spell(UNIT_NS, point->cost_ns.value).text, line, sizeof line);
    }
    memset(line, ' ', sizeof line);
    for (int power = scale.low; power <= scale.high; power++) {
        char label[LABEL_COLUMNS];
        int length = snprintf(label, sizeof label, "%g%%", pow(10, power));
        memcpy(line + column_of(scale, pow(10, power)), label, (size_t)length);
    }
    print_trimmed(out, "slowdown", line, sizeof line);
}

enum {
    LEFT = 80,
    TOP = 50,
    WIDTH = 520,
    HEIGHT = 320,
};

static double x_of(struct scale scale, double value)
{
    return LEFT + WIDTH * share_of(scale, value);
}

static double y_of(struct scale scale, double value)
{
    return TOP + HEIGHT * (1 - share_of(scale, value));
}

static void draw_line(FILE *out, double x1, double y1, double x2, double y2, const char *style)
{
    fprintf(out, "<path d='M%.1f %.1fL%.1f %.1f' %s/>\n", x1, y1, x2, y2, style);
}

static void draw_text(FILE *out, double x, double y, const char *anchor, const char *text)
{
    json_t *valid = sheet_string(text);
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    for (text = json_string_value(valid); text && *text; text++)
        if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? '?' : *text, out);
    fputs("</text>\n", out);
    json_decref(valid);
}

static void draw_axes(FILE *out, struct scale costs, struct scale slowdowns)
{
    for (int power = costs.low; power <= costs.high; power++) {
        double x = x_of(costs, pow(10, power));
        draw_line(out, x, TOP, x, TOP + HEIGHT, "stroke='#ddd'");
        draw_text(out, x, TOP + HEIGHT + 20, "middle", sheet_spell(UNIT_NS, pow(10, power)).text);
    }
    for (int power = slowdowns.low; power <= slowdowns.high; power++) {
        char label[24];
        double y = y_of(slowdowns, pow(10, power));
        snprintf(label, sizeof label, "%s%g%%", power == slowdowns.low ? "≤ " : "", pow(10, power));
        draw_line(out, LEFT, y, LEFT + WIDTH, y, "stroke='#ddd'");
        draw_text(out, LEFT - 8, y + 4, "end", label);
    }
    for (int percent = 1; percent <= 5; percent += 4) {
        double y = y_of(slowdowns, percent);
        draw_line(out, LEFT, y, LEFT + WIDTH, y, "stroke='#c44' stroke-dasharray='4 3'");
        draw_text(out, LEFT + WIDTH + 6, y + 4, "start", percent == 1 ? "1%" : "5%");
    }
    draw_text(out, LEFT + WIDTH / 2.0, TOP + HEIGHT + 44, "middle",
              "measured cost of each MPI call; bars are joint 95% intervals");
}

void plot_svg(FILE *out, const struct sensitivity_point *points, size_t count, const char *title)
{
    struct scale costs = scale_costs(points, count), slowdowns = scale_slowdowns(points, count);
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' "
            "font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n",
            LEFT + WIDTH + 50, TOP + HEIGHT + 60);
    draw_text(out, LEFT, TOP - 20, "start", title);
    draw_axes(out, costs, slowdowns);
    for (const struct sensitivity_point *point = points; point < points + count; point++) {
        struct estimate slowdown = point->slowdown_percent;
        double x = x_of(costs, point->cost_ns.value), y = y_of(slowdowns, slowdown.value);
        if (point > points)
            draw_line(out, x_of(costs, point[-1].cost_ns.value),
                      y_of(slowdowns, point[-1].slowdown_percent.value), x, y, "stroke='#8ab'");
        if (!isnan(slowdown.low))
            draw_line(out, x, y_of(slowdowns, slowdown.low), x, y_of(slowdowns, slowdown.high),
                      "stroke='#258' stroke-width='2'");
        fprintf(out, "<circle cx='%.1f' cy='%.1f' r='4' fill='#258'/>\n", x, y);
    }
    fputs("</svg>\n", out);
}
