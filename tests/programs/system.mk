$(call standin,crashing/libcuda.so.1,crashing_driver)
