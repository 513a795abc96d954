/* What a monitor of the table records, as far as its spec and its files tell. */
#ifndef MPITARE_ANALYSIS_PREDICT_TRAITS_H
#define MPITARE_ANALYSIS_PREDICT_TRAITS_H

#include "core/files/table.h"

struct traits {
    double detail; /* higher is more; 0 if it records nothing, or disturbs on purpose */
    bool foreign;
    bool traces;
    bool own_trace;    /* which has every call, but one record for a run of polls */
    bool filtered;     /* its spec has `only` or `skip` */
    bool takes_filter; /* `skip` can be added to its spec */
    double ring_bytes; /* of each thread; infinite if it keeps every call */
};

struct traits traits_of(const struct table_monitor *monitor, unsigned ranks);

#endif
