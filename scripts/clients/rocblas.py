"""Extracts rocblas-bench's options and functions from rocBLAS's source."""

from __future__ import annotations

import re

from client_data import Client, Source, main, program_options

CONSTANTS = {
    "rocblas_gemm_flags_none": "0",
    "rocblas_geam_ex_operation_min_plus": "0",
    "rocblas_default_math": "0",
}
TYPE_OPTIONS = {"--precision", "--a_type", "--b_type", "--c_type", "--d_type", "--compute_type"}


def words_read_by(function: str, text: str) -> list[str]:
    body = re.search(rf"\b{function}\(const std::string& value\)(.*?)\n}}", text, re.DOTALL)
    return re.findall(r'value == "(\w+)"', body[1]) if body else []


def extract(source: Source) -> Client:
    text = source.read_all("clients/benchmarks/client.cpp")
    names = source.read_all(r"clients/include/rocblas_datatype2string\.hpp")
    functions = re.findall(r'{\s*"(\w+)",\s*testing_', text)
    client = Client(program_options(text, CONSTANTS), dict.fromkeys(functions, ""))
    for option in client.options:
        if option.names[0] in TYPE_OPTIONS:
            option.values = words_read_by("string2rocblas_datatype", names)
        if option.names[0] == "--composite_compute_type":
            option.values = words_read_by("string2rocblas_computetype", names)
    if '"--batch"' in text:
        client.option("--batch_count").names.append("--batch")
    return client


if __name__ == "__main__":
    main("rocblas-bench", extract)
