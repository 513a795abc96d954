#include "cli/common/sheet.h"

#include "core/base/quantity.h"
#include "core/files/csv.h"
#include "core/files/document.h"
#include "core/files/output.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

enum {
    MAX_COLUMNS = 32,
    DIGITS = 12,
    PARAGRAPH_COLUMNS = 96,
    LEAST_PROSE_COLUMNS = 36, /* with less room, it goes under its row */
    PROSE_INDENT = 2,         /* of its further lines */
};

json_t *sheet_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *sheet_string(const char *text)
{
    return text ? document_string(text) : json_null();
}

static struct sheet_words spell_count(double value)
{
    struct sheet_words words = {""};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%.0f", fmin(fabs(value), 1e20));
    char *out = words.text;
    if (value <= -0.5)
        *out++ = '-';
    for (int index = 0; index < length; index++) {
        if (index && (length - index) % 3 == 0)
            *out++ = ',';
        *out++ = digits[index];
    }
    return words;
}

static struct sheet_words spell_bytes(double value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct sheet_words words;
    size_t unit = 0;
    for (; fabs(value) >= 1024 && unit < 4; unit++)
        value /= 1024;
    int decimals = value == floor(value) || fabs(value) >= 100 ? 0 : fabs(value) < 10 ? 2 : 1;
    snprintf(words.text, sizeof words.text, "%.*f %s", decimals, value, units[unit]);
    return words;
}

double sheet_unsigned_zero(double value, double step)
{
    return fabs(value) < step / 2 ? 0 : value;
}

struct sheet_words sheet_spell(enum sheet_unit unit, double value)
{
    struct sheet_words words = {"-"};
    if (!isfinite(value))
        return words;
    switch (unit) {
    case UNIT_BYTES:
        return spell_bytes(value);
    case UNIT_NS:
    case UNIT_SECONDS:
        value = sheet_unsigned_zero(unit == UNIT_NS ? value : value * 1e9, 0.1);
        snprintf(words.text, sizeof words.text, "%s", quantity_spell_time(value).text);
        return words;
    case UNIT_PERCENT:
        snprintf(words.text, sizeof words.text, "%.*f%%", fabs(value) < 99.95,
                 sheet_unsigned_zero(value, 0.1));
        return words;
    default:
        return spell_count(value);
    }
}

static const char *cell_text(const struct sheet_column *column, const json_t *row,
                             struct sheet_words *words)
{
    const json_t *value = json_object_get(row, column->key);
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    *words = sheet_spell(column->unit, json_is_number(value) ? json_number_value(value) : NAN);
    return words->text;
}

static int width_of(const char *text, size_t length)
{
    int width = 0;
    for (size_t at = 0; at < length; at++)
        width += (text[at] & 0xc0) != 0x80;
    return width;
}

/* The bytes that go on a line of `width` columns: whole words, unless the first is too long. */
static size_t fitting_bytes(const char *text, int width)
{
    size_t end = 0, last_blank = 0;
    for (; text[end] && ((text[end] & 0xc0) == 0x80 || width--); end++)
        last_blank = text[end] == ' ' ? end : last_blank;
    return text[end] && text[end] != ' ' && last_blank ? last_blank : end;
}

/* Blanks are held back, so that no line ends in them. */
static void print_cell(FILE *out, int *blanks, const char *text, size_t length)
{
    if (length) {
        fprintf(out, "%*s", *blanks, "");
        *blanks = 0;
    }
    for (size_t at = 0; at < length; at++)
        fputc((unsigned char)text[at] < ' ' ? '?' : text[at], out);
}

/* With no row, the titles. */
static void print_text_line(FILE *out, const struct sheet_column *columns, const int *widths,
                            const json_t *row)
{
    int blanks = 0, start = 0, rest_start = PROSE_INDENT, rest_width = SHEET_COLUMNS - PROSE_INDENT;
    const char *rest = "";
    for (size_t index = 0; columns[index].key; index++) {
        const struct sheet_column *column = &columns[index];
        if (!column->title)
            continue;
        struct sheet_words words;
        const char *text = row ? cell_text(column, row, &words) : column->title;
        if (!widths[index] && column->unit == UNIT_PROSE) {
            rest = text;
            continue;
        }
        size_t length = fitting_bytes(text, widths[index]);
        if (text[length]) {
            rest = text + length;
            rest_start = start + PROSE_INDENT;
            rest_width = widths[index] - PROSE_INDENT;
        }
        int padding = widths[index] - width_of(text, length);
        bool left = column->unit == UNIT_TEXT || column->unit == UNIT_PROSE;
        blanks += left ? 0 : padding;
        print_cell(out, &blanks, text, length);
        blanks += 2 + (left ? padding : 0);
        start += widths[index] + 2;
    }
    fputc('\n', out);
    while (*(rest += strspn(rest, " "))) {
        size_t length = fitting_bytes(rest, rest_width);
        print_cell(out, &(int){rest_start}, rest, length);
        fputc('\n', out);
        rest += length;
    }
}

static void narrow_prose(const struct sheet_column *columns, int *widths)
{
    int excess = -2 - SHEET_COLUMNS, *prose = NULL;
    for (size_t index = 0; columns[index].key; index++) {
        excess += columns[index].title ? widths[index] + 2 : 0;
        prose = columns[index].unit == UNIT_PROSE ? &widths[index] : prose;
    }
    if (prose && excess > 0)
        *prose = *prose - excess >= LEAST_PROSE_COLUMNS ? *prose - excess : 0;
}

static void print_text(FILE *out, const struct sheet_column *columns, const json_t *rows)
{
    int widths[MAX_COLUMNS] = {0};
    size_t line;
    const json_t *row;
    for (size_t index = 0; columns[index].key; index++) {
        const char *title = columns[index].title;
        widths[index] = title ? width_of(title, strlen(title)) : 0;
        json_array_foreach (rows, line, row) {
            struct sheet_words words;
            const char *text = cell_text(&columns[index], row, &words);
            int width = width_of(text, strlen(text));
            if (width > widths[index])
                widths[index] = width;
        }
    }
    narrow_prose(columns, widths);
    print_text_line(out, columns, widths, NULL);
    json_array_foreach (rows, line, row)
        print_text_line(out, columns, widths, row);
}

void sheet_wrap(FILE *out, const char *lead, const char *text)
{
    int indent = fprintf(out, "%s", lead);
    for (const char *at = text; *at; at += strspn(at, " ")) {
        size_t length = fitting_bytes(at, PARAGRAPH_COLUMNS - indent);
        length += strcspn(at + length, " "); /* a long path stays whole, to be copied */
        if (at > text)
            fprintf(out, "\n%*s", indent, "");
        fwrite(at, 1, length, out);
        at += length;
    }
    fputc('\n', out);
}

void sheet_paragraph(const char *lead, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sheet_wrap(stdout, lead, text);
}

static void print_csv(FILE *out, const struct sheet_column *columns, const json_t *rows)
{
    for (const struct sheet_column *column = columns; column->key; column++)
        fprintf(out, "%s%c", column->key, column[1].key ? ',' : '\n');
    size_t line;
    const json_t *row;
    json_array_foreach (rows, line, row)
        for (const struct sheet_column *column = columns; column->key; column++) {
            const json_t *value = json_object_get(row, column->key);
            if (json_is_string(value))
                csv_print_text(out, json_string_value(value));
            else if (value && !json_is_null(value))
                json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
            fputc(column[1].key ? ',' : '\n', out);
        }
}

void sheet_print_json(FILE *out, const json_t *document)
{
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    fputc('\n', out);
}

int sheet_save_json(const json_t *document, const char *path, bool replace, struct error *error)
{
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(DIGITS));
    int result =
        text ? output_write_text(text, path, replace, error) : error_set(error, "out of memory");
    free(text);
    return result;
}

void sheet_print(FILE *out, enum sheet_format format, const struct sheet_column *columns,
                 const json_t *rows)
{
    if (format == SHEET_TEXT)
        print_text(out, columns, rows);
    else if (format == SHEET_CSV)
        print_csv(out, columns, rows);
    else
        sheet_print_json(out, rows);
}
