#!/bin/sh
# Runs a rank's command. Rank 1's monotonic clock is 1,000 s ahead, and gains 100 ppm.
# It needs root, for a time namespace, and libfaketime.
set -eu
[ "${PMI_RANK:-${OMPI_COMM_WORLD_RANK:-0}}" = 1 ] || exec "$@"
exec unshare --time --monotonic 1000 --fork faketime -f '+0 x1.0001' "$@"
