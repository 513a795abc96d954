#include "analysis/predict/loggopsim.h"

#include "core/files/document.h"

#include <limits.h>
#include <stdio.h>

#define HARMLESS_ROUNDING 0.05

int loggopsim_describe(const json_t *link, double units_per_ns, struct loggopsim_options *options,
                       struct error *error)
{
    static const char *const keys[] = {"latency_ns", "send_overhead_ns", "receive_overhead_ns",
                                       "gap_ns",     "byte_gap_ns",      "eager_limit_bytes"};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        if (isnan(document_number(link, keys[index])))
            return error_set(error, "the network model has no %s", keys[index]);
    /* It has one overhead for both ends, and no negative times: a message still takes o + L + o. */
    double ends_ns =
        document_number(link, "send_overhead_ns") + document_number(link, "receive_overhead_ns");
    double transfer = fmax(ends_ns + document_number(link, "latency_ns"), 0) * units_per_ns;
    double overhead = fmin(round(fmax(ends_ns, 0) * units_per_ns / 2), floor(transfer / 2));
    double latency = round(transfer - 2 * overhead);
    double gap = round(fmax(document_number(link, "gap_ns"), 0) * units_per_ns);
    double byte_gap = fmax(document_number(link, "byte_gap_ns"), 0) * units_per_ns;
    if (fmax(fmax(overhead, latency), fmax(gap, byte_gap)) > INT_MAX)
        return error_set(error, "the network model's times are too long for LogGOPSim's integers");
    snprintf(options->text, sizeof options->text, "-L %.0f -o %.0f -g %.0f -G %.0f -O 0 -S %.0f",
             latency, overhead, gap, round(byte_gap),
             fmin(fmax(document_number(link, "eager_limit_bytes"), 0), INT_MAX));
    *options->caution = '\0';
    if (fabs(round(byte_gap) - byte_gap) > HARMLESS_ROUNDING * byte_gap)
        snprintf(options->caution, sizeof options->caution,
                 "LogGOPSim takes whole numbers, so G is rounded from %.3g to %.0f%s", byte_gap,
                 round(byte_gap),
                 units_per_ns == 1 ? "; for large messages use --loggopsim=ps, and give the "
                                     "schedule's times in picoseconds too"
                                   : "");
    return 0;
}
