private_text_FUZZ_FLAGS = -max_len=200
