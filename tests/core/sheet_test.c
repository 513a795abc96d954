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

Test(sheet, figures_round_into_the_next_unit)
{
    cr_assert_str_eq(sheet_spell(UNIT_NS, 999.7).text, "1.00 us");
    cr_assert_str_eq(sheet_spell(UNIT_SECONDS, 0.0182).text, "18.2 ms");
    cr_assert_str_eq(sheet_spell(UNIT_BYTES, 4096).text, "4 KiB");
    cr_assert_str_eq(sheet_spell(UNIT_COUNT, -1234567).text, "-1,234,567");
}
