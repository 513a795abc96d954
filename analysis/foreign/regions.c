/* What the regions of all other tools' files share: their names, and their tare. */
#include "analysis/foreign/foreign.h"
#include "analysis/model/visits.h"
#include "analysis/recording/demangle.h"

#include <stdlib.h>
#include <string.h>

struct region foreign_region(struct recording *recording, const char *name, const char *symbol)
{
    struct catalog *catalog = recording->catalog;
    struct region region = {0};
    struct text text = text_of(name);
    /* TAU's: "NAME [{FILE} {LINE,COLUMN}] [THROTTLED]". */
    const char *place = strstr(name, " [{"), *end = place ? strstr(place, "} {") : NULL;
    const char *mark = place ? place : strstr(name, " [THROTTLED]");
    if (mark)
        text.length = (size_t)(mark - name);
    if (end) {
        const char *file = place + strlen(" [{");
        region.file = catalog_text(catalog, (struct text){file, (size_t)(end - file)});
        long line = strtol(end + strlen("} {"), NULL, 10);
        region.line = line > 0 && line < INT32_MAX ? (int)line : 0;
    }
    while (text.length && name[text.length - 1] == ' ')
        text.length--;
    bool has_symbol = symbol && *symbol && strcmp(symbol, name) != 0;
    region.symbol = catalog_text(catalog, has_symbol ? text_of(symbol) : text);
    region.name = catalog_text(catalog, text_of(demangle(region.symbol).full));
    region.fixed =
        !strncmp(name, "OpenMP_", strlen("OpenMP_")) || !strncmp(name, "!$omp ", strlen("!$omp "));
    return region;
}

/* A factor above 1 may be real work: the interval allows for that, and past a point it is assumed.
 */
void foreign_scale_regions(struct foreign *foreign, double factor)
{
    if (!(factor < MOST_REGION_SLOWNESS))
        return;
    foreign->region_speed = later(factor, 1 / SPEED_MOST_FACTOR);
    foreign->region_error_share = later(SCALED_REGION_ERROR, 1 - 1 / foreign->region_speed);
}

int foreign_scale_profile(struct recording *recording, struct error *error)
{
    const double trial_speed = 0.01; /* so low that no region's tare is cut to fit its time */
    struct foreign *foreign = recording->source;
    foreign->region_speed = trial_speed;
    struct regions *regions = recording_regions(recording, error);
    foreign->region_speed = 1;
    if (!regions)
        return -1;
    double factor = INFINITY, second = INFINITY;
    double least_ns = later(COMMON_VISITS_SHARE * regions->sums.tare_ns,
                            trial_speed * foreign_visits_ns(foreign, TELLING_CALLS, 0));
    for (size_t number = 0; number < regions->region_count; number++) {
        const struct region_sums *sums = &regions->regions[number].sums;
        double own =
            sums->tare_ns > least_ns ? trial_speed * sums->gross_ns / sums->tare_ns : INFINITY;
        second = fmin(second, fmax(own, factor));
        factor = fmin(factor, own);
    }
    regions_destroy(regions);
    /* One slow region is more likely to hold work than two that are equally slow. */
    if (factor < 1 || second < ALIKE_REGIONS_FACTOR * factor)
        foreign_scale_regions(foreign, factor);
    return 0;
}

double foreign_visits_ns(const struct foreign *foreign, double visits, double cold_visits)
{
    return foreign->region_speed *
           visits_cost_ns(&foreign->costs.region, visits, cold_visits, LINE_BEST);
}

void foreign_price_region(const struct recording *recording, struct region_sums *sums,
                          uint64_t inner_visits, double inner_calls_ns)
{
    const struct foreign *foreign = recording->source;
    double own = (double)sums->visits;
    double visits = REGION_INSIDE_SHARE * own + (1 - REGION_INSIDE_SHARE) * (double)inner_visits;
    double wanted_ns =
        foreign_visits_ns(foreign, visits, cold_visits(own, sums->gross_ns)) + inner_calls_ns;
    foreign_set_tare(recording, sums, wanted_ns);
}

void foreign_set_tare(const struct recording *recording, struct region_sums *sums, double tare_ns)
{
    const struct foreign *foreign = recording->source;
    if (recording->flags & PROCESS_NET)
        sums->tare_ns = 0;
    else
        sums->tare_ns = foreign->costs.has_region ? fmin(tare_ns, fmax(sums->gross_ns, 0)) : NAN;
    sums->tare_error_ns = foreign->region_error_share * sums->tare_ns;
}
