#include "cli/common/sheet.h"

#include <criterion/criterion.h>
#include <math.h>

static void expect_printed(enum sheet_format format, const char *expected)
{
    static const struct sheet_column columns[] = {{"name", "name", UNIT_TEXT},
                                                  {"cost_ns", "cost", UNIT_NS},
                                                  {"calls", NULL, UNIT_COUNT},
                                                  {0}};
    json_t *rows = json_pack("[{ss sf si} {ss so}]", "name", "=a,\"b\"", "cost_ns", -1234.5,
                             "calls", 7, "name", "c", "cost_ns", sheet_number(NAN));
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    sheet_print(out, format, columns, rows);
    fclose(out);
    json_decref(rows);
    cr_assert_str_eq(text, expected);
}

Test(sheet, csv_keeps_text_as_text_and_leaves_the_unmeasured_empty)
{
    expect_printed(SHEET_CSV, "name,cost_ns,calls\n\"'=a,\"\"b\"\"\",-1234.5,7\nc,,\n");
}

Test(sheet, text_is_aligned_and_has_units)
{
    expect_printed(SHEET_TEXT, "name        cost\n=a,\"b\"  -1.23 us\nc              -\n");
}

/* Beside a column of so many zeros. */
static void expect_prose(int zeros, const char *expected)
{
    static const struct sheet_column columns[] = {
        {"site", "site", UNIT_PROSE}, {"wide", "", UNIT_TEXT}, {0}};
    json_t *rows = json_pack("[{so ss}]", "wide", json_sprintf("%0*d", zeros, 0), "site",
                             "halo.c:41 < smooth.c:12 < a_name_that_is_longer_than_its_own_column");
    char text[512] = "", whole[512];
    FILE *out = fmemopen(text, sizeof text, "w");
    sheet_print(out, SHEET_TEXT, columns, rows);
    fclose(out);
    json_decref(rows);
    const char *place = strchr(expected, '0');
    snprintf(whole, sizeof whole, "%.*s%0*d%s", (int)(place - expected), expected, zeros, 0,
             place + 1);
    cr_expect_str_eq(text, whole);
}

Test(sheet, prose_is_broken_into_lines_and_with_little_room_goes_under_its_row)
{
    expect_prose(62, "site\nhalo.c:41 < smooth.c:12 <             0\n"
                     "  a_name_that_is_longer_than_its_own\n  _column\n");
    expect_prose(
        63, "\n  site\n0\n  halo.c:41 < smooth.c:12 < a_name_that_is_longer_than_its_own_column\n");
}

Test(sheet, a_paragraph_breaks_between_words_and_keeps_a_long_one_whole)
{
    char given[256], expected[256], text[256] = "";
    snprintf(given, sizeof given, "%088d ± b %0120d c", 0, 0);
    snprintf(expected, sizeof expected, "Note: %088d ±\n      b\n      %0120d\n      c\n", 0, 0);
    FILE *out = fmemopen(text, sizeof text, "w");
    sheet_wrap(out, "Note: ", given);
    fclose(out);
    cr_assert_str_eq(text, expected);
}

Test(sheet, what_rounds_to_zero_has_no_sign)
{
    cr_assert_str_eq(sheet_spell(UNIT_NS, -0.04).text, "0.0 ns");
    cr_assert_str_eq(sheet_spell(UNIT_PERCENT, -0.04).text, "0.0%");
    cr_assert_str_eq(sheet_spell(UNIT_PERCENT, -0.06).text, "-0.1%");
}

Test(sheet, figures_round_into_the_next_unit)
{
    cr_assert_str_eq(sheet_spell(UNIT_NS, 999.7).text, "1.00 us");
    cr_assert_str_eq(sheet_spell(UNIT_SECONDS, 0.0182).text, "18.2 ms");
    cr_assert_str_eq(sheet_spell(UNIT_BYTES, 4096).text, "4 KiB");
    cr_assert_str_eq(sheet_spell(UNIT_COUNT, -1234567).text, "-1,234,567");
}
