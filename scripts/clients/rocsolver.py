"""Extracts rocsolver-bench's options and functions from rocSOLVER's source.

The client fails on an option that the function's test does not read. So a function's group is
its test, and an option lists the tests that read it.
"""

from __future__ import annotations

import re

from client_data import Client, Source, main, program_options


def extract(source: Source) -> Client:
    options = program_options(source.read_all("clients/benchmarks/client.cpp"))
    dispatcher = source.read_all(r"rocsolver_dispatcher\.hpp")
    functions = dict(re.findall(r'{\s*"(\w+)",\s*testing_(\w+)', dispatcher))
    common = re.findall(
        r'to_consume\.erase\("(\w+)"\)', source.read_all(r"rocsolver_arguments\.hpp")
    )
    tests = source.read_all(r"testing_\w+\.hpp")
    bodies = dict(re.findall(r"\nvoid testing_(\w+)\(Arguments&[^{]*(.*?)\n}", tests, re.DOTALL))
    groups = sorted(set(functions.values()))
    for option in options:
        name = option.names[0].lstrip("-")
        if name not in common:
            reads = re.compile(rf'argus\.get<[^>]+>\(\s*"{name}"')
            option.groups = [group for group in groups if reads.search(bodies[group])] or ["none"]
    return Client(options, functions)


if __name__ == "__main__":
    main("rocsolver-bench", extract)
