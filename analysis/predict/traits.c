#include "analysis/predict/traits.h"

#include "analysis/model/constants.h"
#include "core/base/records.h"
#include "core/base/spec.h"

/* The fractions order a strategy's variants, and never lift one to the next strategy. */
static double layer_detail(const struct spec_layer *layer)
{
    double frames = (double)spec_number(layer, "stack") / 1000;
    switch (layer->strategy) {
    case STRATEGY_trace:
        if (spec_has(layer, "to", "online") || spec_has(layer, "to", "ring"))
            return DETAIL_TRACE - 0.25 + frames;
        return DETAIL_TRACE + frames;
    case STRATEGY_profile:
        return DETAIL_PROFILE + 0.2 * spec_has(layer, "by", "site") +
               0.1 * spec_has(layer, "by", "peer") + frames;
    case STRATEGY_sample:
        return spec_number(layer, "hz") ? DETAIL_TIMER : DETAIL_SAMPLED;
    case STRATEGY_count:
        return DETAIL_COUNT;
    default:
        return 0;
    }
}

static bool has_text(const struct spec_layer *layer, const char *key)
{
    const char *text = spec_text(layer, key);
    return text && *text;
}

struct traits traits_of(const struct table_monitor *monitor, unsigned ranks)
{
    struct traits traits = {.ring_bytes = INFINITY};
    struct error ignored;
    struct spec *spec = spec_create(table_monitor_spec(monitor), &ignored);
    bool foreign = !spec || spec->foreign, only_watches = true;
    traits.foreign = foreign;
    if (foreign) {
        traits.traces = table_burden(monitor, ranks).disk_per_call_bytes.value >= LEAST_TRACE_BYTES;
        traits.detail = traits.traces ? DETAIL_TRACE : DETAIL_PROFILE;
    }
    for (size_t index = 0; spec && index < spec->layer_count; index++) {
        const struct spec_layer *layer = &spec->layers[index];
        only_watches = only_watches && layer_detail(layer) > 0;
        traits.detail = fmax(traits.detail, layer_detail(layer));
        traits.filtered = traits.filtered || has_text(layer, "only") || has_text(layer, "skip");
        if (layer->strategy != STRATEGY_trace)
            continue;
        traits.traces = true;
        traits.own_trace = !foreign;
        if (spec_has(layer, "to", "ring"))
            traits.ring_bytes = (double)spec_number(layer, "buffer");
    }
    traits.takes_filter = !foreign && spec->layer_count == 1 && only_watches && !traits.filtered;
    traits.detail = only_watches && spec ? traits.detail - 0.5 * traits.filtered : 0;
    spec_destroy(spec);
    return traits;
}
