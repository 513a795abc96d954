/* The monitor samples its own cost, at the start and as it runs, since machines change speed. */
#ifndef MPITARE_MONITOR_ENGINE_CALIBRATE_H
#define MPITARE_MONITOR_ENGINE_CALIBRATE_H

#include "monitor/strategy.h"

/* The number of timed blocks. */
enum calibration_effort {
    CALIBRATE_BRIEFLY = 5,
    CALIBRATE_THOROUGHLY = 41,
};

/*
 * Times the real wrapper around an empty function, against that function alone, and writes the
 * medians to the lane's stream. For a weighed probe, that is what its own clock reads miss.
 */
void calibrate(struct lane *lane, enum calibration_effort effort);

/* Makes empty calls through a wrapper that has only this lane's marks. */
void calibrate_rehearse_marks(struct lane *lane, int calls);

#endif
