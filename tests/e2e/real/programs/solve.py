"""A system of two full blocks of 64 and a remainder of 2."""

import numpy as np

print(np.linalg.solve(np.ones((130, 130)) + 130 * np.eye(130), np.ones(130)).tolist())
