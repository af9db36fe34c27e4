onednn_traced_SEEDS = tests/fuzz/seeds/onednn_traced.txt
