class Error(RuntimeError):
    """A trace could not be recorded or read."""

    __module__ = "diagtrace"
