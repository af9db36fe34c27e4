"""Reads what the catalog knows about whole libraries. libraries.h has the C structures.

Each clause sets the C member of the same name, so a new clause is one row here and one member.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from model import Catalog, CatalogError, Clauses, Constant
from syntax import expand_braces, expect

# The buffer that C copies one word of a list into, with its zero byte.
WORD_SIZE = 96

LISTS = (
    "thread_variables",
    "other_variables",
    "text_variables",
    "packages",
    "wide_sonames",
    "partly_catalogued_sonames",
    "computes_nothing",
    "rocm_client_families",
    "rocm_runtime_families",
    "prefixed_ex_forms",
    "unmixed_solvers",
    "mixed_gemv_stems",
    "rocsolver_stems",
    "library_settings",
    "factoring_functions",
    "cholesky_functions",
    "least_squares_functions",
    "decomposing_functions",
    "inverting_functions",
    "solving_functions",
    "matrix_vector_functions",
    "matrix_matrix_functions",
    "stack_switching_functions",
    "caller_reading_functions",
    "allocating_functions",
    "patchable_libraries",
    "own_multipliers",
    "products",
    "option_words",
)
ALIAS_KINDS = ("operation", "argument", "value", "value-prefix")


@dataclass(frozen=True)
class Form:
    """The clauses that one kind of definition takes, by what follows each keyword."""

    words: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()  # one word, or a text in double quotes
    flags: tuple[str, ...] = ()
    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # with their C constants
    defaults: tuple[str, ...] = ()
    required: tuple[str, ...] = ()


def constants(prefix: str, *names: str) -> dict[str, str]:
    return {name: f"{prefix}_{name.upper().replace('-', '_')}" for name in names}


STATES = constants("LIBRARY", "loaded", "called", "started", "threaded", "disposable")

FAMILY = Form(
    words=("system-sonames", "installed-sonames", "name-prefixes", "batch-suffixes"),
    texts=("title", "c-header", "c-library", "typed-suffix", "typed-letter"),
    flags=("translated", "capital-precision", "communicates", "outermost-only"),
    choices={"interface": constants("INTERFACE", "blas", "lapack")},
)
FORMS = {
    "implementation": Form(
        words=(
            *("defines", "uses", "uses-any", "lacks", "paths", "installed-sonames"),
            *("version-as-string", "version-as-text", "version-by-reference", "unless-defines"),
            *("integer-bits", "kernel-name", "kernel-number", "has-threads", "threads"),
            *("front-sonames", "front-imports", "behind", "behind-wide"),
            *("slow-kernels", "kernel-variables"),
            *("kernel-sonames", "serial-sonames", "width-sonames"),
            *("overriding-variables", "setting-variables"),
        ),
        texts=(
            *("avx2-kernel", "avx512-kernel"),
            *("constant", "version-name", "version-after", "version-until"),
            *("wide-if-version-has", "thread-variable", "no-spinning", "wakes-workers"),
        ),
        flags=(
            "obeys-any-kernel",
            *("catch-all", "unoptimised", "lapack-bypasses-blas"),
            *("threads-default-to-cores", "openmp-build-ignores-variable"),
        ),
        choices={"version-once": STATES, "kernel-once": STATES, "threads-once": STATES},
        defaults=("version-once called", "kernel-once started", "threads-once disposable"),
    ),
    "convention": Form(
        words=("sonames", "uses-any"),
        choices={
            "results": constants(
                "RESULTS", "in-registers", "complex-by-pointer", "as-f2c", "complex-unknown"
            )
        },
        required=("results",),
    ),
    "untraced": Form(words=("sonames",), required=("sonames",)),
    "fallback": Form(
        words=("objects", "symbols", "stripped-before", "dispatchers"),
        texts=("stripped-code", "fix"),
        flags=("by-subscripts", "works-in-callees", "vectorised"),
        required=("objects", "symbols", "fix"),
    ),
    "operation": Form(words=("functions",), flags=("auxiliary",), required=("functions",)),
    "uncatalogued": Form(words=("functions", "front-ends"), required=("functions",)),
}


def word_list(text: str) -> str:
    words = [word for pattern in text.split() for word in expand_braces(pattern)]
    for word in words:
        if len(word) >= WORD_SIZE:
            raise CatalogError(f"{word} is longer than {WORD_SIZE - 1} characters")
    return " ".join(words)


def one_text(text: str) -> str:
    quoted, plain = expect(r'"([^"]+)"|([^" ]+)', text, "a word or a quoted text").groups()
    return quoted or plain


def apply_clause(form: Form, members: Clauses, clause: str) -> None:
    keyword, _, rest = clause.partition(" ")
    member = keyword.replace("-", "_")
    if keyword in form.words and rest:
        members[member] = word_list(f"{members.get(member, '')} {rest}")
    elif keyword in form.texts:
        members[member] = one_text(rest)
    elif clause in form.flags:
        members[member] = Constant("true")
    elif rest in form.choices.get(keyword, ()):
        members[member] = Constant(form.choices[keyword][rest])
    else:
        raise CatalogError(f"cannot read '{clause}' as a clause of this definition")


def read_definition(catalog: Catalog, clauses: list[str]) -> None:
    kind, _, rest = clauses[0].partition(" ")
    form, name = FORMS[kind], one_text(rest)
    known = catalog.definitions.setdefault(kind, [])
    if any(each["name"] == name for each in known):
        raise CatalogError(f"{kind} {name} is defined twice")
    members: Clauses = {"name": name}
    for clause in (*form.defaults, *clauses[1:]):
        apply_clause(form, members, clause)
    for keyword in form.required:
        if keyword not in members:
            raise CatalogError(f"{kind} {name} needs a {keyword} clause")
    known.append(members)


def read_list(catalog: Catalog, text: str) -> None:
    name, words = expect(r"list (\w+) ([^;]+)", text, "a list").groups()
    if name not in LISTS:
        raise CatalogError(f"there is no list called {name}")
    catalog.lists[name] = word_list(f"{catalog.lists.get(name, '')} {words}")


def read_alias(catalog: Catalog, text: str) -> None:
    form = rf"alias ({'|'.join(ALIAS_KINDS)}) (\w+) = ([^;]+)(?:;in ([^;]+))?"
    kind, name, others, stems = expect(form, text, "an alias").groups("")
    if stems and kind != "argument":
        raise CatalogError("only an argument's alias can be limited to some operations")
    if kind == "value-prefix" and " " in word_list(others):
        raise CatalogError("a prefix has only one alias")
    constant = Constant(constants("ALIAS", kind)[kind])
    catalog.aliases.append(
        {"kind": constant, "name": name, "others": word_list(others), "stems": word_list(stems)}
    )


def all_lists(catalog: Catalog) -> dict[str, str]:
    """A trace records every variable that sets an implementation's thread count."""
    lists = {name: catalog.lists.get(name, "") for name in LISTS}
    for implementation in catalog.definitions.get("implementation", []):
        lists["thread_variables"] += f" {implementation.get('thread_variable', '')}"
    for name, words in lists.items():
        if not re.fullmatch(r"[ !#-\[\]-~]*", words):
            raise CatalogError(f"the list {name} has a character that a word cannot have")
    return {name: word_list(words) for name, words in lists.items()}
