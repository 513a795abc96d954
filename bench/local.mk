include analysis/stats/local.mk
include cli/launch/local.mk
include core/files/local.mk
include core/timing/local.mk
