#include "tests/replay/plain_read.h"

#include "config.h"

#include <stdio.h>

#ifdef HAVE_OTF2
#include "analysis/foreign/otf2/library.h"
#include "core/base/clock.h"
#include "core/files/folder.h"
#include "tests/replay/benching.h"

#include <math.h>

enum {
    REPEATS = 3, /* the fastest counts */
};

/* One location after the other, which is the fastest way. An export numbers them from 0. */
static double time_read_s(void)
{
    struct error error;
    uint64_t start_ns = clock_monotonic_ns(), locations, events;
    OTF2_Reader *reader = archive_open_reader("archive/traces.otf2", &error);
    if (!reader)
        benching_fail(error.text);
    OTF2_Reader_GetNumberOfLocations(reader, &locations);
    for (uint64_t location = 0; location < locations; location++)
        OTF2_Reader_SelectLocation(reader, location);
    OTF2_Reader_OpenEvtFiles(reader);
    for (uint64_t location = 0; location < locations; location++) {
        OTF2_EvtReader *stream = OTF2_Reader_GetEvtReader(reader, location);
        if (!stream || OTF2_Reader_ReadAllLocalEvents(reader, stream, &events) || !events)
            benching_fail("reading the archive");
        OTF2_Reader_CloseEvtReader(reader, stream);
    }
    OTF2_Reader_Close(reader);
    return (double)(clock_monotonic_ns() - start_ns) * 1e-9;
}

void plain_read_compare(double analysis_s, double calls)
{
    benching_run("\"$MPITARE\" export run --to otf2 --gross -o archive");
    double read_s = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++)
        read_s = fmin(read_s, time_read_s());
    folder_remove("archive");
    printf("  OTF2's library reads a call in %.0f ns; correcting takes %.2f times that\n",
           read_s / calls * 1e9, analysis_s / read_s);
}
#else
void plain_read_compare(__attribute__((unused)) double analysis_s,
                        __attribute__((unused)) double calls)
{
    puts("  a plain read was not measured, since this build has no OTF2");
}
#endif
