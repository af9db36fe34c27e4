"""One line that NumPy serves without the BLAS, and one that it serves with it."""

import time

import numpy as np

whole = np.ones((300, 300), dtype=np.int64)
real = np.ones((30, 30))
end = time.thread_time() + 0.4
while time.thread_time() < end:
    whole @ whole
real @ real
