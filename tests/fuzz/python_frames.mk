python_frames_FUZZ_FLAGS = -max_len=2048 -len_control=0
