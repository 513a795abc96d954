include analysis/recording/local.mk
