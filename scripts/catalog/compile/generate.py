"""Usage: generate.py FOLDER... Prints the C tables for the catalog under those folders."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from bytecode import INDEX_SLOT, STACK_DEPTH, Code, stack_depth
from device_rules import DeviceRule, device_rules_for
from libraries import FORMS, WORD_SIZE, all_lists
from lookup import hash_slots, initials, letter_positions, spelling_filter
from model import Catalog, CatalogError, Clauses, Constant, Function, Status
from reader import read_catalog
from replay_rules import Rule, rules_for
from resolve import resolve
from scan_rules import ScanRule, scan_rules_for
from state_rules import StateRule, StateRuleCompiler, constants_of
from syntax import blaming

AnyRule = TypeVar("AnyRule")

PASSING = {
    "value": "BY_VALUE",
    "reference": "BY_REFERENCE",
    "array": "ARRAY",
    "device": "MAYBE_ON_DEVICE",
    "derived": "DERIVED",
}
FLAGS = {
    "off": "OFF_BY_DEFAULT",
    "nobench": "NO_BENCH",
    "variadic": "VARIADIC",
    "device-work": "DEVICE_WORK",
    "polls": "POLLS",
    "waits": "WAITS",
    "joins-job": "JOINS_JOB",
}


def array(declaration: str, rows: Iterable[object]) -> str:
    body = "".join(f"\t{row},\n" for row in rows)
    return f"const {declaration}[] = {{\n{body}}};\n"


def record(**fields: object) -> str:
    return "{" + ", ".join(f".{name} = {value}" for name, value in fields.items() if value) + "}"


class Tables:
    """Equal strings, expressions and argument lists are stored once."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.strings = {"": 0}
        self.strings_size = 1
        self.constants = {0.0: 0}
        self.expressions: dict[Code, int] = {(): 0}
        self.code = ["OP_END"]
        self.code_size = 1
        self.named_constants = constants_of(catalog)
        self.state_rules: dict[StateRule, int] = {(): 0}
        self.state_rules_size = 1
        self.statuses = {Status(): 0}
        self.argument_lists: dict[tuple[str, ...], int] = {}
        self.arguments: list[str] = []
        self.function_numbers = {symbol: index for index, symbol in enumerate(catalog.functions)}
        self.family_numbers = {name: index for index, name in enumerate(catalog.families)}
        self.enumeration_numbers = {name: n for n, name in enumerate(catalog.enumerations, 1)}

    def string(self, text: str) -> int:
        if text not in self.strings:
            if not (text.isascii() and text.isprintable()) or '"' in text or "\\" in text:
                raise CatalogError(f"'{text}' has a character that a name cannot have")
            self.strings[text] = self.strings_size
            self.strings_size += len(text) + 1
        return self.strings[text]

    def expression(self, code: Code) -> int:
        if code not in self.expressions:
            if stack_depth(code) > STACK_DEPTH:
                raise CatalogError("an expression is nested too deeply")
            words = []
            for operation, *operand in code:
                words.append(f"OP_{operation}")
                for value in operand:
                    words.append(str(self.constant(value) if operation == "NUMBER" else value))
            words.append("OP_END")
            self.expressions[code] = self.code_size
            self.code.append(", ".join(words))
            self.code_size += len(words)
        return self.expressions[code]

    def state_rule(self, state_rule: StateRule) -> int:
        if state_rule not in self.state_rules:
            self.state_rules[state_rule] = self.state_rules_size
            self.state_rules_size += len(state_rule)
        return self.state_rules[state_rule]

    def constant(self, value: float) -> int:
        index = self.constants.setdefault(float(value), len(self.constants))
        if index > 0xFF:
            raise CatalogError("the catalog has more than 256 distinct numbers")
        return index

    def status(self, status: Status) -> int:
        index = self.statuses.setdefault(status, len(self.statuses))
        if index > 0xFF:
            raise CatalogError("the catalog has more than 256 distinct status clauses")
        return index

    def status_rows(self) -> list[str]:
        return [
            record(
                source=self.string(status.source),
                kind=f"STATUS_{status.kind.upper()}",
                only_if_enum=int(status.only_if_enum),
            )
            for status in self.statuses
        ]

    def members(self, clauses: Clauses) -> dict[str, object]:
        return {
            name: value if isinstance(value, Constant) else self.string(value)
            for name, value in clauses.items()
        }

    def definitions(self, rows: list[Clauses]) -> list[str]:
        """A row with no name ends the table."""
        return [*(record(**self.members(row)) for row in rows), "{0}"]

    def type(self, name: str) -> str:
        return "CATALOG_ENUM" if name in self.enumeration_numbers else f"CATALOG_{name.upper()}"

    def argument_list(self, compiler: StateRuleCompiler, extents: list[Code]) -> int:
        rows = tuple(
            record(
                name=self.string(argument.name),
                extent=self.expression(extent),
                state_rule=self.state_rule(compiler.for_argument(argument)),
                enumeration=self.enumeration_numbers.get(argument.type),
                struct_size=argument.struct_size,
                type=self.type(argument.type),
                passing=f"CATALOG_{PASSING[argument.passing]}",
                direction=f"CATALOG_{argument.direction.upper()}",
                grouping=argument.grouping and f"CATALOG_{argument.grouping.upper()}",
            )
            for argument, extent in zip(compiler.function.arguments, extents)
        )
        if rows not in self.argument_lists:
            self.argument_lists[rows] = len(self.arguments)
            self.arguments += rows
        return self.argument_lists[rows]

    def function(self, function: Function) -> str:
        with blaming(f"{function.place}: {function.symbol}"):
            expressions = resolve(self.catalog, function)
            before = StateRuleCompiler(self.catalog, self.named_constants, function)
            after = replace(before, after_return=True)
            family = self.catalog.families[function.family]
            return record(
                symbol=self.string(function.symbol),
                name=self.string(function.name or function.symbol),
                first_arg=self.argument_list(before, expressions.extents),
                flops=self.expression(expressions.flops),
                query=self.expression(expressions.query),
                on_entry=self.state_rule(before.steps(function.on_entry)),
                on_success=self.state_rule(after.steps(function.on_success)),
                result_enumeration=self.enumeration_numbers.get(function.result),
                result_type=self.type(function.result),
                arg_count=len(function.arguments),
                family=self.family_numbers[function.family],
                abi=f"CATALOG_ABI_{function.abi.upper()}",
                status=self.status(function.status or family.status),
                flags=" | ".join(f"CATALOG_{FLAGS[flag]}" for flag in sorted(function.flags)),
            )

    def rule_table(
        self,
        rules_of: Callable[[Catalog, Function], tuple[AnyRule, ...]],
        row: Callable[[AnyRule], str],
    ) -> tuple[list[str], list[int]]:
        """Gives the rules of one kind, and where each function's start."""
        rows = ["{0}"]
        places: dict[tuple[AnyRule, ...], int] = {(): 0}
        starts = []
        for function in self.catalog.functions.values():
            with blaming(f"{function.place}: {function.symbol}"):
                rules = rules_of(self.catalog, function)
                if rules not in places:
                    places[rules] = len(rows)
                    rows += [*map(row, rules), "{0}"]
            starts.append(places[rules])
        return rows, starts

    def other(self, rule: Rule | DeviceRule) -> int:
        return self.function_numbers[rule.other] if isinstance(rule.other, str) else rule.other

    def rule(self, rule: Rule) -> str:
        return record(
            first=self.expression(rule.first),
            second=self.string(rule.reason) or self.expression(rule.second),
            other=self.other(rule),
            kind=f"RULE_{rule.kind}",
            arg=rule.arg,
        )

    def device_rule(self, rule: DeviceRule) -> str:
        return record(
            first=self.expression(rule.first),
            second=self.expression(rule.second),
            text=self.string(rule.text),
            other=self.other(rule),
            kind=f"DEVICE_{rule.kind}",
            arg=rule.arg,
        )

    def scan_rule(self, rule: ScanRule) -> str:
        return record(
            **{name: self.expression(code) for name, code in rule.expressions().items()},
            storage=f"SCAN_{rule.storage}",
            direction=rule.direction and f"CATALOG_{rule.direction.upper()}",
            arg=rule.arg,
            real_diagonal=int(rule.real_diagonal),
        )

    def families(self) -> list[str]:
        return [
            record(
                name=self.string(family.name),
                sonames=self.string(" ".join(family.sonames)),
                version_by_property=self.string(family.version_by_property),
                version_as_number=self.string(family.version_as_number),
                version_as_text=self.string(family.version_as_text),
                version_in_parts=self.string(family.version_in_parts),
                version_scale=family.version_scale,
                is_gpu=int(family.gpu),
                parent=self.family_numbers[family.parent],
                group=self.family_numbers[family.group],
                built_on=self.family_numbers[family.built_on],
                status=self.status(family.status),
                **self.members(family.clauses),
            )
            for family in self.catalog.families.values()
        ]

    def replacements(self) -> list[str]:
        return [
            record(
                sonames=self.string(" ".join(self.catalog.generations[each.generation].sonames)),
                exports=self.string(self.catalog.generations[each.generation].exports),
                replaced=self.function_numbers[each.replaces],
                function=self.function_numbers[each.symbol],
            )
            for each in self.catalog.functions.values()
            if each.replaces
        ]

    def enumerations(self) -> tuple[list[str], list[str]]:
        """Entry 0 of both tables is empty, so that 0 can mean no enumeration."""
        enumerations, enumerators = ["{0}"], ["{0}"]
        for name, enumeration in self.catalog.enumerations.items():
            values = enumeration.values
            enumerations.append(
                record(
                    name=self.string(name),
                    first_enumerator=len(enumerators),
                    count=len(values),
                    is_bit_set=int(enumeration.is_bit_set),
                )
            )
            enumerators += [record(value=values[each], name=self.string(each)) for each in values]
        return enumerations, enumerators


def generate(catalog: Catalog) -> str:
    if len(catalog.families) > 0x100:
        raise CatalogError("the catalog has more than 256 families")
    tables = Tables(catalog)
    families = tables.families()
    enumerations, enumerators = tables.enumerations()
    functions = [tables.function(function) for function in catalog.functions.values()]
    replacements = tables.replacements()
    rules, first_rules = tables.rule_table(rules_for, tables.rule)
    device_rules, first_device_rules = tables.rule_table(device_rules_for, tables.device_rule)
    scan_rules, first_scan_rules = tables.rule_table(scan_rules_for, tables.scan_rule)
    statuses = tables.status_rows()
    definitions = {kind: tables.definitions(catalog.definitions.get(kind, [])) for kind in FORMS}
    aliases = tables.definitions(catalog.aliases)
    untraced = catalog.definitions.get("untraced", [])
    slots = hash_slots(list(catalog.functions))
    strings = "\n".join(f'\t"{text}\\0"' for text in tables.strings)
    limits = {
        "CATALOG_MAX_FAMILIES": len(families),
        "CATALOG_MAX_ARGS": max(len(each.arguments) for each in catalog.functions.values()),
        "CATALOG_MAX_SYMBOL": max(len(symbol) for symbol in catalog.functions),
        "CATALOG_STACK_DEPTH": STACK_DEPTH,
        "CATALOG_MAX_UNTRACED": len(untraced),
        "CATALOG_UNTRACED_NAMES_SIZE": sum(len(each["name"]) + 1 for each in untraced),
        "WORD_SIZE": WORD_SIZE,
    }
    counts = {
        "function_count": len(functions),
        "family_count": len(families),
        "enumeration_count": len(enumerations),
        "replacement_count": len(replacements),
        "slot_count": len(slots),
    }
    state_code = (", ".join(each) or 0 for each in tables.state_rules)
    decorated = (int(family.decorated) for family in catalog.families.values())
    return "\n".join(
        [
            "/* Made by scripts/catalog/compile/generate.py. Edit the catalog instead. */",
            '#include "common/base/words.h"',
            '#include "common/catalog/libraries.h"',
            '#include "common/catalog/lists.h"',
            '#include "common/catalog/translation.h"',
            '#include "common/catalog/device_rules.h"',
            '#include "common/catalog/state_rules.h"',
            '#include "common/catalog/replay_rules.h"',
            '#include "common/catalog/scan_rules.h"',
            '#include "common/catalog/tables.h"\n',
            f'_Static_assert(CATALOG_INDEX_SLOT == {INDEX_SLOT}, "bytecode.py must agree");',
            *(
                f'_Static_assert({name} >= {need}, "raise {name}");'
                for name, need in limits.items()
            ),
            *(f"const uint32_t catalog_{name} = {count};" for name, count in counts.items()),
            f"\nconst char catalog_strings[] =\n{strings};\n",
            array("struct catalog_family catalog_families", families),
            array("struct catalog_status catalog_statuses", statuses),
            array("struct implementation catalog_implementations", definitions["implementation"]),
            array("struct convention catalog_conventions", definitions["convention"]),
            array("struct untraced_library catalog_untraced", definitions["untraced"]),
            array("struct fallback catalog_fallbacks", definitions["fallback"]),
            array("struct plain_operation catalog_operations", definitions["operation"]),
            array("struct uncatalogued_api catalog_uncatalogued", definitions["uncatalogued"]),
            array("struct catalog_alias catalog_aliases", aliases),
            *(
                f'const char catalog_{name}[] = "{words}";'
                for name, words in all_lists(catalog).items()
            ),
            array("struct catalog_enumeration catalog_enumerations", enumerations),
            array("struct catalog_enumerator catalog_enumerators", enumerators),
            array("struct catalog_function catalog_functions", functions),
            array("struct catalog_replacement catalog_replacements", replacements or ["{0}"]),
            array("struct catalog_arg catalog_args", tables.arguments or ["{0}"]),
            array("struct catalog_rule catalog_rules", rules),
            array("uint32_t catalog_first_rules", first_rules),
            array("struct device_rule catalog_device_rules", device_rules),
            array("uint32_t catalog_first_device_rules", first_device_rules),
            array("struct scan_rule catalog_scan_rules", scan_rules),
            array("uint16_t catalog_first_scan_rules", first_scan_rules),
            array("uint8_t catalog_code", tables.code),
            array("int32_t catalog_state_code", state_code),
            array("double catalog_constants", tables.constants),
            array("uint32_t catalog_slots", slots),
            array("uint32_t catalog_spelling_filter", spelling_filter(catalog)),
            array("bool catalog_is_initial", initials(catalog)),
            array("uint8_t catalog_letter_positions", letter_positions(catalog)),
            array("bool catalog_is_decorated", decorated),
        ]
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        sys.stdout.write(generate(read_catalog(*map(Path, sys.argv[1:]))))
    except (CatalogError, OSError) as error:
        sys.exit(f"generate.py: {error}")


if __name__ == "__main__":
    main()
