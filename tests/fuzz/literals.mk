literals_FUZZ_FLAGS = -max_len=300
