cudnn_traced_SEEDS = tests/fuzz/seeds/cudnn_traced
