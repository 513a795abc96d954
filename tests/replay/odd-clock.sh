#!/bin/sh
# Runs a rank's command. Rank 1's monotonic clock gains 100 ppm, and is 1,000 s ahead, or decades
# where faketime starts it at the date. It needs root, for a time namespace, and faketime.
set -eu
[ "${PMI_RANK:-${OMPI_COMM_WORLD_RANK:-0}}" = 1 ] || exec "$@"
exec unshare --time --monotonic 1000 --fork faketime -f '+0 x1.0001' "$@"
