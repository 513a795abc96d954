/* Tools have probes that the gauge does not stand in front of. The recording names them. */
#ifndef MPITARE_MONITOR_REGIONS_UNWEIGHED_H
#define MPITARE_MONITOR_REGIONS_UNWEIGHED_H

/* Writes a record for each kind that this process shows signs of. */
void unweighed_record(void);

#endif
