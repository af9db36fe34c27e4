"""Each line that ends in a kind of finding should get that one, and no other line any."""

import numpy as np
import scipy.linalg

random = np.random.default_rng(1).random
a = random((200, 200))
xs = random((5000, 200))

for x in xs:
    y = a @ x  # matrix-vector-loop
ys = a @ xs[:, :, None]
for x in xs[:60]:
    np.linalg.solve(a, x)  # repeated-factorization
for x in xs[:15]:
    y = np.linalg.inv(random((200, 200))) @ x  # explicit-inverse
for x in xs[:15]:
    inverse = scipy.linalg.inv(random((200, 200)))  # explicit-inverse
    y = x @ inverse
for _ in range(15):
    np.linalg.inv(random((200, 200))).trace()
for _ in xs:
    y = a @ y
    y /= y[0]
