"""See which of your lines call BLAS, LAPACK and GPU libraries, and what to change.

    with diagtrace.trace() as t:
        fit(data)
    print(t)

Importing this package records nothing. The manual is diagtrace-python(7).
"""

from ._block import region, trace
from ._error import Error
from ._magic import load_ipython_extension
from ._result import Trace, load

__all__ = ["Error", "Trace", "load", "load_ipython_extension", "region", "trace"]
