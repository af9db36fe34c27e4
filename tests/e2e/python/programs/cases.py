"""What the scripts of cases share."""

import sys

import numpy as np


def factor(n):
    return np.linalg.det(np.eye(n))


def factored(result):
    """How many matrices of each order were factored."""
    return {row["args"]["n"]: row["calls"] for row in result.shapes if row["name"] == "dgetrf"}


def kinds(result):
    return {finding["kind"] for finding in result.findings}


def is_sound(result):
    """A busy machine can bring advice, but nothing else."""
    has_error = any(finding["severity"] == "error" for finding in result.findings)
    return not has_error and not kinds(result) & {"incomplete-trace", "unfinished-call"}


def run_named_case(cases):
    cases[sys.argv[1]]()
    print("passed")
