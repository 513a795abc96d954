include analysis/recording/local.mk
include analysis/replay/local.mk
include cli/recording/local.mk
include analysis/simulate/local.mk
include tests/recording/local.mk
include tests/replay/local.mk
dist_doc_DATA += docs/correcting.md docs/figures-correct.md
