include analysis/predict/local.mk
