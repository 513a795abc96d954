#include "core/base/spec.h"
#include "tests/support/run.h"

static struct spec *parse(const char *text)
{
    struct error error;
    struct spec *spec = spec_create(text, &error);
    cr_assert(spec != NULL, "%s", error.text);
    return spec;
}

Test(spec, stacks_keep_their_order_values_and_defaults)
{
    struct spec *spec = parse("trace:buffer=128k+delay:ns=1000");
    cr_assert_eq(spec->layer_count, 2);
    cr_assert_eq(spec->layers[0].strategy, STRATEGY_trace);
    cr_assert_eq(spec_number(&spec->layers[0], "buffer"), 131072);
    cr_assert(spec_has(&spec->layers[0], "to", "map"));
    cr_assert_eq(spec_number(&spec->layers[1], "ns"), 1000);
    cr_assert_eq(spec_number(&spec->layers[1], "every"), 1);
    cr_assert_str_eq(spec->label, "trace:buffer=128k+delay:ns=1000");
    spec_destroy(spec);
}

Test(spec, a_name_becomes_the_label_and_loose_typing_is_accepted)
{
    struct spec *spec = parse("mine = Profile: BY = Site/peer + count ");
    cr_assert_str_eq(spec->label, "mine");
    cr_assert_eq(spec->layer_count, 2);
    cr_assert(spec_has(&spec->layers[0], "by", "site"));
    cr_assert(spec_has(&spec->layers[0], "by", "peer"));
    cr_assert_not(spec_has(&spec->layers[0], "by", "function"));
    spec_destroy(spec);
}

Test(spec, a_foreign_tool_takes_the_rest_of_the_text)
{
    struct spec *spec = parse("count+wrap:env A=b,c /opt/c++/tool");
    cr_assert_eq(spec->layer_count, 1);
    cr_assert_eq(spec->foreign, SPEC_FOREIGN_WRAP);
    cr_assert_str_eq(spec->foreign_text, "env A=b,c /opt/c++/tool");
    spec_destroy(spec);
}

Test(spec, a_linked_tool_is_foreign_and_may_stand_under_our_strategies)
{
    struct spec *spec = parse("Score-P=profile + Linked");
    cr_assert_eq(spec->layer_count, 1);
    cr_assert_eq(spec->foreign, SPEC_FOREIGN_LINKED);
    spec_destroy(spec);
}

Test(spec, mistakes_name_the_cause_and_the_choices)
{
    static const char *const cases[][2] = {
        {"tracer", "choose from none, null, count"},
        {"", "no monitor is called ''"},
        {"linked+trace", "must come last"},
        {"linked:x", "takes no options"},
        {"trace+", "no monitor is called ''"},
        {"trace:size=1", "it takes to, buffer"},
        {"trace:to=disk", "not one of map/end"},
        {"trace:to=end,to=full", "given twice"},
        {"trace:compress=zstd", "cannot be compressed"},
        {"trace:buffer=1k", "not between 65536 and"},
        {"trace:buffer=99999999999999g", "not between"},
        {"delay", "delay needs ns=N"},
        {"delay:ns", "needs a value"},
        {"delay:ns=-5", "not a whole number"},
        {"delay:ns=1us", "not a whole number"},
        {"sample:every=2,hz=10", "either every or hz"},
        {"null:a=1", "it takes none"},
        {"preload:", "write preload:LIBRARY"},
        {"preload:libx.so+trace", "must come last"},
        {"null+null+null+null+null+null+null+null+null", "at most 8"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct error error;
        cr_assert_null(spec_create(cases[index][0], &error), "%s", cases[index][0]);
        assert_contains(error.text, cases[index][1]);
    }
}
