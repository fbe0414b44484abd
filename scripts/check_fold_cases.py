#!/usr/bin/env python3
"""Hold the SPIR-V folder against cases from the test suite of SPIRV-Tools.

The file has one JSON object per line: first headers, with a "header" name and a "text"; then cases,
with "headers", "body", "env", the instruction to "fold", and a "kind" of result to "expect".
It needs FileCheck, and a spirv-as and spirv-dis that know cooperative matrices.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from looppm import ir, spirv
from looppm.fold.lanes import members_of
from looppm.spirv.declarations import number_operand
from looppm.spirv.folding import fold, fold_to_constant
from looppm.spirv.writer.instructions import InstructionWriter

OPCODES = {"copy_of": "OpCopyObject", "negate_of": "OpFNegate"}


def target_of(case, module):
    if case["fold"] == "entry_point":
        return next(iter(module.dialect.sections["entry_points"]))
    if case["fold"] == "before_return":
        function = next(iter(module.functions.values()))
        return next(each for each in function.instructions() if each.opcode == "ret").previous
    return module.dialect.ids.value(case["fold"])


def plain(constant, kind):
    """A constant as the cases write it: stored words, numbers, or lists of those."""
    if members := members_of(constant):
        return [plain(member, kind) for member in members]
    if isinstance(constant, ir.FloatConstant) and kind.endswith(("f32", "f64")):
        number = constant.value
        return number if math.isfinite(number) else str(number)
    is_number = isinstance(constant, ir.IntegerConstant | ir.FloatConstant)
    return number_operand("Number", constant).value if is_number else None


def passes_checks(module, checks, filecheck):
    command = ["spirv-dis", "--raw-id", "--no-indent", "-"]
    text = subprocess.run(command, input=spirv.write(module), capture_output=True, check=True)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(checks).replace(r"\w", "[[:alnum:]_]"))
        file.flush()
        process = subprocess.run([filecheck, file.name], input=text.stdout, capture_output=True)
    return process.returncode == 0


def verdict(case, module, filecheck):
    """How the case came out, and what the instruction became."""
    ids, kind, expected = module.dialect.ids, case["kind"], case["expect"]
    target = target_of(case, module)
    if "id_map" in case:
        id_map = {int(old): new for old, new in case["id_map"].items()}
        record = fold_to_constant(target, module, id_map)
        is_right = record and plain(ids.value(record.id), kind) == expected
        return "as expected" if is_right else "different" if record else "refused", record
    must_stay = expected is None or (kind == "match" and not expected)
    if not fold(target, module):
        return "as expected" if must_stay else "refused", ""
    if case["fold"] == "entry_point":
        record = shown = target
    else:
        record = InstructionWriter(ids.draft(), module.dialect.version).records(target)[-1]
        shown = module.dialect.instruction_text(target)
    if must_stay:
        return "extra fold", shown
    if kind == "match":
        is_right = passes_checks(module, case["checks"], filecheck)
    elif kind in OPCODES:
        is_right = (record.opcode, record.ids) == (OPCODES[kind], (expected,))
    else:
        is_right = record.opcode == "OpCopyObject" and plain(target.operands[0], kind) == expected
    return "as expected" if is_right else "different", shown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--suite", default="", help="try only the suites that match this pattern")
    parser.add_argument("--filecheck", default="FileCheck-22", help="the program to match with")
    args = parser.parse_args()
    lines = [json.loads(line) for line in args.cases.read_text().splitlines()]
    headers = {line["header"]: line["text"] for line in lines if "header" in line}
    counts = Counter()
    for case in (
        line for line in lines if "suite" in line and re.search(args.suite, line["suite"])
    ):
        text = "\n".join([*map(headers.get, case["headers"]), case["body"]])
        result, shown = verdict(case, spirv.parse(text, case["env"]), args.filecheck)
        counts[result] += 1
        if result != "as expected":
            print(f"{result}: {case['suite']} {case['index']}: {shown}")
    print(", ".join(f"{count} {result}" for result, count in counts.most_common()))
    return int(counts["as expected"] < 0.97 * counts.total())


if __name__ == "__main__":
    sys.exit(main())
