/* Names stay themselves in each tool's syntax. */
#include "analysis/filter/rules.h"
#include "tests/foreign/support.h"

#include <stdlib.h>

TestSuite(syntaxes, .init = scratch_enter, .fini = scratch_leave);

static void assert_rule(const struct filter_syntax *syntax, const char *symbol, const char *wanted)
{
    char rule[4096] = "";
    FILE *out = fmemopen(rule, sizeof rule, "w");
    syntax->spell_rule(out, &(struct region){symbol, .symbol = symbol});
    fclose(out);
    cr_assert_str_eq(rule, wanted);
}

Test(syntaxes, score_p_gets_escapes_and_every_symbol_of_a_constructor)
{
    assert_rule(&scorep_syntax, "time step #2 [a*b?]", "time\\ step\\ \\#2\\ \\[a\\*b\\?\\]");
    assert_rule(&scorep_syntax, "a\\ b\\", "a[\\\\]\\ b[\\\\]");
    assert_rule(&scorep_syntax, "INCLUDE", "\\INCLUDE");
    assert_rule(&scorep_syntax, "_ZN5GridC2C2Ev", "_ZN5GridC2C2Ev");
    assert_rule(&scorep_syntax, "_ZN6GridC2C2Ev", "_ZN6GridC2C[012]Ev");
    assert_rule(&scorep_syntax, "__mesh_MOD_refine", "__mesh_MOD_refine");
}

Test(syntaxes, tau_gets_names_as_it_cuts_them)
{
    assert_rule(&tau_syntax, "_ZNSt6vectorIdSaIdEEixEm",
                "std::vector<double, std::allocator<double> >::operato");
    assert_rule(&tau_syntax, "_ZZ4mainENKUliE_clEi",
                "main::{lambda(int)?1}::operator()(int) const");
    assert_rule(&tau_syntax, "_Z5printRSo", "print(std::#ostream#&)");
    assert_rule(&tau_syntax, "\"a\" *b", "?a\" *b");
    assert_rule(&tau_syntax, "solve_", "solve_");
    char name[3000] = "", rule[3000] = "";
    memset(name, 'a', sizeof name - 1);
    memset(rule, 'a', 2000);
    rule[2000] = '#';
    assert_rule(&tau_syntax, name, rule);
}

Test(syntaxes, gcc_knows_fortran_without_modules_and_underscores)
{
    assert_rule(&gcc_syntax, "__mesh_MOD_refine", "refine");
    assert_rule(&gcc_syntax, "solve_", "solve");
    assert_rule(&gcc_syntax, "nested.0", "nested");
    assert_rule(&gcc_syntax, "MAIN__", "");
    assert_rule(&gcc_syntax, "void solve(int *) C", "solve");
}

/* One symbol on each line. */
static const char *instrumented(const char *flags)
{
    return run_ok("%s -w -std=c++11 -finstrument-functions %s -S -o - " SRCDIR
                  "/tests/filter/names.cpp | awk -F: '/^[_a-zA-Z][^ \\t]*:/ { name = $1 } "
                  "/func_enter/ && !seen[name]++ { print \" \" name \" \" }'",
                  TEST_CXX, flags)
        .out;
}

Test(syntaxes, gcc_itself_leaves_out_just_the_functions_that_each_rule_is_said_to)
{
    if (run("%s --version | grep -q 'Free Software'", TEST_CXX).status)
        cr_skip_test("the C++ compiler is not GCC");
    struct region list[64] = {0};
    struct regions regions = {.regions = list};
    char *symbols = strdup(instrumented("")), *rest = symbols;
    for (const char *symbol; (symbol = strtok_r(rest, " \n", &rest));)
        list[regions.region_count++].symbol = symbol;
    cr_assert_geq(regions.region_count, 27);
    struct rules *rules = rules_create(&regions, &gcc_syntax);
    size_t named = 0;
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->count; rule++) {
        FILE *out = fopen("list", "w");
        gcc_syntax.write(out, (const char *[]){"nothing, or \"this\"", rule->text}, NULL, 2);
        fclose(out);
        const char *left = instrumented("@list");
        for (uint32_t number = 0; number < regions.region_count; number++) {
            struct rule_search search = rules_search(rules, number);
            bool goes = false;
            for (const struct rule *found; (found = rule_search_next(&search));)
                goes |= found == rule;
            char line[256];
            snprintf(line, sizeof line, " %s ", list[number].symbol);
            cr_assert_eq(goes, !strstr(left, line), "'%s' and%s", rule->text, line);
            cr_assert(goes || strcmp(rules->texts[number], rule->text) != 0);
        }
        named += rule->region_count;
    }
    cr_assert_eq(named, regions.region_count);
    rules_destroy(rules);
    free(symbols);
}
