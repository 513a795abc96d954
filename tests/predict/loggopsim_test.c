#include "analysis/predict/loggopsim.h"
#include "tests/support/run.h"

static struct loggopsim_options options;
static struct error error;

static int describe(double latency_ns, double byte_gap_ns, double units_per_ns)
{
    json_t *link = json_pack("{sf sf sf sf sf si}", "latency_ns", latency_ns, "send_overhead_ns",
                             100.0, "receive_overhead_ns", 301.0, "gap_ns", 150.4, "byte_gap_ns",
                             byte_gap_ns, "eager_limit_bytes", 8255);
    int result = loggopsim_describe(link, units_per_ns, &options, &error);
    json_decref(link);
    return result;
}

Test(loggopsim, a_small_message_keeps_its_time)
{
    cr_assert_eq(describe(2000, 6.1, 1), 0);
    cr_assert_str_eq(options.text, "-L 1999 -o 201 -g 150 -G 6 -O 0 -S 8255");
    cr_assert_str_empty(options.caution);
}

Test(loggopsim, a_negative_latency_comes_off_the_overhead)
{
    cr_assert_eq(describe(-101, 1, 1), 0);
    assert_contains(options.text, "-L 0 -o 150 ");
}

Test(loggopsim, a_fast_network_needs_picoseconds)
{
    cr_assert_eq(describe(2000, 0.08, 1), 0);
    assert_contains(options.caution, "from 0.08 to 0; for large messages use --loggopsim=ps");
    cr_assert_eq(describe(2000, 0.08, 1000), 0);
    cr_assert_str_eq(options.text, "-L 2000000 -o 200500 -g 150400 -G 80 -O 0 -S 8255");
    cr_assert_str_empty(options.caution);
}

Test(loggopsim, what_it_cannot_take_is_refused)
{
    cr_assert_eq(describe(3e6, 1, 1000), -1);
    assert_contains(error.text, "too long");
    cr_assert_eq(loggopsim_describe(NULL, 1, &options, &error), -1);
    assert_contains(error.text, "no latency_ns");
}
