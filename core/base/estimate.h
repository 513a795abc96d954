/* A figure with its interval. NaN stands for what was not measured. */
#ifndef MPITARE_CORE_BASE_ESTIMATE_H
#define MPITARE_CORE_BASE_ESTIMATE_H

#include <math.h>

struct estimate {
    double value;
    double low;
    double high;
};

#define ESTIMATE_UNKNOWN ((struct estimate){NAN, NAN, NAN})

#endif
