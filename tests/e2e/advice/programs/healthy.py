"""Sound code that looks like the kinds that get advice."""

import numpy as np
import scipy.linalg

n = 300
a = np.random.default_rng(0).random((n, n)) + n * np.eye(n)
x = np.ones(n)

# Each vector depends on the one before.
for _ in range(1500):
    x = a @ x
    x /= np.linalg.norm(x)

# Each matrix differs from the one before in one element.
for i in range(30):
    a[7, 200] = i
    np.linalg.solve(a, x)

factors = scipy.linalg.lu_factor(a)
for _ in range(100):
    x = n * scipy.linalg.lu_solve(factors, x)

# The inverse is wanted for itself.
for i in range(5):
    np.diag(np.linalg.inv(a + i))
